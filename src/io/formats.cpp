#include "io/formats.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "runtime/text.hpp"

namespace clvox::detail {
namespace {

#ifdef CLVOX_HAVE_ITK
Format tiff_format() { return {open_tiff, check_tiff, write_tiff}; }
#define CLVOX_WITH_ITK_ONLY(format) format
#else
#define CLVOX_WITH_ITK_ONLY(format) nullptr
#endif

struct Row {
  std::string_view extension;
  std::string_view name;
  Format (*format)();
};

constexpr std::array<Row, 9> rows{{
    {".mha", "MetaImage", metaimage_format},
    {".mhd", "MetaImage", metaimage_format},
    {".nrrd", "NRRD", CLVOX_WITH_ITK_ONLY(nrrd_format)},
    {".nhdr", "NRRD", CLVOX_WITH_ITK_ONLY(nrrd_format)},
    {".nii", "NIfTI", CLVOX_WITH_ITK_ONLY(nifti_format)},
    {".nii.gz", "NIfTI", CLVOX_WITH_ITK_ONLY(nifti_format)},
    {".tif", "TIFF", CLVOX_WITH_ITK_ONLY(tiff_format)},
    {".tiff", "TIFF", CLVOX_WITH_ITK_ONLY(tiff_format)},
    {".png", "PNG", CLVOX_WITH_ITK_ONLY(png_format)},
}};

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

Format format_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  std::vector<std::string_view> known;
  for (const Row& row : rows) {
    if (row.format != nullptr) known.push_back(row.extension);
    if (row.extension != extension) continue;
    if (row.format != nullptr) return row.format();
    throw FileFault("{} needs ITK, and this clvox was built without it; use MetaImage (.mha)", row.name);
  }
  throw FileFault("the name must end in one of {}", fmt::format("{}", fmt::join(known, ", ")));
}

}  // namespace clvox::detail
