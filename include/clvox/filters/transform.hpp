#pragma once

#include <memory>
#include <vector>

#include "clvox/image/image.hpp"

namespace clvox {

namespace detail {
struct TransformChain;
}  // namespace detail

/// A map between physical points. As in ITK, resampling takes it from the points of the output to those of the input.
///
/// It shares the pixels of the images that it is made from. <clvox/io/transform_file.hpp> reads one from a file.
class CLVOX_API Transform {
 public:
  /// The identity, for any number of axes.
  Transform() = default;

  /// x + offset. @throws InvalidArgument unless there are 1 to 3 finite values.
  static Transform translation(const std::vector<double>& offset);

  /// matrix · (x - center) + center + offset, as itk::AffineTransform. The matrix is given row by row, and an empty
  /// offset or center is zero. @throws InvalidArgument if it is singular, the lengths disagree or a value is not
  /// finite.
  static Transform affine(const std::vector<double>& matrix, const std::vector<double>& offset = {},
                          const std::vector<double>& center = {});

  /// x + field(x), as itk::DisplacementFieldTransform. The field holds physical vectors and is interpolated linearly.
  /// Points outside it stay where they are. @throws InvalidArgument unless it has one component per axis.
  static Transform displacement_field(const AnyImage& field);

  /// x plus a cubic B-spline, as itk::BSplineTransform. Each pixel is a control point with its physical vector. Points
  /// beyond the second control point from either end of an axis stay where they are.
  /// @throws InvalidArgument unless there is one component per axis, and at least 4 pixels along each.
  static Transform bspline(const AnyImage& coefficients);

  /// The map that takes x to next(this(x)). @throws InvalidArgument if their numbers of axes differ.
  Transform then(const Transform& next) const;

  /// 0 for the identity that the constructor makes.
  int axes() const;

 private:
  friend detail::TransformChain;
  std::shared_ptr<const detail::TransformChain> chain_;
};

}  // namespace clvox
