#pragma once

#include <filesystem>

#include "clvox/image/image.hpp"

namespace clvox {

/// Reads an image as the file has it: its pixel type, components and grid. The format follows from the name:
/// MetaImage (.mha, .mhd), and in a build with ITK also NRRD, NIfTI, TIFF and PNG.
/// While ITK has a NRRD or NIfTI file open, the process's standard error stream is silenced.
/// @throws IoError if the file is missing, cut off, damaged or of another kind; OutOfMemory.
CLVOX_API AnyImage read_image(const Context& context, const std::filesystem::path& path);

/// Reads the header alone. @throws IoError
CLVOX_API ImageInfo read_image_info(const std::filesystem::path& path);

/// Waits for the image, and writes it in the format that the name gives. The file appears only when it is complete:
/// after an error, a file of that name is as it was.
/// @throws IoError, also if the format cannot hold the image, as PNG cannot hold a volume.
CLVOX_API void write_image(const AnyImage& image, const std::filesystem::path& path);

/// Throws what write_image() would for an unknown format, an image that it cannot hold, or a folder that is missing or
/// not writable. Call it before long work.
CLVOX_API void check_writable(const ImageInfo& info, const std::filesystem::path& path);

}  // namespace clvox
