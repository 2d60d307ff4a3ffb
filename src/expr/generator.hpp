#pragma once

// Writes the OpenCL C for a stage's instructions.

#include <string>
#include <vector>

#include "expr/listing.hpp"

namespace clvox::detail::expr {

/// Where the rows of a region lie in a larger one, in values. It and Walk mirror kernels/expr/walk.cl.
struct Layout {
  std::int64_t first;
  std::int64_t row;
  std::int64_t slice;
};

/// The region to compute.
struct Walk {
  std::int64_t vectors;
  std::int64_t row_length;
  std::int64_t height;
  Layout whole;          ///< In the whole image.
  std::int64_t items{};  ///< Of the launch.
};

struct Variant {
  int lanes{};     ///< Values per vector: 4 or 8.
  bool by_rows{};  ///< Each input has a Layout. Otherwise all buffers hold the same values, as one long row.
};

inline constexpr std::string_view kernel_name = "expression";

/// The kernel takes a Walk, the inputs (each followed by its Layout, if by rows), the outputs and the scalars.
std::string kernel_source(const std::vector<Instruction>& code, const Variant& variant);

}  // namespace clvox::detail::expr
