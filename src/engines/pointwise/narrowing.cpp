#include "engines/pointwise/narrowing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "clvox/error.hpp"
#include "engines/reduction/reduction.hpp"
#include "expr/node.hpp"
#include "image/doubles.hpp"

namespace clvox::detail {
namespace {

// Reals that span fewer levels than this were not meant to be rounded.
constexpr double fewest_levels = 16;

/// The values that a type holds without a gap between whole numbers.
expr::Bounds exact_range(PixelType type) {
  if (!is_floating(type)) return expr::bounds_of(type);
  const double most = type == PixelType::float32 ? 0x1p24 : 0x1p53;
  return {-most, most};
}

bool is_within(const expr::Bounds& inner, const expr::Bounds& outer) {
  return inner.low >= outer.low && inner.high <= outer.high;
}

bool can_lose_values(PixelType from, PixelType to) {
  if (is_floating(from)) return !is_floating(to);
  return !is_within(expr::bounds_of(from), exact_range(to));
}

PixelType own_type(const PlanForType& plan_for, PixelType requested) {
  try {
    return plan_for({}).outputs.at(0).type;
  } catch (const InvalidArgument&) {
    // An option names a value that only the requested type has. Since the types differ, either may be too narrow.
    return size_of(requested) < 4 ? PixelType::int32 : PixelType::int64;
  }
}

PixelType holding_both(PixelType own, PixelType requested) {
  if (is_floating(own)) return own;
  const expr::Bounds a = expr::bounds_of(own);
  const expr::Bounds b = expr::bounds_of(requested);
  const expr::Bounds both{std::min(a.low, b.low), std::max(a.high, b.high)};
  if (is_within(both, a)) return own;
  const PixelType narrowest = expr::narrowest_type(both, own);
  return is_floating(narrowest) ? PixelType::int64 : narrowest;
}

/// What a conversion loses, gathered from its steps.
class Losses {
 public:
  Losses(PixelType type, Rounding rounding) : type_(type), rounding_(rounding) {}

  /// Looks at the step's input. Most images lose nothing, and take one pass to tell.
  void measure(Step& step) {
    const Piece& in = step.inputs()[0];
    const Summary all = summary_of(step, in);
    const bool real = is_floating(in.type());
    const auto is_clipped = [&](const auto& x) {
      const Expr whole = trunc(before_cast(x[0], type_, rounding_));
      return cast(cast(whole, type_), in.type()) != whole && !isnan(whole);
    };
    // Strictly within, since the ends of 64-bit ranges are rounded here.
    const double margin = size_of(in.type()) == 8 && all.maximum >= 0x1p53 ? 4096 : 0;
    const bool fits = is_within({all.minimum, all.maximum + margin}, exact_range(type_));
    const double clipped = fits ? 0 : count(step, is_clipped);
    const double nan = real && std::isnan(all.sum) ? count(step, [](const auto& x) { return isnan(x[0]); }) : 0;
    const bool flattened = real && all.maximum - all.minimum < fewest_levels &&
                           count(step, [](const auto& x) { return abs(x[0] - round(x[0])) > 1e-3 * abs(x[0]); }) > 0;

    const std::scoped_lock lock(mutex_);
    seen_ += static_cast<double>(in.region().count() * in.info().components);
    clipped_ += clipped;
    nan_ += nan;
    flattened_ |= flattened;
    minimum_ = std::min(minimum_, all.minimum);
    maximum_ = std::max(maximum_, all.maximum);
  }

  /// `values` are those of the whole image. Tiles may have overlapped, so the counts are scaled to it.
  std::vector<std::string> descriptions(double values) const {
    const auto share = [&](double found) {
      return fmt::format("{:.0f} of {:.0f} values ({:.3g}%)", std::max(found * values / seen_, 1.0), values,
                         100 * found / seen_);
    };
    const std::string range = fmt::format("run from {:.6g} to {:.6g}", minimum_, maximum_);
    std::vector<std::string> all;
    if (clipped_ > 0) {
      all.push_back(fmt::format("{} were {} to fit {}, as they {}", share(clipped_),
                                is_floating(type_) ? "rounded" : "clipped", name_of(type_), range));
    } else if (flattened_ && maximum_ - minimum_ < fewest_levels) {
      all.push_back(
          fmt::format("the values {}, so rounding them to {} has lost nearly all detail", range, name_of(type_)));
    }
    if (nan_ > 0) all.push_back(fmt::format("{} are NaN, which {} holds as 0", share(nan_), name_of(type_)));
    return all;
  }

 private:
  static double count(Step& step, const Formula& condition) {
    const Piece& in = step.inputs()[0];
    const Plan mark = pointwise_plan("count", {in.info()}, PixelType::uint8, condition);
    const Piece marks = step.scratch(mark.outputs[0], in.region());
    step.run(mark, {in}, {marks}, 0, 0);
    return summary_of(step, marks).sum;
  }

  const PixelType type_;
  const Rounding rounding_;
  std::mutex mutex_;
  double seen_{};
  double clipped_{};
  double nan_{};
  bool flattened_{};
  double minimum_{INFINITY};
  double maximum_{-INFINITY};
};

}  // namespace

Expr before_cast(const Expr& value, PixelType type, Rounding rounding) {
  if (is_floating(type) || !is_floating(value.type()) || rounding == Rounding::toward_zero) return value;
  if (size_of(type) >= 4) return expr::apply(expr::Op::rint, value);
  // Adding so large a number rounds the fraction away, and is faster than a CPU driver's rint(). It is exact far beyond
  // the range of these types.
  const double large = value.type() == PixelType::float32 ? 0x3p22 : 0x3p51;
  return (value + large) - large;
}

Plan narrowing_plan(const std::string& name, const ImageInfo& input, PixelType type, Rounding rounding,
                    std::string advice) {
  Plan plan = pointwise_plan(name, {input}, type, [=](const auto& in) { return before_cast(in[0], type, rounding); });
  plan.fits_type = true;
  plan.outcome = Outcome::picked;
  if (!can_lose_values(input.type, type)) return plan;

  const auto losses = std::make_shared<Losses>(type, rounding);
  plan.scratch = [components = input.components](const Region& out) {
    const std::int64_t values = out.count() * components;
    return values + summary_scratch(values);
  };
  plan.enqueue = [losses, convert = std::move(plan.enqueue)](Step& step) {
    losses->measure(step);
    convert(step);
  };
  plan.findings = [=, advice = std::move(advice), values = static_cast<double>(input.values())] {
    std::vector<Notice> notices;
    for (const std::string& loss : losses->descriptions(values))
      notices.push_back({Notice::Level::warning, fmt::format("{}: {}; {}", name, loss, advice)});
    return notices;
  };
  return plan;
}

Plan plan_in_type(const PlanForType& plan_for, std::optional<PixelType> requested, Rounding rounding) {
  const auto filter_for = [&](std::optional<PixelType> type) {
    Plan made = plan_for(type);
    if (made.outcome == Outcome::unrelated) made.outcome = Outcome::derived;
    return made;
  };
  Plan plan = filter_for(requested);
  if (!requested || is_floating(*requested) || plan.fits_type) return plan;
  const PixelType own = own_type(plan_for, *requested);
  if (!can_lose_values(own, *requested)) return plan;
  Plan wide = filter_for(holding_both(own, *requested));
  const ImageInfo result = wide.outputs.at(0);
  return chain(plan.name, {std::move(wide), narrowing_plan(plan.name, result, *requested, rounding)});
}

AnyImage run_on_images(const PlanForImages& plan_for, std::vector<AnyImage> inputs, const Call& call,
                       Rounding rounding) {
  const PlanForType for_inputs = [&](std::optional<PixelType> type) { return plan_for(inputs, type); };
  Plan plan = plan_in_type(for_inputs, requested_type(call), rounding);
  if (const PixelType result = plan.outputs.at(0).type; narrow_doubles(inputs, result, call)) {
    plan = plan_in_type(for_inputs, is_floating(result) ? result : requested_type(call), rounding);
  }
  return execute(plan, inputs[0].context(), inputs, call);
}

}  // namespace clvox::detail
