#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "engines/common/pixel_range.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/reduction/reduction.hpp"
#include "image/doubles.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

/// It mirrors Partial in kernels/engines/reduction/statistics.cl.
template <class Real, class Pixel>
struct Partial {
  Real sum, sum_rest, squares, squares_rest, plain;
  Pixel low, high;
};

/// What is summed: value * scale - centre.
struct Terms {
  double scale{1};
  double centre{};
  bool skips_nan{};
};

struct Totals {
  double sum{};
  double squares{};
  double plain{};
  double low{INFINITY};
  double high{-INFINITY};

  void add(const Totals& other) {
    sum += other.sum;
    squares += other.squares;
    plain += other.plain;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

template <class T>
Define limit(std::string_view name, bool upper) {
  if constexpr (std::is_floating_point_v<T>) {
    return {name, upper ? INFINITY : -INFINITY};
  } else {
    // The lowest long has no literal.
    return {name, upper ? std::to_string(std::numeric_limits<T>::max()) + (std::is_signed_v<T> ? "L" : "UL")
                  : std::is_signed_v<T> ? "(-HIGHEST - 1)"
                                        : "0"};
  }
}

template <class Real, class Pixel>
Totals totals_as(Step& step, const Piece& in, const Terms& terms, const ReductionVariant& variant, Share share) {
  const std::int64_t count = in.region().count() * in.info().components;
  const std::int64_t groups = variant.groups(count);
  using Part = Partial<Real, Pixel>;
  const Buffer partials = step.scratch(groups * sizeof(Part));
  const Defines defines{{"IN_T", in.type()},           {"REAL", pixel_type_of<Real>()},
                        {"ITEMS", variant.items},      {"LANES", variant.items == 1 ? 16 : 4},
                        limit<Pixel>("HIGHEST", true), limit<Pixel>("LOWEST", false),
                        {"SKIPS_NAN", terms.skips_nan}};
  const Kernel kernel = library_kernel(step.context(), "engines/reduction/statistics.cl", "statistics", defines);
  Totals totals;
  const auto launch = [&](std::int64_t first, std::int64_t end) {
    step.launch(kernel, {.size = {groups * variant.items}}, reads(in), first, end - first,
                static_cast<Real>(terms.scale), static_cast<Real>(terms.centre), overwrites(partials));
    for (const Part& part : partials.read<Part>()) {
      totals.add({double{part.sum} + part.sum_rest, double{part.squares} + part.squares_rest, part.plain,
                  static_cast<double>(part.low), static_cast<double>(part.high)});
    }
  };
  step.for_each_range(count, reduced_at_once(step.device()), launch, share);
  return totals;
}

Totals piece_totals(Step& step, const Piece& piece, const Terms& terms, Share share) {
  const bool doubles = real_type_for(piece.type(), step.device()) == PixelType::float64;
  const ReductionVariant variant = reduction_variant(ReductionKind::statistics, step);
  return visit_type(piece.type(), [&]<class T>(T) {
    return (doubles ? totals_as<double, T> : totals_as<float, T>)(step, piece, terms, variant, share);
  });
}

Totals totals_of(const Graph& image, const Context& context, const Terms& terms, const Call& call) {
  const ImageInfo& info = image.info();
  std::mutex mutex;
  std::map<Index, Totals> parts;  // In the image's order, so that the sums do not depend on which device was first.
  const auto scratch = [&](const Region& region) { return summary_scratch(region.count() * info.components); };
  const auto visit = [&](Step& step) {
    const Totals part = piece_totals(step, step.inputs()[0], terms, {});
    const std::scoped_lock lock(mutex);
    parts[step.inputs()[0].region().start] = part;
  };
  run_reduction({"statistics", scratch, visit}, context, {image}, call);
  Totals totals;
  for (const auto& [start, part] : parts) totals.add(part);
  if (totals.low > totals.high) totals.low = totals.high = NAN;
  return totals;
}

std::int64_t count_nan(const AnyImage& image, const Call& call) {
  const Plan marks =
      pointwise_plan("statistics", {image.info()}, PixelType::uint8, [](const auto& in) { return isnan(in[0]); });
  return std::llround(totals_of(Graph(marks, {image}), image.context(), {}, call).sum);
}

}  // namespace

std::uint64_t detail::summary_scratch(std::int64_t values) {
  return most_groups_for(values) * sizeof(Partial<double, double>);
}

Summary detail::summary_of(Step& step, const Piece& piece) {
  const Totals totals = piece_totals(step, piece, {}, no_share);
  return {totals.low, totals.high, totals.sum};
}

Statistics statistics(const AnyImage& given, const StatisticsOptions& options, const Call& call) {
  const AnyImage image = computable_within("statistics", measuring_tolerance, given, call);
  const Context context = image.context();
  Terms terms;
  Totals totals = totals_of(image, context, terms, call);
  Statistics result{.count = image.info().values(), .minimum = totals.low, .maximum = totals.high};
  if (options.skip_nan && std::isnan(totals.plain)) {
    const std::int64_t skipped = count_nan(image, call);
    if (skipped > 0) announce({Notice::Level::info, fmt::format("statistics: left out {} NaN", skipped)}, call);
    result.count -= skipped;
    terms.skips_nan = true;
    totals = totals_of(image, context, terms, call);
  }
  const auto count = static_cast<double>(result.count);
  const double largest = std::max(-totals.low, totals.high);
  if (!std::isfinite(largest)) {
    result.sum = totals.plain;
    result.mean = totals.plain / count;
    result.variance = NAN;
    return result;
  }

  // Squares of extreme values leave the range of floats. A power of two scales without rounding.
  double& scale = terms.scale;
  if (largest > 1e10 || (largest < 1e-10 && largest > 0)) {
    const int most = real_type_for(image.type(), context.device()) == PixelType::float64 ? 1020 : 125;
    scale = std::ldexp(1.0, std::clamp(-std::ilogb(largest), -most, most));
    totals = totals_of(image, context, terms, call);
  }
  result.sum = totals.sum / scale;
  result.mean = totals.sum / count / scale;

  // Where the mean dwarfs the spread, the squares have lost the spread's digits. Then they are taken about the mean.
  const auto spread = [&] { return totals.squares - totals.sum * totals.sum / count; };
  if (totals.low < totals.high && spread() < totals.squares / 8)
    totals = totals_of(image, context, {scale, totals.sum / count, terms.skips_nan}, call);
  const bool flat = totals.low == totals.high && !std::isnan(totals.sum);
  result.variance = flat ? 0 : std::max(spread(), 0.0) / (count - 1) / scale / scale;
  return result;
}

std::pair<double, double> detail::extremes(const AnyImage& image, const Call& call) {
  return extremes(image, image.context(), call);
}

std::pair<double, double> detail::extremes(const Graph& image, const Context& context, const Call& call) {
  const Totals totals = totals_of(image, context, {}, call);
  return {totals.low, totals.high};
}

std::pair<double, double> detail::finite_extremes(const AnyImage& image, const Call& call) {
  const auto [low, high] = extremes(image, call);
  if (!std::isinf(low) && !std::isinf(high)) return {low, high};
  const Plan finite = pointwise_plan("statistics", {image.info()}, image.type(),
                                     [](const auto& in) { return where(isinf(in[0]), NAN, in[0]); });
  return extremes(Graph(finite, {image}), image.context(), call);
}

double detail::mean_square(const Graph& image, const Context& context, const Call& call) {
  return totals_of(image, context, {1 / std::sqrt(static_cast<double>(image.info().values()))}, call).squares;
}

Statistics statistics(const AnyImage& image, const Call& call) { return statistics(image, StatisticsOptions(), call); }

}  // namespace clvox
