#include "engines/reduction/histogram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <mutex>

#include "clvox/error.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/reduction/reduction.hpp"
#include "image/doubles.hpp"
#include "options/measurements.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr int local_bins = 4096;
constexpr std::int64_t most_partial_counts = 1 << 22;

std::pair<double, double> ends_of(const AnyImage& image, const HistogramOptions& options, const Call& call) {
  if (options.lower && options.upper) return {*options.lower, *options.upper};
  if (size_of(image.type()) == 1) {
    const auto [low, high] = range_of(image.type());
    return {options.lower.value_or(low - 0.5), options.upper.value_or(high + 0.5)};
  }
  const auto [low, high] = finite_range(image, call);
  const double lower = options.lower.value_or(low);
  return {lower, options.upper.value_or(upper_end(lower, high, options.bins))};
}

// ITK takes the width of a bin, and its multiples, in float. So do we, unless float is too coarse to give equal bins.
std::vector<double> edges_of(double lower, double upper, int bins) {
  const double width = upper / bins - lower / bins;
  const bool in_range = std::max(-lower, upper) < 1e38;
  const float itk_width =
      in_range ? (static_cast<float>(upper) - static_cast<float>(lower)) / static_cast<float>(bins) : 0;
  const bool like_itk = std::abs(itk_width - width) * bins < width / 4;
  std::vector<double> edges(bins + 1, upper);
  for (int i = 0; i < bins; ++i)
    edges[i] = std::min(like_itk ? lower + static_cast<float>(i) * itk_width : std::fma(i, width, lower), upper);
  return edges;
}

// How far from the middle of a bin the kernel's guess is sure to be right, given its rounding and the uneven edges.
double sure_distance(const std::vector<double>& edges, double bins_per_unit) {
  const double largest = std::max(-edges.front(), edges.back());
  if (!(largest < 1e30 && bins_per_unit < 1e30)) return 0;
  double uneven = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    uneven = std::max(uneven, std::abs((edges[i] - edges[0]) * bins_per_unit - static_cast<double>(i)));
  }
  return 0.5 - uneven - 0x1p-22 * (largest * bins_per_unit + static_cast<double>(edges.size()));
}

template <class T>
void count_as(const AnyImage& image, const Call& call, Histogram& result) {
  std::vector<T> starts;
  for (std::size_t bin = 0; bin < result.counts.size(); ++bin) {
    if (const auto start = at_least<T>(result.edges[bin])) starts.push_back(*start);
  }
  const auto last = at_most<T>(result.edges.back());
  if (starts.empty() || !last) return;

  const auto reached = static_cast<int>(starts.size());
  const std::int64_t most_groups = most_partial_counts / reached;
  const auto scratch = [&](const Region& region) {
    const std::int64_t values = region.count() * image.components();
    return ReductionVariant{1, static_cast<int>(most_groups)}.groups(values) * reached * sizeof(cl_uint);
  };
  std::mutex mutex;
  const auto visit = [&](Step& step) {
    ReductionVariant variant = reduction_variant(ReductionKind::histogram, step);
    variant.most_groups = static_cast<int>(std::min<std::int64_t>(variant.most_groups, most_groups));
    const std::int64_t values = step.inputs()[0].region().count() * image.components();
    std::int64_t groups = variant.groups(values);
    // On a CPU each group has its own row of counts, so it should have about as many values at least.
    if (variant.items == 1) groups = std::min(groups, divide_up(values, reached));
    const std::int64_t rows = variant.items == 1 ? groups : std::min(groups, divide_up(values, 1 << 30));
    const Buffer partials = step.scratch(rows * reached * sizeof(cl_uint));
    const PixelType real = real_type_for(image.type(), step.device());
    const auto as_real = [&](double value) {
      return real == PixelType::float64 ? arguments(value)
                                        : arguments(static_cast<float>(std::clamp(value, -1e38, 1e38)));
    };
    const Defines defines{{"IN_T", image.type()},
                          {"REAL", real},
                          {"FLAG_T", real == PixelType::float64 ? "long" : "int"},
                          {"ITEMS", variant.items},
                          {"LANES", variant.items == 1 ? 16 : 4},
                          {"LOCAL_BINS", reached <= local_bins ? local_bins : 0}};
    const double bins_per_unit =
        static_cast<double>(result.counts.size()) / (result.edges.back() - result.edges.front());
    const auto copies = static_cast<unsigned>(std::clamp(local_bins / reached, 1, std::min(variant.items, 32)));
    const auto kernel = [&](std::string_view name) {
      return library_kernel(step.context(), "engines/reduction/histogram.cl", name, defines);
    };
    step.launch(kernel("clear_counts"), {.size = {rows * reached}}, overwrites(partials), rows * reached);
    step.for_each_range(values, reduced_at_once(step.device()), [&](std::int64_t first, std::int64_t end) {
      step.launch(kernel("histogram"), {.size = {groups * variant.items}}, reads(step.inputs()[0]), first, end - first,
                  reads(step.table(starts)), reached, *last, as_real(result.edges.front()), as_real(bins_per_unit),
                  as_real(sure_distance(result.edges, bins_per_unit)), std::countr_zero(std::bit_floor(copies)),
                  static_cast<int>(rows), updates(partials));
    });
    const auto counts = partials.read<cl_uint>();
    const std::scoped_lock lock(mutex);
    for (const cl_uint* group = counts.begin(); group != counts.end(); group += reached) {
      for (int bin = 0; bin < reached; ++bin) result.counts[bin] += group[bin];
    }
  };
  run_reduction({"histogram", scratch, visit}, image.context(), {image}, call);
}

}  // namespace

std::pair<double, double> detail::finite_range(const AnyImage& image, const Call& call) {
  const auto [low, high] = finite_extremes(image, call);
  // Integers beyond 2^53 may have been rounded inwards.
  const auto outwards = [&](double end, double way) {
    return is_floating(image.type()) || std::abs(end) < 0x1p53 ? end : std::nextafter(end, way);
  };
  return {outwards(low, -DBL_MAX), outwards(high, DBL_MAX)};
}

double detail::upper_end(double low, double high, int bins) {
  return std::min(high + (high / 2 - low / 2) / bins / 50, DBL_MAX);
}

Histogram histogram(const AnyImage& given, const HistogramOptions& options, const Call& call) {
  check_ranges("histogram", options, histogram_options);
  const AnyImage image = computable_within("histogram", measuring_tolerance, given, call);
  const auto [lower, upper] = ends_of(image, options, call);
  if (!std::isfinite(lower) || !std::isfinite(upper) || lower > upper) {
    throw InvalidArgument(
        fmt::format("histogram: the bins would run from {} to {}; both must be finite, the lower first", lower, upper));
  }
  Histogram result{edges_of(lower, upper, options.bins), std::vector<std::int64_t>(options.bins)};
  visit_type(image.type(), [&]<class T>(T) { count_as<T>(image, call, result); });
  return result;
}

}  // namespace clvox
