#include <itkDiscreteGaussianImageFilter.h>

#include <algorithm>

#include "measure.hpp"

namespace clvox::bench {

double itk_gaussian_ms(const Image<float>& image, double sigma) {
  using Volume = itk::Image<float, 3>;
  Volume::SizeType size;
  for (int axis = 0; axis < 3; ++axis) size[axis] = image.grid().size(axis);
  const auto volume = Volume::New();
  volume->SetRegions(size);
  volume->Allocate();
  const auto pixels = image.read();
  std::copy(pixels.begin(), pixels.end(), volume->GetBufferPointer());

  const auto filter = itk::DiscreteGaussianImageFilter<Volume, Volume>::New();
  filter->SetInput(volume);
  filter->SetVariance(sigma * sigma);
  const auto smooth = [&] {
    filter->Modified();
    filter->Update();
  };
  return median_ms(smooth, [] {});
}

}  // namespace clvox::bench
