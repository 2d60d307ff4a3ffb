#pragma once

// Runs work tile by tile on images that stay off the device. Loading, computing and saving overlap.

#include "plan/tiling.hpp"

namespace clvox::detail {

/// Returns when the outputs are complete. The first of `devices` is the images' context, and works on this thread.
void run_tiles(const Work& work, const std::vector<Piece>& outputs, const Tiling& tiling,
               const std::vector<Context>& devices, const Call& call);

}  // namespace clvox::detail
