#pragma once

// Cuts a listing into as many kernels as it takes to keep each quick to compile and within the limit on arguments.

#include <vector>

#include "expr/listing.hpp"

namespace clvox::detail::expr {

/// One kernel. Buffers are numbered: the listing's inputs, its outputs, and then the temporaries between stages.
struct Stage {
  std::vector<Instruction> code{};  ///< Its slots count through the next three lists.
  std::vector<int> loads{};
  std::vector<int> scalars{};
  std::vector<int> stores{};
  std::vector<int> releases{};  ///< The temporaries that no later stage loads.
};

struct Stages {
  std::vector<Stage> list{};
  std::vector<PixelType> temporaries{};
  std::uint64_t scratch_per_value{};  ///< The most bytes that the temporaries take at once.
};

Stages cut_into_stages(const Listing& listing);

}  // namespace clvox::detail::expr
