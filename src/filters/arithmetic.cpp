// Rows for what C++ writes as expressions.

#include "filters/pointwise.hpp"

namespace clvox::detail {
namespace {

Settings cast_row() {
  return {{}, [](const ImageInfo& input, std::optional<PixelType> type) {
            return pointwise_plan("cast", {input}, type.value_or(PixelType::float32),
                                  [](const auto& in) { return in[0]; });
          }};
}

enum class Operator { add, subtract, multiply, divide, minimum, maximum };

// Integers that could overflow their common type are widened first, so that the result saturates and does not wrap.
Expr combine(Operator op, const Expr& a, const Expr& b) {
  const bool widen = !is_floating(a.type()) && !is_floating(b.type()) && size_of(a.type()) < 8 && size_of(b.type()) < 8;
  const bool both_uint32 = a.type() == PixelType::uint32 && b.type() == PixelType::uint32;
  const Expr wide = widen ? cast<std::int64_t>(a) : a;
  switch (op) {
    case Operator::add: return wide + b;
    case Operator::subtract: return wide - b;
    case Operator::multiply: return (both_uint32 ? cast<std::uint64_t>(a) : wide) * b;
    case Operator::divide: return a / b;
    case Operator::minimum: return minimum(a, b);
    case Operator::maximum: break;
  }
  return maximum(a, b);
}

Settings arithmetic_row() {
  const auto given = std::make_shared<std::pair<Operator, std::optional<AnyImage>>>();
  return {{{"operation", Choice(&given->first, {"add", "subtract", "multiply", "divide", "minimum", "maximum"}),
            "What to compute", true},
           {"with", &given->second, "The right-hand image, on the same grid", true}},
          [given](const ImageInfo& input, std::optional<PixelType> type) {
            const Operator op = given->first;
            const PixelType usual =
                op == Operator::divide && !is_floating(input.type) ? PixelType::float32 : input.type;
            return pointwise_plan("arithmetic", {input, given->second->info()}, type.value_or(usual),
                                  [op](const auto& in) { return combine(op, in[0], in[1]); });
          }};
}

}  // namespace

std::vector<Operation> arithmetic_operations() {
  return {{"cast", "CastImageFilter", "Convert to --type, or to float32", cast_row},
          {"arithmetic", "AddImageFilter", "Combine two images value by value", arithmetic_row}};
}

}  // namespace clvox::detail
