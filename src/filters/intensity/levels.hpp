#pragma once

// The histogram that thresholds and the matching of histograms work on.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clvox/image/call.hpp"

namespace clvox::detail {

/// Equal bins from an image's least finite value to its greatest.
struct Levels {
  std::vector<std::int64_t> counts;
  double lower;  ///< The first bin's lower edge.
  double width;
  bool exact;  ///< Each bin is one value.

  double centre(std::size_t bin) const { return lower + (static_cast<double>(bin) + 0.5) * width; }
  /// The greatest value that the bin stands for.
  double top(std::size_t bin) const { return exact ? centre(bin) : centre(bin) + width / 2; }
};

/// Unless `bins` is given, integers that span up to 65,536 levels are counted one by one, and others in `usual` bins.
/// @throws InvalidArgument if there is no finite value within the mask.
Levels count_levels(const std::string& caller, const AnyImage& image, const std::optional<AnyImage>& mask,
                    std::optional<int> bins, int usual, const Call& call);

}  // namespace clvox::detail
