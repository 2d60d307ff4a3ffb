#include "filters/measure/family.hpp"

#include "binding/function.hpp"
#include "clvox/filters/components.hpp"
#include "clvox/filters/shrink.hpp"
#include "filters/measure/label_columns.hpp"
#include "options/measurements.hpp"

namespace clvox::detail {
namespace {

std::vector<Option> statistics_options(StatisticsOptions& options) {
  return {{"skip_nan", &options.skip_nan, "Leave NaN out, and do not count it"}};
}

ResultValues run_statistics(const AnyImage& image, const StatisticsOptions& options, const Call& call) {
  const Statistics found = statistics(image, options, call);
  return {found.count, found.minimum, found.maximum, found.sum, found.mean, found.variance};
}

ResultValues run_histogram(const AnyImage& image, const HistogramOptions& options, const Call& call) {
  const Histogram found = histogram(image, options, call);
  return {found.counts, found.edges};
}

std::string histogram_csv(const ResultValues& results) {
  const auto& counts = std::get<std::vector<std::int64_t>>(results.at(0));
  const auto& edges = std::get<std::vector<double>>(results.at(1));
  std::string text = "lower,upper,count\n";
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    text += fmt::format("{},{},{}\n", edges[bin], edges[bin + 1], counts[bin]);
  }
  return text;
}

std::vector<Option> label_statistics_options(LabelStatisticsOptions& options) {
  return {{"intensity", &options.intensity, "An image on the same grid, to measure under each label"},
          {"skip_nan", &options.skip_nan, "Leave NaN out of the intensities"},
          {"shape", &options.shape, "Add the surface, the sphericity, the Feret diameter and the principal axes"},
          {"percentiles",
           &options.percentiles,
           "Add these percentiles of the intensity",
           false,
           {"from 0 to 100", 0, 100}}};
}

ResultValues run_otsu(const AnyImage& image, const OtsuOptions& options, const Call& call) {
  const OtsuResult found = otsu_threshold(image, options, call);
  return {found.image, found.threshold};
}

std::vector<Option> pyramid_options(PyramidOptions& options) {
  return {{"levels", &options.levels, "How many levels to make"},
          {"max_error", &options.max_error, "Share of each Gaussian that may be cut off along an axis"}};
}

}  // namespace

std::vector<Operation> measure_family() {
  return {{.name = "statistics",
           .itk_name = "StatisticsImageFilter",
           .summary = "Measure the extremes, sum, mean and variance of all of an image's values",
           .bind = [] { return bind_function(run_statistics, statistics_options); },
           .example = "in.mha",
           .function = {.result = "Statistics"},
           .results = {{"count", ValueType::integer},
                       {"minimum", ValueType::number, "It passes over NaN, as the maximum does"},
                       {"maximum", ValueType::number},
                       {"sum", ValueType::number},
                       {"mean", ValueType::number},
                       {"variance", ValueType::number, "Over count - 1, as in ITK"}}},
          {.name = "histogram",
           .summary = "Count an image's values in equal bins",
           .bind = [] { return bind_function(run_histogram, histogram_options); },
           .example = "in.mha --bins 64",
           .function = {.result = "Histogram"},
           .results = {{"counts", ValueType::integers},
                       {"edges", ValueType::numbers, "One more than there are counts, as in `numpy.histogram`"}},
           .to_csv = histogram_csv},
          {.name = "label-statistics",
           .summary = "Make a table of each label's size, centroid, box and intensity",
           .bind = [] { return bind_function(label_statistics, label_statistics_options); },
           .example = "labels.mha table.csv --intensity cells.tif",
           .inputs = {{"labels", ValueType::image, "The label image"}},
           .results = {{"labels", ValueType::table}}},
          {.summary = "Make a table of each label's size, centroid, box and intensity",
           .bind = [] { return bind_function(label_columns, label_statistics_options); },
           .function = {.name = "label_statistics"},
           .inputs = {{"labels", ValueType::image, "The label image"}},
           .results = {{"labels", ValueType::table}},
           .details = "The rows are by rising label. The background, 0, has none."},
          {.summary = "Mark the pixels above the value that best parts the histogram in two, by Otsu's method",
           .bind = [] { return bind_function(run_otsu, otsu_options); },
           .function = {.name = "otsu_threshold", .result = "OtsuResult"},
           .results = {{"image", ValueType::image, "The marked image"},
                       {"threshold", ValueType::number, "The value that parts its two classes"}}},
          {.summary = "Make `pyramid_level` with the factors 2 ** (levels - 1), ..., 2, 1, in that order",
           .bind = [] { return bind_function(gaussian_pyramid, pyramid_options); },
           .function = {.name = "gaussian_pyramid"},
           .results = {{"levels", ValueType::images}}},
          {.itk_name = "ComposeImageFilter",
           .summary = "Make an image whose components are those of the images in turn",
           .bind = [] { return bind_function(compose, no_options); },
           .function = {.name = "compose"},
           .inputs = {{"images", ValueType::images}}}};
}

}  // namespace clvox::detail
