#pragma once

// Driving ITK's ImageIO classes, which need no template per pixel type.

#include <itkImageIOBase.h>

#include <filesystem>
#include <functional>

#include "io/file_header.hpp"

namespace clvox::detail {

/// Runs calls of ITK in the "C" locale, and turns what they throw into a FileFault of one line.
void call_itk(const std::function<void()>& calls);

/// Reads the header of `path`. @throws FileFault
FileHeader read_header(itk::ImageIOBase& io, const std::filesystem::path& path);

/// Makes the next Read() or Write() cover the whole image.
void select_all(itk::ImageIOBase& io);

/// Prepares `io` to write such an image.
void describe(itk::ImageIOBase& io, const ImageInfo& info);

}  // namespace clvox::detail
