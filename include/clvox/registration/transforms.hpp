#pragma once

#include <vector>

#include "clvox/filters/transform.hpp"
#include "clvox/image/call.hpp"

// What can be worked out from a transform. Transform::then() composes two, and <clvox/io/transform_file.hpp> reads and
// writes them.
namespace clvox {

/// The transform that undoes this one. That of a displacement field or a B-spline is a field, which reaches as far as
/// the points go. It waits for the device.
/// @throws InvalidArgument if the transform folds, and so has no inverse.
CLVOX_API Transform invert(const Transform& transform, const Call& call = {});

/// Where the transform takes physical points, which are given and returned as x, y, z, x, y, z, ... with a value for
/// each of its axes. It waits for the device. @throws InvalidArgument if the values make no whole number of points.
CLVOX_API std::vector<double> map_points(const Transform& transform, const std::vector<double>& points,
                                         const Call& call = {});

/// The whole transform as a float32 displacement field on a grid, as itk::TransformToDisplacementFieldFilter gives it.
/// @throws InvalidArgument if they differ in axes.
CLVOX_API AnyImage displacement_field(const Context& context, const Transform& transform, const Grid& like,
                                      const Call& call = {});

/// The factor by which x + field(x) changes volumes at each pixel, as float32. It is 0 or less where the map folds.
/// Differences are central, and one-sided at the faces. Unlike ITK's filter, it heeds the grid's direction.
/// @throws InvalidArgument unless the field has one component per axis.
CLVOX_API AnyImage jacobian_determinant(const AnyImage& field, const Call& call = {});

}  // namespace clvox
