#pragma once

// The image file formats, and what each has to provide.

#include <fmt/core.h>

#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>

#include "clvox/image/image.hpp"

namespace clvox::detail {

/// A reason why a file cannot be read or written. The public functions add the file's name, and make it an IoError.
class FileFault : public std::runtime_error {
 public:
  template <class... Values>
  explicit FileFault(fmt::format_string<Values...> reason, Values&&... values)
      : std::runtime_error(fmt::format(reason, std::forward<Values>(values)...)) {}
};

/// A file whose header has been read, and found plausible for the file's length.
struct StoredImage {
  ImageInfo info;
  /// Fills info.bytes() bytes, in the host's byte order.
  std::function<void(std::span<std::byte> pixels)> read;
};

/// The grids that `check` and `write` are given start at index 0.
struct Format {
  StoredImage (*open)(const std::filesystem::path& path){};
  /// Throws if the format cannot hold the image under that name. Unset: it holds any.
  void (*check)(const ImageInfo& info, const std::filesystem::path& path){};
  void (*write)(const ImageInfo& info, std::span<const std::byte> pixels, const std::filesystem::path& path){};
};

/// In lower case, such as ".mha" or ".nii.gz".
std::string extension_of(const std::filesystem::path& path);

/// @throws FileFault if the extension is unknown, or this build lacks the format.
Format format_of(const std::filesystem::path& path);

// Each is defined beside its format.
Format metaimage_format();
Format nrrd_format();
Format nifti_format();
Format png_format();
StoredImage open_tiff(const std::filesystem::path& path);
void check_tiff(const ImageInfo& info, const std::filesystem::path& path);
void write_tiff(const ImageInfo& info, std::span<const std::byte> pixels, const std::filesystem::path& path);

}  // namespace clvox::detail
