#include "expr/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/buffer_state.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox {

using namespace detail::expr;

namespace detail::expr {
namespace {

template <class T>
Expr plain_number(T number) {
  auto node = std::make_shared<Node>(Op::scalar, std::is_integral_v<T> ? PixelType::int32 : PixelType::float32);
  node->scalar.type = pixel_type_of<T>();
  std::memcpy(node->scalar.bytes.data(), &number, sizeof number);
  node->plain = true;
  node->bounds = {static_cast<double>(number), static_cast<double>(number)};
  return Handles::make(std::move(node));
}

Scalar as_type(const Scalar& from, PixelType type) {
  Scalar to{type};
  operation(Op::cast).on_host({from.type, type, {from.bytes.data()}, to.bytes.data(), 1});
  return to;
}

// Numbers are converted here, so that a double never reaches a float kernel.
NodePtr as_type(const NodePtr& node, PixelType type) {
  if (node->type == type && !node->plain) return node;
  if (node->op != Op::scalar) return std::make_shared<Node>(Op::cast, type, std::array<NodePtr, 3>{node});
  auto number = std::make_shared<Node>(Op::scalar, type);
  number->scalar = as_type(node->scalar, type);
  if (!is_floating(node->type)) number->bounds = saturated(node->bounds, type);
  return number;
}

NodePtr as_condition(const NodePtr& node) {
  return node->type == PixelType::uint8 ? node : Handles::node(Handles::make(node) != 0);
}

bool is_signed(PixelType type) {
  return visit_type(type, []<class T>(T) { return std::is_signed_v<T>; });
}

PixelType common_type(const Operation& row, std::span<const NodePtr> operands) {
  const auto has = [&](PixelType type) {
    return std::any_of(operands.begin(), operands.end(), [&](const NodePtr& node) { return node->type == type; });
  };
  if (has(PixelType::float64)) return PixelType::float64;
  if (has(PixelType::float32) || row.rule == Rule::real) return PixelType::float32;

  const auto with_sign = std::find_if(operands.begin(), operands.end(),
                                      [](const NodePtr& node) { return !node->plain && is_signed(node->type); });
  if (has(PixelType::uint64)) {
    if (with_sign == operands.end()) return PixelType::uint64;
    throw InvalidArgument(fmt::format("{}: no integer type holds both uint64 and {}; cast one of them", row.name,
                                      name_of((*with_sign)->type)));
  }
  if (has(PixelType::int64)) return PixelType::int64;
  if (has(PixelType::uint32)) return with_sign == operands.end() ? PixelType::uint32 : PixelType::int64;
  return PixelType::int32;
}

void require_fit(const Operation& row, const Node& node, PixelType type) {
  if (!node.plain || is_floating(type)) return;
  const Scalar& number = node.scalar;
  if (as_type(as_type(number, type), number.type).bytes == number.bytes) return;
  const std::string text = visit_type(number.type, [&]<class T>(T value) {
    std::memcpy(&value, number.bytes.data(), sizeof value);
    return fmt::format("{}", value);
  });
  throw InvalidArgument(
      fmt::format("{}: {} does not fit {}; cast an operand to a type that holds it", row.name, text, name_of(type)));
}

/// The bounds of an operation's result before any overflow.
Bounds exact_bounds(Op op, PixelType type, const std::array<NodePtr, 3>& operands) {
  std::array<Bounds, 3> each;
  std::size_t count = 0;
  for (; count < operands.size() && operands.at(count); ++count) each.at(count) = operands.at(count)->bounds;
  return bounds_of(op, type, std::span(each).first(count));
}

// A 64-bit image has no wider integer type to go to, and reals would lose the last digits of its labels.
PixelType widened(PixelType common, const Bounds& result, std::span<const NodePtr> operands) {
  if (is_floating(common) || holds(common, result)) return common;
  const auto fills_64_bits = [](const NodePtr& node) { return !holds(PixelType::int64, node->bounds); };
  if (common == PixelType::uint64 && result.low < 0) return PixelType::int64;
  if (std::ranges::any_of(operands, fills_64_bits)) return common;
  return narrowest_type(result, PixelType::int64);
}

/// a - b as int64, also where a and b themselves are too large for it.
Expr signed_difference(const Expr& a, const Expr& b) {
  const auto excess = [](const Expr& x, const Expr& y) {
    return convert(apply_wrapping(Op::subtract, x, apply(Op::minimum, x, y)), PixelType::int64);
  };
  return apply_wrapping(Op::subtract, excess(a, b), excess(b, a));
}

}  // namespace

Node::Node(Op what, PixelType result, std::array<NodePtr, 3> from) : op(what), type(result), operands(std::move(from)) {
  for (const NodePtr& operand : operands) {
    if (operand) depth = std::max(depth, operand->depth + 1);
  }
  bounds = exact_bounds(op, type, operands);
  if (op == Op::cast) bounds = saturated(bounds, type);
  if (!holds(type, bounds)) bounds = bounds_of(type);
}

// Releasing a long chain by recursion would overflow the stack, so the outermost destructor does it in a loop.
Node::~Node() {
  if (depth < 64) return;
  thread_local std::vector<NodePtr>* pending = nullptr;
  std::vector<NodePtr> own;
  for (NodePtr& operand : operands) (pending != nullptr ? *pending : own).push_back(std::move(operand));
  if (pending != nullptr) return;
  pending = &own;
  while (!own.empty()) {
    const NodePtr released = std::move(own.back());
    own.pop_back();
  }
  pending = nullptr;
}

std::uint64_t version_of(const AnyImage& image) {
  BufferState& buffer = *Internal::state(image.buffer());
  const std::scoped_lock lock(buffer.mutex);
  // A view's write is counted when it opens, but lasts until it closes.
  return buffer.version - (buffer.writing_view ? 1 : 0);
}

Expr convert(const Expr& x, PixelType type) { return Handles::make(as_type(Handles::node(x), type)); }

Expr apply_rule(Op op, std::array<NodePtr, 3> operands) {
  const Operation& row = operation(op);
  const std::span<NodePtr> given(operands.data(), row.arity);
  const std::size_t conditions = row.rule == Rule::logic ? given.size() : row.rule == Rule::choice ? 1 : 0;
  for (NodePtr& operand : given.first(conditions)) operand = as_condition(operand);

  PixelType type = PixelType::float32;
  if (row.rule == Rule::random) {
    for (NodePtr& operand : given) operand = as_type(operand, &operand == given.data() ? PixelType::uint64 : type);
  } else {
    type = common_type(row, given.subspan(conditions));
    for (const NodePtr& operand : given.subspan(conditions)) require_fit(row, *operand, type);
    if (op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::negate || op == Op::abs) {
      const PixelType common = std::exchange(type, widened(type, exact_bounds(op, type, operands), given));
      if (op == Op::subtract && common == PixelType::uint64 && type == PixelType::int64)
        return signed_difference(Handles::make(operands[0]), Handles::make(operands[1]));
    }
    for (NodePtr& operand : given.subspan(conditions)) operand = as_type(operand, type);
  }
  if (row.rule == Rule::comparison || row.rule == Rule::logic) type = PixelType::uint8;
  return Handles::make(std::make_shared<Node>(op, type, std::move(operands)));
}

Expr apply_wrapping(Op op, const Expr& a, const Expr& b) {
  const std::array<NodePtr, 2> given{Handles::node(a), Handles::node(b)};
  const PixelType type = common_type(operation(op), given);
  return Handles::make(
      std::make_shared<Node>(op, type, std::array<NodePtr, 3>{as_type(given[0], type), as_type(given[1], type)}));
}

Expr placeholder(PixelType type, const Bounds& bounds) {
  auto node = std::make_shared<Node>(Op::load, type);
  node->bounds = bounds;
  return Handles::make(std::move(node));
}

Expr bounded(const AnyImage& image, const Bounds& bounds) {
  auto node = std::make_shared<Node>(Op::load, image.type());
  node->image = image;
  node->version = version_of(image);
  node->bounds = bounds;
  return Handles::make(std::move(node));
}

}  // namespace detail::expr

Expr::Expr(const AnyImage& image) : Expr(bounded(image, bounds_of(image.type()))) {}

Expr Expr::of_number(double number) { return plain_number(number); }

Expr Expr::of_number(std::int64_t number) { return plain_number(number); }

Expr Expr::of_number(std::uint64_t number) { return plain_number(number); }

PixelType Expr::type() const { return node_->type; }

}  // namespace clvox
