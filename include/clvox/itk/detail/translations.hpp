#pragma once

// The parts of Describe() that need no types, and so are compiled once.

#include <itkConfigure.h>

#include "clvox/filters/demons.hpp"
#include "clvox/filters/label_statistics.hpp"
#include "clvox/itk/detail/job.hpp"

namespace clvox_itk::detail {

constexpr bool itk_before(int major, int minor) {
  return ITK_VERSION_MAJOR * 100 + ITK_VERSION_MINOR < major * 100 + minor;
}

/// The options of a discrete Gaussian that filters the first `axes` axes.
CLVOX_ITK_API void set_gaussian(Job& job, Numbers variance, const Numbers& max_error, double max_width,
                                bool use_spacing, unsigned axes);
/// The sigma of a recursive Gaussian along every axis, or along one.
CLVOX_ITK_API void set_recursive_sigma(Job& job, const Numbers& sigma, std::optional<unsigned> axis = {});
/// `inside` has a value for each pixel of the box.
CLVOX_ITK_API void set_element(Job& job, const Numbers& radius, const Numbers& inside);
/// An itk::Transform, and the output's grid.
CLVOX_ITK_API void set_resampling(Job& job, const itk::Object* transform);
/// Refuses a range that overflows in float.
CLVOX_ITK_API void require_float_range(double lower, double upper);
/// Refuses the sizes that ITK 5.3 and later pad to another length than clvox does.
CLVOX_ITK_API void require_same_padding(const Job& job, double greatest_prime_factor);

enum class Arithmetic { add, subtract, multiply, divide, minimum, maximum };
/// An operand that is no image.
struct Constant {
  double value;
  clvox::PixelType type;
};
CLVOX_ITK_API void describe_arithmetic(Job& job, Arithmetic operation, std::optional<Constant> first,
                                       std::optional<Constant> second);
CLVOX_ITK_API void describe_cast(Job& job);
CLVOX_ITK_API void describe_shrink(Job& job, const Numbers& factors, const Numbers& first_index);
CLVOX_ITK_API void describe_pyramid(Job& job, const Numbers& schedule, double max_error);
CLVOX_ITK_API void describe_eigenvalues(Job& job, bool by_magnitude);
CLVOX_ITK_API void describe_objectness(Job& job, unsigned dimension, bool bright, const Numbers& alpha_beta_gamma,
                                       bool scale_by_eigenvalue);

/// How many values fall below and above the output's type.
CLVOX_ITK_API void count_overflows(Job& job, double shift, double scale, std::pair<double, double>& counts);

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
/// With a row for the background too.
CLVOX_ITK_API std::vector<clvox::LabelRow> measure_labels(const clvox::AnyImage& intensity,
                                                          const clvox::AnyImage& labels, const clvox::Call& call);

/// What ITK reports of the last iteration.
struct DemonsMeasures {
  int iterations{};
  double metric{std::numeric_limits<double>::max()};
  double rms_change{};
};
/// The inputs are the initial field if there is one, the fixed image and the moving image.
CLVOX_ITK_API DemonsMeasures register_by_demons(const Images& inputs, clvox::DemonsOptions options,
                                                const clvox::Call& call);

/// For the steps beside the one that writes the output and reports the progress.
inline clvox::Call beside(const clvox::Call& call) {
  clvox::Call side;
  side.queue = call.queue;
  side.notify = call.notify;
  return side;
}

/// @throws as require() does, unless the value fits.
CLVOX_ITK_API int to_int(double value);

}  // namespace clvox_itk::detail
