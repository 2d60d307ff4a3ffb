#include "itk/jobs/formulas.hpp"

#include "clvox/itk/detail/translations.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/common/reals.hpp"
#include "expr/node.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox_itk::detail {

using clvox::Expr;
using clvox::PixelType;
using clvox::detail::expr::Op;

namespace {

Expr quotient(const Expr& a, const Expr& b, PixelType type) {
  const bool integers = !is_floating(a.type()) && !is_floating(b.type());
  // The real quotient of a multiple is whole but for its last bits.
  const Expr value = integers ? as_in_cpp(clvox::cast<std::int32_t>(round((a - a % b) / b)), type) : a / b;
  // ITK gives the greatest value for a divisor that is almost 0.
  const double tiny = b.type() == PixelType::float64 ? 0.1 * 0x1p-52 : 0.1 * 0x1p-23;
  const Expr greatest = clvox::detail::pixel_value("divide", clvox::detail::range_of(type).second, type);
  return where(abs(b) <= tiny, greatest, cast(value, type));
}

Expr combined(Arithmetic operation, const Expr& a, const Expr& b, PixelType type) {
  switch (operation) {
    case Arithmetic::add: return as_in_cpp(apply_wrapping(Op::add, a, b), type);
    case Arithmetic::subtract: return as_in_cpp(apply_wrapping(Op::subtract, a, b), type);
    case Arithmetic::multiply: return as_in_cpp(apply_wrapping(Op::multiply, a, b), type);
    case Arithmetic::divide: return quotient(a, b, type);
    case Arithmetic::minimum: return as_in_cpp(where(a < b, a, b), type);
    default: break;
  }
  return as_in_cpp(where(a > b, a, b), type);
}

/// The reals that a function is computed in. ITK's are doubles, which floats equal closely enough for a float result.
/// `is_exact` says that OpenCL rounds the function correctly, so that in double it truncates as ITK's does.
PixelType function_reals(Job& job, bool is_exact) {
  Job::State& state = job.state();
  if (state.makes_integers() && !is_exact) state.differs();
  const auto is_wide = [](const Operand& input) {
    return size_of(input.info.type) > (is_floating(input.info.type) ? 4 : 2);
  };
  const bool decides = state.makes_integers() || std::ranges::any_of(state.inputs, is_wide);
  if (decides && state.follows_itk(true)) return PixelType::float64;
  return clvox::detail::reals_for(state.inputs.at(0).info.type, state.outputs.at(0).info.type);
}

Expr of_two_reals(Arithmetic operation, const Expr& a, const Expr& b) {
  if (operation == Arithmetic::power) return pow(a, b);
  if (operation == Arithmetic::angle) return atan2(a, b);
  return operation == Arithmetic::absolute_difference ? abs(a - b) : (a - b) * (a - b);
}

Expr of_one_real(Maths function, const Expr& x) {
  switch (function) {
    case Maths::abs: return abs(x);
    case Maths::square: return x * x;
    case Maths::sqrt: return sqrt(x);
    case Maths::exp: return exp(x);
    case Maths::log: return log(x);
    case Maths::log10: return log10(x);
    case Maths::sin: return sin(x);
    case Maths::cos: return cos(x);
    case Maths::tan: return tan(x);
    case Maths::asin: return asin(x);
    case Maths::acos: return acos(x);
    case Maths::atan: break;
  }
  return atan(x);
}

/// Expressions have no operators on bits.
void describe_bits(Job& job, Arithmetic operation, const std::optional<Constant>& constant) {
  Job::State& state = job.state();
  const clvox::ImageInfo& first = state.inputs.front().info;
  const PixelType type = state.outputs.at(0).info.type;
  require(state.inputs.back().whole() == state.inputs.front().whole(), "its images differ in size");
  require(!is_floating(type) && (!constant || std::abs(constant->value) < 0x1p53),
          "its bits are not those of an integer");
  const char* const symbol = operation == Arithmetic::bit_and ? "&" : operation == Arithmetic::bit_or ? "|" : "^";
  const clvox::Defines defines{{"A_T", first.type},
                               {"B_T", state.inputs.back().info.type},
                               {"OUT_T", type},
                               {"OPERATOR", symbol},
                               {"HAS_CONSTANT", constant.has_value()}};
  const auto value = static_cast<std::int64_t>(constant ? constant->value : 0);
  const auto enqueue = [=](clvox::detail::Step& step) {
    const auto kernel = clvox::detail::library_kernel(step.context(), "itk/bits.cl", "combine_bits", defines);
    const std::int64_t pixels = step.outputs()[0].region().count();
    launch_for_each(step, kernel, pixels, reads(step.inputs().front().buffer()), reads(step.inputs().back().buffer()),
                    value, overwrites(step.outputs()[0].buffer()), pixels);
  };
  state.plan = {.name = "bits",
                .outputs = {{first.grid, type}},
                .needs = clvox::detail::halo({}, first.grid),
                .in_place = true,
                .enqueue = enqueue};
}

}  // namespace

void set_formula(Job& job, const std::string& name, clvox::detail::Formula formula) {
  Job::State& state = job.state();
  require(!state.inputs.empty(), "it has no image among its inputs");
  std::vector<clvox::ImageInfo> inputs;
  inputs.reserve(state.inputs.size());
  for (const Operand& input : state.inputs) inputs.push_back(input.info);
  state.plan = clvox::detail::pointwise_plan(name, inputs, state.outputs.at(0).info.type, std::move(formula));
}

Expr as_in_cpp(const Expr& value, PixelType type) {
  if (is_floating(type) || size_of(type) == 8 || (is_floating(value.type()) && size_of(type) == 4)) return value;
  const auto [lowest, highest] = clvox::detail::range_of(type);
  const auto low = static_cast<std::int64_t>(lowest);
  const auto high = static_cast<std::int64_t>(highest);
  const bool narrow = size_of(type) < 4 && value.type() != PixelType::uint32 && size_of(value.type()) < 8;
  const Expr rest = cast(value, narrow ? PixelType::int32 : PixelType::int64) % (high - low + 1);
  return where(rest < low, rest + (high - low + 1), where(rest > high, rest - (high - low + 1), rest));
}

Expr at_or_below(const clvox::AnyImage& image, double limit) {
  return clvox::detail::visit_type(image.type(), [&]<class T>(T) {
    const auto last = clvox::detail::at_most<T>(limit);
    return last ? image <= cast(Expr(*last), image.type()) : isnan(image);  // Only integers may have none.
  });
}

Expr at_or_above(const clvox::AnyImage& image, double limit) {
  return clvox::detail::visit_type(image.type(), [&]<class T>(T) {
    const auto first = clvox::detail::at_least<T>(limit);
    return first ? image >= cast(Expr(*first), image.type()) : isnan(image);
  });
}

clvox::Statistics finite_statistics(const clvox::AnyImage& image, const clvox::Call& call) {
  const clvox::Statistics all = statistics(image, {.skip_nan = false}, beside(call));
  require(std::isfinite(all.sum), "a pixel is not finite");
  return all;
}

void require_finite(const clvox::AnyImage& image, const clvox::Call& call) {
  if (is_floating(image.type())) finite_statistics(image, call);
}

void describe_cast(Job& job) {
  const PixelType from = job.vectors().state().inputs.at(0).info.type;
  const PixelType to = job.state().outputs.at(0).info.type;
  if (from == PixelType::uint64 || (size_of(to) == 8 && !is_floating(to))) job.copies();
  set_formula(job, "cast", [=](const auto& in) { return from == to ? in[0] : as_in_cpp(in[0], to); });
}

void describe_arithmetic(Job& job, Arithmetic operation, std::optional<Constant> first,
                         std::optional<Constant> second) {
  const std::vector<Operand>& inputs = job.state().inputs;
  require(!inputs.empty(), "it has no image among its inputs");
  const PixelType a = first ? first->type : inputs.front().info.type;
  const PixelType b = second ? second->type : inputs.back().info.type;
  const PixelType type = job.state().outputs.at(0).info.type;
  if (operation >= Arithmetic::bit_and) return describe_bits(job, operation, first ? first : second);
  const bool of_reals = operation >= Arithmetic::power;
  const PixelType real = of_reals ? function_reals(job, operation >= Arithmetic::absolute_difference) : type;
  // OpenCL's division of floats need not be rounded correctly.
  if (operation == Arithmetic::divide && !is_floating(type) && (is_floating(a) || is_floating(b)))
    job.state().differs();
  if (!of_reals && !is_floating(a) && !is_floating(b)) {
    // Within these limits expressions promote integers as C++ does.
    const bool small = size_of(a) <= 2 && size_of(b) <= 2;
    const bool alike = a == b && b == type && operation != Arithmetic::divide;
    require(alike || (small && type != PixelType::uint64), "it mixes or divides integers of more than 16 bits");
  }
  set_formula(job, "arithmetic", [=](const auto& in) {
    const auto operand = [](const std::optional<Constant>& constant, const Expr& image) {
      return constant ? clvox::detail::pixel_value("the constant", constant->value, constant->type) : image;
    };
    const Expr x = operand(first, in.front());
    const Expr y = operand(second, in.back());
    return of_reals ? as_in_cpp(of_two_reals(operation, cast(x, real), cast(y, real)), type)
                    : combined(operation, x, y, type);
  });
}

void describe_maths(Job& job, Maths function) {
  const PixelType from = job.state().inputs.at(0).info.type;
  const PixelType type = job.state().outputs.at(0).info.type;
  if (function == Maths::abs) {
    require(is_floating(from) || size_of(from) < 8, "its integers have 64 bits");
    const PixelType wide = is_floating(from) ? from : size_of(from) < 4 ? PixelType::int32 : PixelType::int64;
    set_formula(job, "abs", [=](const auto& in) { return as_in_cpp(abs(cast(in[0], wide)), type); });
    return;
  }
  const PixelType real = function_reals(job, function == Maths::square || function == Maths::sqrt);
  set_formula(job, "function",
              [=](const auto& in) { return as_in_cpp(of_one_real(function, cast(in[0], real)), type); });
}

void describe_sigmoid(Job& job, double alpha, double beta, double lowest, double highest) {
  require_float_range(lowest, highest);
  const PixelType real = function_reals(job, false);
  set_formula(job, "sigmoid", [=](const auto& in) {
    return (highest - lowest) * (1.0 / (1.0 + exp(-((cast(in[0], real) - beta) / alpha)))) + lowest;
  });
}

void describe_not(Job& job, double foreground, double background) {
  const PixelType type = job.state().outputs.at(0).info.type;
  const Expr yes = clvox::detail::pixel_value("the foreground", foreground, type);
  const Expr no = clvox::detail::pixel_value("the background", background, type);
  set_formula(job, "not", [=](const auto& in) { return where(in[0] == 0, yes, no); });
}

void describe_negated_mask(Job& job, double masking_value, double outside_value) {
  const PixelType type = job.state().outputs.at(0).info.type;
  require(job.state().inputs.size() == 2, "an input is a constant");
  const Expr masking = clvox::detail::pixel_value("the masking value", masking_value, job.state().inputs[1].info.type);
  const Expr outside = clvox::detail::pixel_value("the outside value", outside_value, type);
  set_formula(job, "mask",
              [=](const auto& in) { return where(in[1] != masking, outside, cast(as_in_cpp(in[0], type), type)); });
}

}  // namespace clvox_itk::detail
