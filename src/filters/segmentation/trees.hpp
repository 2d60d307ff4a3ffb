#pragma once

// Pointer jumping in a forest whose roots have numbers: see kernels/filters/segmentation/flood_trees.cl.

#include <array>

#include "engines/labels/label_launcher.hpp"

namespace clvox::detail {

/// DONE in the kernels. There must be fewer nodes.
inline constexpr cl_uint done_bit = 0x80000000;

class Trees {
 public:
  explicit Trees(LabelLauncher& launcher);

  void fill(const Buffer& buffer, std::int64_t count, cl_uint value) const;

  /// Two counters for kernels to add to. They are never reset, and may wrap around.
  const Buffer& counters() const { return counters_; }
  /// What they were when they were last read.
  std::array<cl_uint, 2>& counted() { return counted_; }
  /// How much each has grown since.
  std::array<cl_uint, 2> read_counters();

  /// Gives each node its root's number, perhaps in another buffer. It returns how much the first counter has grown.
  cl_uint number(Buffer& parents, std::int64_t count);

 private:
  Kernel kernel(std::string_view name) const { return launcher_.kernel("filters/segmentation/flood_trees.cl", name); }

  LabelLauncher& launcher_;
  Buffer counters_;
  std::array<cl_uint, 2> counted_{};
};

}  // namespace clvox::detail
