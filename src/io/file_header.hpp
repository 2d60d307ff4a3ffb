#pragma once

// From what a file says to an ImageInfo, by the same rules for every format.

#include <cstdint>
#include <string_view>
#include <vector>

#include "clvox/image/image.hpp"

namespace clvox::detail {

/// Unchecked, and of any number of axes. A list other than `size` is empty for the default, or complete.
struct FileHeader {
  std::vector<std::int64_t> size{};
  std::vector<double> spacing{};
  std::vector<double> origin{};
  std::vector<double> axes{};  ///< The direction of the first axis, then that of the second, and so on.
  PixelType type{};
  std::int64_t components{1};
};

/// Drops axes of length 1 beyond the third, and reverses the direction of those with a negative spacing.
/// @throws FileFault if that leaves no valid image.
ImageInfo info_of(const FileHeader& header);

FileHeader header_of(const ImageInfo& info);

/// The numbers in a text, between blanks. @throws FileFault naming `what` if there is anything else.
std::vector<double> numbers_in(std::string_view what, std::string_view text);

}  // namespace clvox::detail
