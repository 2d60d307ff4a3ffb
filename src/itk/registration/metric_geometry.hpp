#pragma once

// ITK's images, masks and transforms as the engine of similarity takes them. Every number is copied to the last bit.
// Whatever it has no form for is refused as require() does.

#include <itkDataObject.h>

#include "clvox/itk/detail/job.hpp"
#include "engines/similarity/similarity.hpp"

namespace clvox_itk::detail {

namespace similarity = clvox::detail::similarity;
using clvox::detail::AffineMap;
using clvox::detail::Vector;

/// Of an image's buffered region.
struct Placement {
  int axes{};
  similarity::Space space{};
  AffineMap to_point{};
  Vector spacing{1, 1, 1};
};
Placement placement_of(const itk::DataObject& image);

similarity::Mask mask_of(const itk::Object& spatial_object);

/// A moving transform as it is now: linear ones, of which the first may be a cubic B-spline in their place.
struct MovingTransform {
  clvox::PixelType real{};
  std::optional<similarity::Space> spline{};
  similarity::Motion motion{};
  /// By the parameters, as ITK's metrics give it.
  std::function<Numbers(const similarity::Evaluation&)> derivative{};
};
MovingTransform moving_transform_of(const itk::Object& transform);

/// The offset of the first control point that a point depends on, or -1 if it is outside the spline.
int spline_cell(const similarity::Space& spline, clvox::PixelType real, const Vector& point);

/// Adds numbers that change when a transform does.
void add_fingerprint(const itk::Object& transform, Numbers& numbers);

}  // namespace clvox_itk::detail
