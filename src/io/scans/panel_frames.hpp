#pragma once

// The frames of radiotherapy's flat panels: Elekta's HIS, and Varian's HND and XIM.

#include <optional>

#include "io/formats.hpp"

namespace clvox::detail {

/// One of Varian's frames, and what its header says of the view. Lengths are millimetres, and angles RTK's.
struct VarianFrame {
  std::optional<StoredImage> image{};  ///< The machine also writes files without one.
  std::optional<double> angle{};
  std::array<double, 2> offset{};
  double chamber{};  ///< The dose monitor's reading, or 0.
  std::optional<double> voltage{};
};

/// @throws IoError
VarianFrame read_varian_frame(const std::filesystem::path& path);

}  // namespace clvox::detail
