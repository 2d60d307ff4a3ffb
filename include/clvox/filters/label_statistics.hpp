#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clvox/filters/statistics.hpp"

namespace clvox {

struct LabelStatisticsOptions {
  std::optional<AnyImage> intensity{};  ///< Values to measure under each label, on the labels' grid.
  /// Whether NaN is left out of a label's intensity, and of its count. Otherwise it spoils the sums, as in ITK.
  bool skip_nan{true};
  /// Adds the columns surface_area, sphericity, feret_diameter, and the length and direction of each principal axis.
  bool shape{};
  std::vector<double> percentiles{};  ///< Of the intensity, from 0 to 100. Each adds a column such as percentile_50.
};

/// One label's measures. Along an axis that the grid does not have, the arrays hold 0.
struct LabelRow {
  std::int64_t label{};
  std::int64_t size{};                  ///< In pixels.
  double physical_size{};               ///< A length, an area or a volume.
  std::array<double, 3> centroid{};     ///< A physical point. Every pixel weighs the same.
  std::array<std::int64_t, 3> first{};  ///< The least index along each axis, with the grid's start index.
  std::array<std::int64_t, 3> last{};   ///< The greatest.
  Statistics intensity{};
};

/// A measure that was asked for, with a value for each row.
struct LabelColumn {
  std::string name{};
  std::vector<double> values{};
};

struct LabelTable {
  int axes{};
  bool has_intensity{};
  std::vector<LabelRow> rows{};     ///< By rising label. The background, 0, has none.
  std::vector<LabelColumn> more{};  ///< The columns of `shape` and `percentiles`.
};

/// Measures each label, as itk::LabelImageToShapeLabelMapFilter and itk::LabelStatisticsImageFilter. Labels may be
/// sparse and large. Sums are exact for integers that 32 bits hold, and for other values to 2^-46 of the label's
/// largest magnitude per pixel. It waits for the device, and uses neither `call.out` nor `call.type`.
/// @throws InvalidArgument if the grids differ, an image has several components or rows above 2^30, a label is no
/// whole number that an int64 holds, or integer intensities pass 32 bits and the device has no doubles.
CLVOX_API LabelTable label_statistics(const AnyImage& labels, const LabelStatisticsOptions& options = {},
                                      const Call& call = {});

/// A line of column names, then one per label. Numbers read back exactly, and do not depend on the locale.
CLVOX_API std::string to_csv(const LabelTable& table);

}  // namespace clvox
