#include <algorithm>
#include <map>
#include <mutex>

#include "filters/pixel_range.hpp"
#include "filters/reduction.hpp"
#include "runtime/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

/// It mirrors Partial in kernels/filters/statistics.cl.
template <class Real, class Pixel>
struct Partial {
  Real sum, sum_rest, squares, squares_rest, plain;
  Pixel low, high;
};

/// The sums are those of value * scale - centre.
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
Totals totals_as(Step& step, double scale, double centre, const ReductionShape& shape) {
  const Piece& in = step.inputs()[0];
  const std::int64_t count = in.region().count() * in.info().components;
  const std::int64_t groups = shape.groups(count);
  using Part = Partial<Real, Pixel>;
  const Buffer partials = step.scratch(groups * sizeof(Part));
  const Defines defines{{"IN_T", in.type()},           {"REAL", pixel_type_of<Real>()},
                        {"ITEMS", shape.items},        {"LANES", shape.items == 1 ? 16 : 4},
                        limit<Pixel>("HIGHEST", true), limit<Pixel>("LOWEST", false)};
  const Kernel kernel = library_kernel(step.context(), "filters/statistics.cl", "statistics", defines);
  Totals totals;
  for (std::int64_t first = 0, each = reduced_at_once(step.device()); first < count; first += each) {
    step.launch(kernel, {.size = {groups * shape.items}}, reads(in), first, std::min(each, count - first),
                static_cast<Real>(scale), static_cast<Real>(centre), overwrites(partials));
    for (const Part& part : partials.read<Part>()) {
      totals.add({double{part.sum} + part.sum_rest, double{part.squares} + part.squares_rest, part.plain,
                  static_cast<double>(part.low), static_cast<double>(part.high)});
    }
  }
  return totals;
}

Totals totals_of(const Recipe& image, const Context& context, double scale, double centre, const ForcedReduction& shape,
                 const Call& call) {
  const ImageInfo& info = image.info();
  std::mutex mutex;
  std::map<Index, Totals> parts;  // In the image's order, so that the sums do not depend on which device was first.
  const auto scratch = [&](const Region& region) {
    return most_groups_for(region.count() * info.components) * sizeof(Partial<double, double>);
  };
  const auto visit = [&](Step& step) {
    const bool doubles = real_type_for(info.type, step.device()) == PixelType::float64;
    const Totals part = visit_type(info.type, [&]<class T>(T) {
      return (doubles ? totals_as<double, T>
                      : totals_as<float, T>)(step, scale, centre, reduction_shape(Reduction::statistics, shape, step));
    });
    const std::scoped_lock lock(mutex);
    parts[step.inputs()[0].region().start] = part;
  };
  run_survey({"statistics", scratch, visit}, context, {image}, call);
  Totals totals;
  for (const auto& [start, part] : parts) totals.add(part);
  if (totals.low > totals.high) totals.low = totals.high = NAN;
  return totals;
}

}  // namespace

Statistics detail::statistics(const AnyImage& image, const ForcedReduction& shape, const Call& call) {
  const Context context = image.context();
  const auto count = static_cast<double>(image.info().values());
  Totals totals = totals_of(image, context, 1, 0, shape, call);
  Statistics result{.count = image.info().values(), .minimum = totals.low, .maximum = totals.high};
  const double largest = std::max(-totals.low, totals.high);
  if (!std::isfinite(largest)) {
    result.sum = result.mean = totals.plain;
    result.variance = NAN;
    return result;
  }

  // Squares of extreme values leave the range of floats. A power of two scales without rounding.
  double scale = 1;
  if (largest > 1e10 || (largest < 1e-10 && largest > 0)) {
    const int most = real_type_for(image.type(), context.device()) == PixelType::float64 ? 1020 : 125;
    scale = std::ldexp(1.0, std::clamp(-std::ilogb(largest), -most, most));
    totals = totals_of(image, context, scale, 0, shape, call);
  }
  result.sum = totals.sum / scale;
  result.mean = totals.sum / count / scale;

  // Where the mean dwarfs the spread, the squares have lost the spread's digits. Then they are taken about the mean.
  const auto spread = [&] { return totals.squares - totals.sum * totals.sum / count; };
  if (totals.low < totals.high && spread() < totals.squares / 8)
    totals = totals_of(image, context, scale, totals.sum / count, shape, call);
  const bool flat = totals.low == totals.high && !std::isnan(totals.sum);
  result.variance = flat ? 0 : std::max(spread(), 0.0) / (count - 1) / scale / scale;
  return result;
}

std::pair<double, double> detail::extremes(const AnyImage& image, const Call& call) {
  const Totals totals = totals_of(image, image.context(), 1, 0, {}, call);
  return {totals.low, totals.high};
}

double detail::mean_square(const Recipe& image, const Context& context, const Call& call) {
  return totals_of(image, context, 1 / std::sqrt(static_cast<double>(image.info().values())), 0, {}, call).squares;
}

Statistics statistics(const AnyImage& image, const Call& call) {
  return detail::statistics(image, ForcedReduction(), call);
}

}  // namespace clvox
