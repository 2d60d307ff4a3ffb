#pragma once

// The graph behind an Expr, and the type rules by which it grows.

#include <array>
#include <memory>
#include <optional>

#include "clvox/expr/expr.hpp"
#include "expr/operations.hpp"

namespace clvox::detail::expr {

/// One number of any pixel type.
struct Scalar {
  PixelType type{};
  alignas(8) std::array<std::byte, 8> bytes{};
};

using NodePtr = std::shared_ptr<const Node>;

/// Its operands already have the types that its operation computes in.
struct Node {
  Node(Op what, PixelType result, std::array<NodePtr, 3> from = {});
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  Op op;
  PixelType type;
  std::array<NodePtr, 3> operands;
  std::int64_t depth{};  ///< The longest way to a leaf.

  std::optional<AnyImage> image;  ///< Of a load,
  std::uint64_t version{};        ///< with its buffer's count of writes.

  Scalar scalar;
  bool plain{};  ///< A number as the user wrote it: `scalar` holds it in full, and it has yet to be given a type.
};

struct Handles {
  static const NodePtr& node(const Expr& expr) { return expr.node_; }
  static Expr make(NodePtr node) { return Expr(std::move(node)); }
};

/// How often the image has been written.
std::uint64_t version_of(const AnyImage& image);

Expr convert(const Expr& x, PixelType type);

/// Converts the operands as the operation's rule says. Those beyond its arity are null.
Expr apply_rule(Op op, std::array<NodePtr, 3> operands);

template <class... Exprs>
Expr apply(Op op, const Exprs&... operands) {
  return apply_rule(op, {Handles::node(operands)...});
}

}  // namespace clvox::detail::expr
