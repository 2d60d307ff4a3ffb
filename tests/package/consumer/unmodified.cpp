// An ITK program that knows nothing of clvox, for the plug-in. It prints the pixels of a Gaussian. With an argument
// the image is large, and only some are printed.

#include <itkDiscreteGaussianImageFilter.h>

#include <iostream>

int main(int argc, char** /*argv*/) try {
  using Image = itk::Image<short, 3>;
  const int side = argc > 1 ? 200 : 20;
  const auto image = Image::New();
  image->SetRegions(Image::SizeType::Filled(side));
  image->Allocate();
  for (int i = 0; i < side * side * side; ++i)
    image->GetBufferPointer()[i] = static_cast<short>(i < 4000 ? -1000 : i % 977);

  const auto smooth = itk::DiscreteGaussianImageFilter<Image, Image>::New();
  smooth->SetInput(image);
  smooth->SetVariance(2.0);
  smooth->Update();
  const int stride = argc > 1 ? 997 : 1;
  for (int i = 0; i < side * side * side; i += stride) std::cout << smooth->GetOutput()->GetBufferPointer()[i] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
