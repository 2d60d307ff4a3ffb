// Thresholds that are chosen from the histogram. Each is a filter for the command, and a function with two results.

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "binding/function.hpp"
#include "clvox/filters/threshold.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/reduction/percentiles.hpp"
#include "filters/intensity/family.hpp"
#include "filters/intensity/threshold_methods.hpp"
#include "image/doubles.hpp"

namespace clvox {

using namespace detail;

namespace {

struct ThresholdMethod {
  std::string_view command, function, summary;
  double (*value)(const Levels&);
  int usual_bins;
};

constexpr ThresholdMethod li_method{"li-threshold", "li_threshold",
                                    "Mark the bright values, by Li's least cross entropy", li_value, 1 << 16};
constexpr ThresholdMethod triangle_method{"triangle-threshold", "triangle_threshold",
                                          "Mark the bright values, by the triangle method", triangle_value, 256};
constexpr ThresholdMethod yen_method{"yen-threshold", "yen_threshold", "Mark the bright values, by Yen's method",
                                     yen_value, 256};

template <class Options>
std::vector<Option> counting_options(Options& options) {
  std::vector<Option> list{
      {"mask", &options.mask, "Only the pixels where this image is not 0 are counted and marked [all]"},
      {"bins",
       &options.bins,
       "Of the histogram [one for each level of integers; else 256, or for Li's 65536]",
       false,
       {"from 2 to 65536", 2, 1 << 16}}};
  if constexpr (requires { options.classes; })
    list.insert(list.begin(), {"classes", &options.classes, "How many there are", false, {"from 2 to 64", 2, 64}});
  return list;
}

/// The operation with its thresholds still to be found. The result counts those below each pixel, in steps of `mark`.
struct Thresholding {
  std::string name;
  std::optional<AnyImage> mask;
  std::optional<int> bins;
  int usual_bins;
  std::function<std::vector<double>(const Levels&)> choose;
  bool is_mask;

  Plan marks(const std::vector<double>& thresholds, const ImageInfo& input, std::optional<PixelType> requested) const {
    require_mask_for(name, input, mask);
    const PixelType type = requested.value_or(PixelType::uint8);
    const Expr mark = pixel_value(name, is_mask ? default_mark(type) : PixelValue(1), type);
    const auto formula = [=](const std::vector<Expr>& in) {
      const auto is_above = [&](double value) {
        return lies_between(in[0], input.type, std::nextafter(value, HUGE_VAL), HUGE_VAL);
      };
      Expr above = is_above(thresholds[0]);
      for (std::size_t i = 1; i < thresholds.size(); ++i) above = above + is_above(thresholds[i]);
      const Expr marked = thresholds.size() == 1 ? where(above, mark, cast(0, type)) : cast(above, type);
      return in.size() > 1 ? where(in[1], marked, cast(0, type)) : marked;
    };
    Plan plan = pointwise_plan(name, mask ? std::vector{input, mask->info()} : std::vector{input}, type, formula);
    plan.notices = {{Notice::Level::info, fmt::format("{}: the threshold{} {:.9g}", name, is_mask ? " is" : "s are",
                                                      fmt::join(thresholds, ", "))}};
    return fitting_its_type(yielding(is_mask ? Outcome::mask : Outcome::labels, std::move(plan)));
  }

  std::vector<double> measure(const AnyImage& image, const Call& call) const {
    return choose(count_levels(name, image, mask, bins, usual_bins, call));
  }

  Plan plan(const ImageInfo& input, std::optional<PixelType> type) const {
    return measuring_first(marks({0}, input, type), [*this, input, type](const AnyImage& image, const Call& call) {
      return marks(measure(image, call), input, type);
    });
  }

  MultiThresholdResult run(const AnyImage& image, const Call& call) {
    require_mask_for(name, image.info(), mask);
    std::vector<AnyImage> inputs{image};
    if (mask) inputs.push_back(*mask);
    if (narrow_doubles(inputs, result_type(call, PixelType::uint8), call) && mask) mask = inputs[1];
    const std::vector<double> thresholds = measure(inputs[0], call);
    return {execute(marks(thresholds, inputs[0].info(), requested_type(call)), image.context(), inputs, call),
            thresholds};
  }
};

Thresholding thresholding(const ThresholdMethod& method, const HistogramThresholdOptions& options) {
  check_ranges(method.function, options, counting_options<HistogramThresholdOptions>);
  const auto choose = [value = method.value](const Levels& levels) { return std::vector{value(levels)}; };
  return {std::string(method.function), options.mask, options.bins, method.usual_bins, choose, true};
}

Thresholding thresholding(const MultiOtsuOptions& options) {
  check_ranges("multi_otsu_threshold", options, counting_options<MultiOtsuOptions>);
  const auto choose = [classes = options.classes](const Levels& levels) { return multi_otsu_values(levels, classes); };
  return {"multi_otsu_threshold", options.mask, options.bins, 256, choose, false};
}

ThresholdResult threshold_by(const ThresholdMethod& method, const AnyImage& image,
                             const HistogramThresholdOptions& options, const Call& call) {
  const MultiThresholdResult found = thresholding(method, options).run(image, call);
  return {found.image, found.thresholds[0]};
}

template <const ThresholdMethod& Method>
Plan method_plan(const HistogramThresholdOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  return thresholding(Method, options).plan(input, type);
}

template <const ThresholdMethod& Method>
ResultValues method_results(const AnyImage& image, const HistogramThresholdOptions& options, const Call& call) {
  const ThresholdResult found = threshold_by(Method, image, options, call);
  return {found.image, found.threshold};
}

template <const ThresholdMethod& Method>
Operation method_filter() {
  return {.name = Method.command,
          .summary = Method.summary,
          .bind = [] { return bind_options(method_plan<Method>, counting_options<HistogramThresholdOptions>); },
          .function = {.generated = false}};
}

template <const ThresholdMethod& Method>
Operation method_function() {
  return {.summary = Method.summary,
          .bind = [] { return bind_function(method_results<Method>, counting_options<HistogramThresholdOptions>); },
          .function = {.name = Method.function, .result = "ThresholdResult"},
          .results = {{"image", ValueType::image, "The marked image"},
                      {"threshold", ValueType::number, "The pixels above it are marked"}}};
}

Plan multi_otsu_plan(const MultiOtsuOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  return thresholding(options).plan(input, type);
}

ResultValues multi_otsu_results(const AnyImage& image, const MultiOtsuOptions& options, const Call& call) {
  const MultiThresholdResult found = multi_otsu_threshold(image, options, call);
  return {found.image, found.thresholds};
}

constexpr std::string_view multi_otsu_summary = "Number the classes of brightness from 0, by Otsu's method";

}  // namespace

ThresholdResult li_threshold(const AnyImage& image, const HistogramThresholdOptions& options, const Call& call) {
  return threshold_by(li_method, image, options, call);
}

ThresholdResult triangle_threshold(const AnyImage& image, const HistogramThresholdOptions& options, const Call& call) {
  return threshold_by(triangle_method, image, options, call);
}

ThresholdResult yen_threshold(const AnyImage& image, const HistogramThresholdOptions& options, const Call& call) {
  return threshold_by(yen_method, image, options, call);
}

MultiThresholdResult multi_otsu_threshold(const AnyImage& image, const MultiOtsuOptions& options, const Call& call) {
  return thresholding(options).run(image, call);
}

std::vector<Operation> detail::histogram_threshold_operations() {
  return {method_filter<li_method>(),
          method_filter<triangle_method>(),
          method_filter<yen_method>(),
          {.name = "multi-otsu-threshold",
           .itk_name = "OtsuMultipleThresholdsImageFilter",
           .summary = multi_otsu_summary,
           .bind = [] { return bind_options(multi_otsu_plan, counting_options<MultiOtsuOptions>); },
           .example = "in.mha classes.mha --classes 4",
           .function = {.generated = false}}};
}

std::vector<Operation> detail::histogram_threshold_functions() {
  return {method_function<li_method>(),
          method_function<triangle_method>(),
          method_function<yen_method>(),
          {.summary = multi_otsu_summary,
           .bind = [] { return bind_function(multi_otsu_results, counting_options<MultiOtsuOptions>); },
           .function = {.name = "multi_otsu_threshold", .result = "MultiThresholdResult"},
           .results = {{"image", ValueType::image, "Each pixel's class"},
                       {"thresholds", ValueType::numbers, "The greatest value of each class but the last"}}}};
}

}  // namespace clvox
