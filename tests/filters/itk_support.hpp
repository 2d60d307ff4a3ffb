#pragma once

// Runs ITK's filters on our images.

#include <itkImage.h>

#include <algorithm>
#include <type_traits>

#include "support/support.hpp"

namespace clvox::test {

/// A copy with the same grid, converted to ItkImage's scalar pixels.
template <class ItkImage>
typename ItkImage::Pointer to_itk(const AnyImage& image) {
  const Grid& grid = image.grid();
  typename ItkImage::RegionType region;
  typename ItkImage::SpacingType spacing;
  typename ItkImage::PointType origin;
  typename ItkImage::DirectionType direction;
  REQUIRE(grid.axes() == ItkImage::ImageDimension);
  for (int axis = 0; axis < static_cast<int>(ItkImage::ImageDimension); ++axis) {
    region.SetSize(axis, grid.size(axis));
    region.SetIndex(axis, grid.start(axis));
    spacing[axis] = grid.spacing(axis);
    origin[axis] = grid.origin(axis);
    for (int row = 0; row < grid.axes(); ++row) direction(row, axis) = grid.direction(row, axis);
  }
  const auto copy = ItkImage::New();
  copy->SetRegions(region);
  copy->SetSpacing(spacing);
  copy->SetOrigin(origin);
  copy->SetDirection(direction);
  copy->Allocate();
  const std::vector<double> values = values_of(image);
  std::copy(values.begin(), values.end(), copy->GetBufferPointer());
  return copy;
}

/// With the components of each pixel side by side.
template <class ItkImage>
std::vector<double> values_of_itk(const ItkImage& image) {
  using Value = typename itk::NumericTraits<typename ItkImage::PixelType>::ValueType;
  const auto* first = reinterpret_cast<const Value*>(image.GetBufferPointer());
  return {first,
          reinterpret_cast<const Value*>(image.GetBufferPointer() + image.GetBufferedRegion().GetNumberOfPixels())};
}

/// Gives the filter this input, updates it, and returns its output.
template <class Filter>
std::vector<double> itk_result(const itk::SmartPointer<Filter>& filter, const AnyImage& image) {
  filter->SetInput(to_itk<typename Filter::InputImageType>(image));
  filter->UpdateLargestPossibleRegion();
  return values_of_itk(*filter->GetOutput());
}

}  // namespace clvox::test
