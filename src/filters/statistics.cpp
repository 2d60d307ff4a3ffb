#include <algorithm>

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
Totals totals_as(const AnyImage& image, double scale, double centre, const ReductionShape& shape, const Call& call) {
  const std::int64_t count = image.info().values();
  const std::int64_t groups = shape.groups(count);
  const auto enqueue = [&](Step& step) {
    const Defines defines{{"IN_T", image.type()},        {"REAL", pixel_type_of<Real>()},
                          {"ITEMS", shape.items},        {"LANES", shape.items == 1 ? 16 : 4},
                          limit<Pixel>("HIGHEST", true), limit<Pixel>("LOWEST", false)};
    step.launch(library_kernel(step.context(), "filters/statistics.cl", "statistics", defines),
                {.size = {groups * shape.items}}, reads(step.inputs()[0]), count, static_cast<Real>(scale),
                static_cast<Real>(centre), overwrites(step.outputs()[0].buffer()));
  };
  using Part = Partial<Real, Pixel>;
  const Buffer partials = reduce("statistics", image, groups * std::int64_t{sizeof(Part)}, enqueue, call);
  Totals totals;
  for (const Part& part : partials.read<Part>()) {
    totals.sum += double{part.sum} + part.sum_rest;
    totals.squares += double{part.squares} + part.squares_rest;
    totals.plain += part.plain;
    totals.low = std::min(totals.low, static_cast<double>(part.low));
    totals.high = std::max(totals.high, static_cast<double>(part.high));
  }
  if (totals.low > totals.high) totals.low = totals.high = NAN;
  return totals;
}

Totals totals_of(const AnyImage& image, double scale, double centre, const ReductionShape& shape, const Call& call) {
  const bool doubles = real_type_for(image.type(), image.context().device()) == PixelType::float64;
  return visit_type(image.type(), [&]<class T>(T) {
    return (doubles ? totals_as<double, T> : totals_as<float, T>)(image, scale, centre, shape, call);
  });
}

ReductionShape usual_reduction(const AnyImage& image) {
  const Context context = image.context();
  return reduction_shape(context.device().type, context.device());
}

}  // namespace

Statistics detail::statistics(const AnyImage& image, const ReductionShape& shape, const Call& call) {
  const auto count = static_cast<double>(image.info().values());
  Totals totals = totals_of(image, 1, 0, shape, call);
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
    const int most = real_type_for(image.type(), image.context().device()) == PixelType::float64 ? 1020 : 125;
    scale = std::ldexp(1.0, std::clamp(-std::ilogb(largest), -most, most));
    totals = totals_of(image, scale, 0, shape, call);
  }
  result.sum = totals.sum / scale;
  result.mean = totals.sum / count / scale;

  // Where the mean dwarfs the spread, the squares have lost the spread's digits. Then they are taken about the mean.
  const auto spread = [&] { return totals.squares - totals.sum * totals.sum / count; };
  if (totals.low < totals.high && spread() < totals.squares / 8)
    totals = totals_of(image, scale, totals.sum / count, shape, call);
  const bool flat = totals.low == totals.high && !std::isnan(totals.sum);
  result.variance = flat ? 0 : std::max(spread(), 0.0) / (count - 1) / scale / scale;
  return result;
}

std::pair<double, double> detail::extremes(const AnyImage& image, const Call& call) {
  const Totals totals = totals_of(image, 1, 0, usual_reduction(image), call);
  return {totals.low, totals.high};
}

Statistics statistics(const AnyImage& image, const Call& call) {
  return detail::statistics(image, usual_reduction(image), call);
}

}  // namespace clvox
