#pragma once

// As translations.hpp, for the classes that find objects and compare them.

#include <map>

#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk::detail {

enum class Towards { maxima, minima };
CLVOX_ITK_API void describe_reconstruction(Job& job, Towards towards, bool fully_connected);
CLVOX_ITK_API void describe_h_extrema(Job& job, Towards towards, double height, bool fully_connected);
/// `bounds` are the four thresholds.
CLVOX_ITK_API void describe_double_threshold(Job& job, const Numbers& bounds, double inside_value, double outside_value,
                                             bool fully_connected);
CLVOX_ITK_API void describe_watershed(Job& job, bool fully_connected);
CLVOX_ITK_API void describe_canny(Job& job, const Numbers& variance, const Numbers& max_error, double lower,
                                  double upper);

/// Without a foreground value the input holds labels.
CLVOX_ITK_API void describe_contour(Job& job, std::optional<double> foreground, double background,
                                    bool fully_connected);
/// Job::then() receives the label of the ties.
CLVOX_ITK_API void describe_voting(Job& job, std::optional<double> undecided);

enum class Distances {
  one_way,  ///< From each pixel of the first mask to the second.
  both_ways,
  contours,  ///< The same between their contours.
};
/// Job::then() receives the greatest and the mean distance of each way.
CLVOX_ITK_API void describe_distances(Job& job, Distances distances, bool use_spacing);

/// The pixels of a label in each image, and in both.
struct Overlap {
  double source{};
  double target{};
  double shared{};
};
using Overlaps = std::map<std::int64_t, Overlap>;
/// The background is counted too.
CLVOX_ITK_API Overlaps count_overlaps(const Images& images, const clvox::Call& call);

enum class OverlapMeasure { target, jaccard, dice, volume, false_negative, false_positive, false_discovery };
/// Of one label, or of all but the background together.
CLVOX_ITK_API double measure_overlap(const Overlaps& overlaps, OverlapMeasure measure,
                                     std::optional<std::int64_t> label = {});

/// What itk::FastMarchingImageFilter has made of its points.
struct Front {
  Pixels start;  ///< Their values, and elsewhere that of a pixel which is not reached.
  void* kinds;   ///< The pixels of its image of labels. They are brought up to date.
  double speed;  ///< The factor of the input, or the speed itself if there is none.
  double stopping_time;
};
CLVOX_ITK_API void march(const Images& inputs, const Front& front, const clvox::Call& call);

struct ActiveContour {
  double propagation;
  double curvature;
  double advection;
  double sigma;
  int iterations;
  double max_rms_error;
  double iso_value;
};
/// Job::then() receives the iterations, and the last one's RMS change.
CLVOX_ITK_API void describe_active_contour(Job& job, const ActiveContour& settings);

}  // namespace clvox_itk::detail
