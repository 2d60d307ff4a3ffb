// An ITK program that knows nothing of clvox, for the plug-in. It prints every pixel of a Gaussian.

#include <itkDiscreteGaussianImageFilter.h>

#include <iostream>

int main() try {
  using Image = itk::Image<short, 3>;
  constexpr int side = 20;
  const auto image = Image::New();
  image->SetRegions(Image::SizeType::Filled(side));
  image->Allocate();
  for (int i = 0; i < side * side * side; ++i)
    image->GetBufferPointer()[i] = static_cast<short>(i < 4000 ? -1000 : i % 977);

  const auto smooth = itk::DiscreteGaussianImageFilter<Image, Image>::New();
  smooth->SetInput(image);
  smooth->SetVariance(2.0);
  smooth->Update();
  for (int i = 0; i < side * side * side; ++i) std::cout << smooth->GetOutput()->GetBufferPointer()[i] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
