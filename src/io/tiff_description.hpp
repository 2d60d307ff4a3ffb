#pragma once

// What ImageJ, OME and clvox itself keep in a TIFF's ImageDescription.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/file_header.hpp"

namespace clvox::detail {

struct ImageJStack {
  std::int64_t slices{1};
  std::optional<double> unit{};  ///< In millimetres, or 1 if it has an unknown name. Unset: there is no calibration.
  double z_spacing{1};           ///< In that unit.
};

/// Unset unless ImageJ wrote the description.
std::optional<ImageJStack> imagej_stack(std::string_view description);

/// Throws FileFault if ImageJ or OME say that the pages mix channels or times with slices.
void refuse_hyperstack(std::string_view description, std::int64_t samples_per_pixel);

/// TIFF has no tags for an origin, a direction or the distance between pages, so they go into the description.
std::string describe_grid(const ImageInfo& info);

/// Puts the grid that describe_grid() wrote into `header`, unless another program has changed the size since.
/// Returns whether it did.
bool restore_grid(std::string_view description, FileHeader& header);

}  // namespace clvox::detail
