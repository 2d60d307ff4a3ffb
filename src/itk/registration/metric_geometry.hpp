#pragma once

// ITK's masks and transforms as a Comparer takes them. Every number is copied to the last bit.
// Whatever it has no form for is refused as require() does.

#include <itkDataObject.h>

#include "clvox/itk/detail/job.hpp"
#include "engines/exact/similarity.hpp"
#include "itk/registration/spaces.hpp"

namespace clvox_itk::detail {

/// Null is one too.
bool is_image_mask(const itk::Object* spatial_object);
/// Of one that is_image_mask().
exact::Mask mask_of(const itk::Object& spatial_object);

/// A moving transform as it is now: linear ones, of which the first may be a cubic B-spline in their place.
struct MovingTransform {
  clvox::PixelType real{};
  bool is_composite{};
  std::optional<exact::Space> spline{};
  exact::Motion motion{};
  /// By the parameters, as ITK's metrics give it.
  std::function<Numbers(const exact::Evaluation&)> derivative{};
};
MovingTransform moving_transform_of(const itk::Object& transform);

/// The offset of the first control point that a point depends on, or -1 if it is outside the spline.
int spline_cell(const exact::Space& spline, clvox::PixelType real, const Vector& point);

/// Adds numbers that change when a transform does.
void add_fingerprint(const itk::Object& transform, Numbers& numbers);

}  // namespace clvox_itk::detail
