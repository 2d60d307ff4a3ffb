#pragma once

#include "clvox/tomo/fdk.hpp"
#include "plan/plan.hpp"
#include "tomo/projectors/backprojector.hpp"

namespace clvox::detail {

/// The scratch memory that FDK may take.
struct FdkTuning {
  std::uint64_t batch_bytes{384 << 20};       ///< For filtered views.
  std::uint64_t slab_bytes{1152 << 20};       ///< For the Fourier method, unless two slices need more.
  std::uint64_t most_slab_bytes{UINT64_MAX};  ///< If they need more than this, that method is not chosen.
};

/// The defaults, or less under a small memory budget.
CLVOX_PRIVATE_API FdkTuning fdk_tuning_for(const Context& context);

CLVOX_PRIVATE_API Plan fdk_plan(const ImageInfo& projections, const Geometry& geometry, const Grid& volume,
                                const FdkOptions& options, const FdkTuning& tuning = {});

}  // namespace clvox::detail
