#pragma once

// The parts of Describe() that need no types, and so are compiled once.

#include <itkConfigure.h>

#include <cstdint>

#include "clvox/itk/detail/job.hpp"

namespace clvox_itk::detail {

constexpr bool itk_before(int major, int minor) {
  return ITK_VERSION_MAJOR * 100 + ITK_VERSION_MINOR < major * 100 + minor;
}

struct Gaussian {
  Numbers variance;
  Numbers max_error;
  double max_width;
  bool use_spacing;
  unsigned axes;  ///< So many are filtered.
};
CLVOX_ITK_API void set_gaussian(Job& job, const Gaussian& gaussian);
CLVOX_ITK_API void describe_gaussian(Job& job, const Gaussian& gaussian);
CLVOX_ITK_API void describe_gradient_magnitude(Job& job, bool use_spacing);

struct DistanceMap {
  double background_value;
  bool inside_is_positive;
  bool use_spacing;
  bool squared;
};
CLVOX_ITK_API void describe_distance_map(Job& job, const DistanceMap& settings);

/// One pass of a recursive Gaussian.
struct Recursion {
  unsigned axis;
  double sigma;
  int order{};
  bool normalize_across_scale{};
};
CLVOX_ITK_API void describe_recursion(Job& job, const Recursion& pass);
CLVOX_ITK_API void describe_recursive_smoothing(Job& job, const Numbers& sigma);
/// The sigma of a recursive Gaussian along every axis, or along one.
CLVOX_ITK_API void set_recursive_sigma(Job& job, const Numbers& sigma, std::optional<unsigned> axis = {});
/// `inside` has a value for each pixel of the box.
CLVOX_ITK_API void set_element(Job& job, const Numbers& radius, const Numbers& inside);
/// Gives the input's continuous index for an index of the output.
using Mapping = std::function<void(const std::int64_t* pixel, double* place)>;
/// `transform` is an itk::Transform. `mapping` may be unset.
CLVOX_ITK_API void describe_resample(Job& job, const char* interpolation, double default_value,
                                     const itk::Object* transform, Mapping mapping);
/// Refuses the sizes that ITK 5.3 and later pad to another length than clvox does.
CLVOX_ITK_API void require_same_padding(const Job& job, double greatest_prime_factor);

/// The taps of Effort: of a box, of all the passes of a Gaussian, and of an interpolator behind a transform.
CLVOX_ITK_API double box_pixels(const Numbers& radius);
CLVOX_ITK_API double gaussian_taps(const Gaussian& gaussian, const Numbers& spacing);
CLVOX_ITK_API double resampling_taps(const itk::LightObject* interpolator, bool is_linear);

/// From `power` on ITK computes them in double, and from `bit_and` on in bits.
enum class Arithmetic {
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  power,
  angle,
  absolute_difference,
  squared_difference,
  bit_and,
  bit_or,
  bit_xor
};
/// An operand that is no image.
struct Constant {
  double value;
  clvox::PixelType type;
};
CLVOX_ITK_API void describe_arithmetic(Job& job, Arithmetic operation, std::optional<Constant> first,
                                       std::optional<Constant> second);
CLVOX_ITK_API void describe_cast(Job& job);
enum class Maths { abs, square, sqrt, exp, log, log10, sin, cos, tan, asin, acos, atan };
CLVOX_ITK_API void describe_maths(Job& job, Maths function);
CLVOX_ITK_API void describe_sigmoid(Job& job, double alpha, double beta, double lowest, double highest);
CLVOX_ITK_API void describe_not(Job& job, double foreground, double background);
CLVOX_ITK_API void describe_negated_mask(Job& job, double masking_value, double outside_value);

/// An axis of size 0 is dropped.
CLVOX_ITK_API void describe_extract(Job& job, const Numbers& index, const Numbers& size);
CLVOX_ITK_API void describe_paste(Job& job, const Numbers& index, const Numbers& size, const Numbers& destination);
CLVOX_ITK_API void describe_orient(Job& job, const Numbers& order, const Numbers& flips);
CLVOX_ITK_API void describe_bin_shrink(Job& job, const Numbers& factors);
CLVOX_ITK_API void describe_shrink(Job& job, const Numbers& factors, const Numbers& first_index);
CLVOX_ITK_API void describe_pyramid(Job& job, const Numbers& schedule, double max_error);
CLVOX_ITK_API void describe_eigenvalues(Job& job, bool by_magnitude);
CLVOX_ITK_API void describe_objectness(Job& job, unsigned dimension, bool bright, const Numbers& alpha_beta_gamma,
                                       bool scale_by_eigenvalue);

struct IntensityWindow {
  double from;
  double to;
  double lowest;  ///< Of the output.
  double highest;
};
CLVOX_ITK_API void describe_window(Job& job, const IntensityWindow& window);

// The comments on the following say what Job::then() receives.

/// How many values fall below the output's type, and above it.
CLVOX_ITK_API void describe_shift_scale(Job& job, double shift, double scale);
/// The input's minimum and maximum, the scale and the shift.
CLVOX_ITK_API void describe_rescale(Job& job, double lowest, double highest);
/// The number of objects.
CLVOX_ITK_API void describe_components(Job& job, bool fully_connected);
/// The minimum, the maximum, the sum, the mean, the variance and the sum of squares.
CLVOX_ITK_API void describe_statistics(Job& job);

struct Demons {
  int iterations{};
  Numbers sigma{0};
  Numbers update_sigma{0};
  double max_error{};
  int max_radius{};
  double intensity_threshold{};
  double max_rms_error{};
  bool use_moving_gradient{};
};
/// The iterations, and the last one's metric and RMS change. The inputs are the initial field if there is one, the
/// fixed image and the moving image.
CLVOX_ITK_API void describe_demons(Job& job, const Demons& settings);

struct ShapeOpening {
  bool by_size;    ///< The attribute is the number of pixels,
  bool by_border;  ///< or that of those on the border.
  bool reverse;
  double lambda;
  double background;
  std::optional<double> foreground{};  ///< Unset: the input holds labels.
  bool fully_connected{};
};
CLVOX_ITK_API void describe_shape_opening(Job& job, const ShapeOpening& opening);

struct Relabelling {
  std::size_t original_count{};
  std::vector<std::int64_t> sizes{};  ///< Of the new labels, from 1.
};
CLVOX_ITK_API Relabelling relabel(const clvox::AnyImage& labels, double minimum_size, bool sort_by_size,
                                  const clvox::Call& call);

/// @throws as require() does, unless the value fits.
CLVOX_ITK_API int to_int(double value);

}  // namespace clvox_itk::detail
