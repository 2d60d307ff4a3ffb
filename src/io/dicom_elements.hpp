#pragma once

#include <filesystem>

namespace clvox::detail {

/// Walks through a DICOM file's elements before ITK does. ITK 5.2 reads a file that is cut off without a word, and
/// trusts every length, count and depth. @throws FileFault
void check_dicom_elements(const std::filesystem::path& path);

}  // namespace clvox::detail
