#include "clvox/filters/threshold.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "clvox/error.hpp"
#include "clvox/filters/statistics.hpp"
#include "filters/pixel_range.hpp"
#include "filters/pointwise.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

// The least and greatest values of `type` within the bounds. If there is none, the first is above the second.
std::pair<Expr, Expr> bounds_in(PixelType type, double lower, double upper) {
  return visit_type(type, [&]<class T>(T) {
    const auto rounded = [](double bound) {
      return std::is_same_v<T, float> && std::abs(bound) <= std::numeric_limits<float>::max()
                 ? double{static_cast<float>(bound)}
                 : bound;
    };
    const auto low = at_least<T>(rounded(lower));
    const auto high = at_most<T>(rounded(upper));
    return low && high ? std::pair(cast(*low, type), cast(*high, type)) : std::pair(cast(1, type), cast(0, type));
  });
}

Expr within(const Expr& value, double lower, double upper) {
  const auto [low, high] = bounds_in(value.type(), lower, upper);
  return value >= low && value <= high;
}

Plan clamp_plan(const ClampOptions& options, const ImageInfo& input, std::optional<PixelType> asked) {
  require_ordered("clamp", "lower", options.lower, "upper", options.upper);
  const PixelType type = asked.value_or(input.type);
  const auto [lowest, highest] = range_of(type);
  if (!is_floating(type) && std::ceil(std::max(options.lower, lowest)) > std::floor(std::min(options.upper, highest))) {
    throw InvalidArgument(
        fmt::format("clamp: no value of {} lies from {} to {}", name_of(type), options.lower, options.upper));
  }
  return pointwise_plan("clamp", {input}, type,
                        [type, bounds = bounds_in(type, options.lower, options.upper)](const auto& in) {
                          return clamp(cast(in[0], type), bounds.first, bounds.second);
                        });
}

Plan threshold_plan(const ThresholdOptions& options, const ImageInfo& input, std::optional<PixelType> asked) {
  require_ordered("threshold", "lower", options.lower, "upper", options.upper);
  const PixelType type = asked.value_or(input.type);
  const Expr outside = pixel_value("threshold: outside_value", options.outside_value, type);
  return pointwise_plan("threshold", {input}, type, [=](const auto& in) {
    return where(within(in[0], options.lower, options.upper), cast(in[0], type), outside);
  });
}

Plan marking_plan(const std::string& name, const BinaryThresholdOptions& options, const ImageInfo& input,
                  std::optional<PixelType> asked) {
  require_ordered(name, "lower", options.lower, "upper", options.upper);
  const PixelType type = asked.value_or(PixelType::uint8);
  const Expr inside = pixel_value(name + ": inside_value", options.inside_value.value_or(range_of(type).second), type);
  const Expr outside = pixel_value(name + ": outside_value", options.outside_value, type);
  return pointwise_plan(name, {input}, type, [=](const auto& in) {
    return where(within(in[0], options.lower, options.upper), inside, outside);
  });
}

Plan binary_threshold_plan(const BinaryThresholdOptions& options, const ImageInfo& input,
                           std::optional<PixelType> type) {
  return marking_plan("binary_threshold", options, input, type);
}

Plan mask_plan(const MaskOptions& options, const ImageInfo& input, const ImageInfo& mask,
               std::optional<PixelType> asked) {
  const PixelType type = asked.value_or(input.type);
  const Expr masking = pixel_value("mask: masking_value", options.masking_value, mask.type);
  const Expr outside = pixel_value("mask: outside_value", options.outside_value, type);
  return pointwise_plan("mask", {input, mask}, type,
                        [=](const auto& in) { return where(in[1] == masking, outside, cast(in[0], type)); });
}

// The upper edge of the first bin after which the variance between the two classes is greatest, as a pixel value.
double otsu_value(const Histogram& bins, PixelType type) {
  const auto weight = [&](std::size_t bin) { return static_cast<double>(bins.counts[bin]); };
  const auto moment = [&](std::size_t bin) {
    return weight(bin) * ((bins.edges[bin] + bins.edges[bin + 1]) / 2 - bins.edges[0]);
  };
  double all = 0;
  double all_moment = 0;
  for (std::size_t bin = 0; bin < bins.counts.size(); ++bin) {
    all += weight(bin);
    all_moment += moment(bin);
  }
  double edge = bins.edges[1];
  double best = 0;
  double below = 0;
  double below_moment = 0;
  for (std::size_t bin = 0; bin + 1 < bins.counts.size(); ++bin) {
    below += weight(bin);
    below_moment += moment(bin);
    if (below == 0 || below == all) continue;
    const double between =
        below * (all - below) * std::pow(below_moment / below - (all_moment - below_moment) / (all - below), 2);
    if (between > best) {
      best = between;
      edge = bins.edges[bin + 1];
    }
  }
  return type == PixelType::float64 ? edge : type == PixelType::float32 ? static_cast<float>(edge) : std::trunc(edge);
}

struct Otsu {
  int bins;
  BinaryThresholdOptions marks;
};

Settings otsu_settings(const std::shared_ptr<Otsu>& otsu) {
  return {{{"bins", &otsu->bins, "Bins of the histogram"},
           {"inside_value", &otsu->marks.inside_value, "For values at or below the threshold [the type's greatest]"},
           {"outside_value", &otsu->marks.outside_value, "For values above it"}},
          [otsu](const ImageInfo& input, std::optional<PixelType> type) {
            Plan plan = marking_plan("otsu_threshold", otsu->marks, input, type);
            plan.notices = {
                {Notice::Level::info, fmt::format("otsu_threshold: the threshold is {:.9g}", otsu->marks.upper)}};
            return plan;
          },
          [otsu](const AnyImage& input, const Call& call) {
            otsu->marks.upper = otsu_value(
                histogram(input, {.bins = otsu->bins}, {.queue = call.queue, .after = call.after}), input.type());
          }};
}

Settings otsu_row() { return otsu_settings(std::make_shared<Otsu>(Otsu{OtsuOptions().bins, {}})); }

Settings mask_row() {
  const auto given = std::make_shared<std::pair<MaskOptions, std::optional<AnyImage>>>();
  return {{{"mask", &given->second, "An image on the same grid", true},
           {"masking_value", &given->first.masking_value, "Where the mask has this, values are replaced"},
           {"outside_value", &given->first.outside_value, "What replaces them"}},
          [given](const ImageInfo& input, std::optional<PixelType> type) {
            return mask_plan(given->first, input, given->second->info(), type);
          }};
}

template <class Options>
std::vector<Field> range_fields(Options& options) {
  std::vector<Field> fields{{"lower", &options.lower, "The least value of the range"},
                            {"upper", &options.upper, "The greatest"}};
  if constexpr (requires { options.inside_value; }) {
    fields.push_back({"inside_value", &options.inside_value, "For values in the range [the type's greatest]"});
  }
  if constexpr (requires { options.outside_value; })
    fields.push_back({"outside_value", &options.outside_value, "For values outside it"});
  return fields;
}

}  // namespace

AnyImage clamp_filter(const AnyImage& image, const ClampOptions& options, const Call& call) {
  return execute(clamp_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

AnyImage threshold(const AnyImage& image, const ThresholdOptions& options, const Call& call) {
  return execute(threshold_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

AnyImage binary_threshold(const AnyImage& image, const BinaryThresholdOptions& options, const Call& call) {
  return execute(binary_threshold_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

OtsuResult otsu_threshold(const AnyImage& image, const OtsuOptions& options, const Call& call) {
  const auto otsu = std::make_shared<Otsu>(
      Otsu{options.bins, {.inside_value = options.inside_value, .outside_value = options.outside_value}});
  const AnyImage marked = otsu_settings(otsu).apply(image, call);
  return {marked, otsu->marks.upper};
}

AnyImage mask_filter(const AnyImage& image, const AnyImage& mask, const MaskOptions& options, const Call& call) {
  return execute(mask_plan(options, image.info(), mask.info(), asked_type(call)), image.context(), {image, mask}, call);
}

std::vector<Operation> detail::threshold_operations() {
  return {{"clamp", "ClampImageFilter", "Limit values to a range",
           [] { return settings_for(clamp_plan, range_fields<ClampOptions>); }},
          {"threshold", "ThresholdImageFilter", "Replace the values outside a range",
           [] { return settings_for(threshold_plan, range_fields<ThresholdOptions>); }},
          {"binary-threshold", "BinaryThresholdImageFilter", "Mark the values in a range",
           [] { return settings_for(binary_threshold_plan, range_fields<BinaryThresholdOptions>); }},
          {"otsu-threshold", "OtsuThresholdImageFilter", "Mark the dark values, by Otsu's method", otsu_row},
          {"mask", "MaskImageFilter", "Replace the values where a mask is 0", mask_row}};
}

}  // namespace clvox
