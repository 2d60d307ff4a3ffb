#pragma once

// Floods a relief from sources. A pixel's level is the least, over all paths to it from a source, of the path's highest
// point. That is morphological reconstruction, and the seeded watershed follows from it.
//
// No step follows a path pixel by pixel. Each pixel points to its lowest neighbour, and pointer jumping gives the
// basins. The passes between them are listed. In each round of Boruvka's method every basin then joins the one beyond
// its lowest pass, so their number at least halves.

#include "engines/labels/label_launcher.hpp"
#include "filters/segmentation/structs.h"

namespace clvox::detail {

struct Flood {
  std::string name;
  PixelType type;  ///< That in which the relief is taken.
  bool fully_connected{};
  bool seeded{};         ///< It is a watershed.
  bool inverted{};       ///< The water comes from above, as in a reconstruction by dilation.
  PixelValue height{0};  ///< Without an image of sources, they are this far from the relief.

  PixelType key_type() const { return size_of(type) == 8 ? PixelType::int64 : PixelType::int32; }
};

/// The images that the keys are made from: see make_keys in kernels/filters/segmentation/flood_images.cl.
struct FloodInputs {
  Piece relief;
  std::optional<Piece> other{};
  std::optional<Piece> distances{};
};

/// About how many kernels a flood launches.
inline constexpr int flood_kernels = 60;

/// The most device memory that a flood of the region takes.
std::uint64_t flood_scratch(const Flood& flood, const Region& region);

/// Fills the launcher's output with the levels.
void reconstruct(const Flood& flood, const FloodInputs& inputs, LabelLauncher& launcher);
/// Fills it with the label of the marker whose water comes first. It lets go of the inputs once it has the keys.
void flood_from_markers(const Flood& flood, FloodInputs inputs, const Piece& markers, LabelLauncher& launcher);

// For images that do not fit: the device makes the keys in tiles, and the host floods them from a priority queue.

/// `inputs` are the relief, and the sources if there are any.
Graph reconstruct_in_passes(const Flood& flood, const std::vector<AnyImage>& inputs, const Call& call);
/// `inputs` are the relief, the distances, and the mask if there is one.
Graph flood_from_markers_in_passes(const Flood& flood, const std::vector<AnyImage>& inputs, const AnyImage& markers,
                                   const Call& call);

}  // namespace clvox::detail
