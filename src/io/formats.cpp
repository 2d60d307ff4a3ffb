#include "io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

#ifdef CLVOX_HAVE_DICOM
#define CLVOX_IF_DICOM(format) format
#else
#define CLVOX_IF_DICOM(format) nullptr
#endif

#ifdef CLVOX_HAVE_NIFTI
#define CLVOX_IF_NIFTI(format) format
#else
#define CLVOX_IF_NIFTI(format) nullptr
#endif

#ifdef CLVOX_HAVE_TIFF
#define CLVOX_IF_TIFF(format) format
#else
#define CLVOX_IF_TIFF(format) nullptr
#endif

#ifdef CLVOX_HAVE_ZARR
#define CLVOX_IF_ZARR(format) format
#else
#define CLVOX_IF_ZARR(format) nullptr
#endif

#ifdef CLVOX_HAVE_HDF5
#define CLVOX_IF_HDF5(format) format
#else
#define CLVOX_IF_HDF5(format) nullptr
#endif

#ifdef CLVOX_HAVE_PNG
#define CLVOX_IF_PNG(format) format
#else
#define CLVOX_IF_PNG(format) nullptr
#endif

struct FormatRow {
  std::string_view extension;
  std::string_view name;
  std::string_view library;
  Format (*format)();
};

constexpr std::array<FormatRow, 24> format_rows{{
    {".mha", "MetaImage", "", metaimage_format},
    {".mhd", "MetaImage", "", metaimage_format},
    {".nrrd", "NRRD", "", nrrd_format},
    {".nhdr", "NRRD", "", nrrd_format},
    {".nii", "NIfTI", "nifticlib", CLVOX_IF_NIFTI(nifti_format)},
    {".nii.gz", "NIfTI", "nifticlib", CLVOX_IF_NIFTI(nifti_format)},
    {".hdr", "NIfTI", "nifticlib", CLVOX_IF_NIFTI(nifti_format)},
    {".img", "NIfTI", "nifticlib", CLVOX_IF_NIFTI(nifti_format)},
    {".hdr.gz", "NIfTI", "nifticlib", CLVOX_IF_NIFTI(nifti_format)},
    {".img.gz", "NIfTI", "nifticlib", CLVOX_IF_NIFTI(nifti_format)},
    {".tif", "TIFF", "libtiff", CLVOX_IF_TIFF(tiff_format)},
    {".tiff", "TIFF", "libtiff", CLVOX_IF_TIFF(tiff_format)},
    {".png", "PNG", "libpng", CLVOX_IF_PNG(png_format)},
    {".h5", "HDF5", "libhdf5", CLVOX_IF_HDF5(hdf5_format)},
    {".hdf5", "HDF5", "libhdf5", CLVOX_IF_HDF5(hdf5_format)},
    {".hdf", "HDF5", "libhdf5", CLVOX_IF_HDF5(hdf5_format)},
    {".nxs", "HDF5", "libhdf5", CLVOX_IF_HDF5(hdf5_format)},
    {".nx", "HDF5", "libhdf5", CLVOX_IF_HDF5(hdf5_format)},
    {".dcm", "DICOM", "DCMTK and OpenJPEG", CLVOX_IF_DICOM(dicom_format)},
    {".ima", "DICOM", "DCMTK and OpenJPEG", CLVOX_IF_DICOM(dicom_format)},
    {".zarr", "Zarr", "Blosc and Zstandard", CLVOX_IF_ZARR(zarr_format)},
    {".his", "HIS", "", his_format},
    {".hnd", "HND", "", varian_format},
    {".xim", "XIM", "", varian_format},
}};

const FormatRow* row_for(const std::string& extension) {
  const auto* row = std::find_if(format_rows.begin(), format_rows.end(),
                                 [&](const FormatRow& r) { return r.extension == extension; });
  return row != format_rows.end() ? row : nullptr;
}

}  // namespace

std::string extension_of(const fs::path& path) {
  if (!path.has_filename() && lower_case(path.parent_path().extension().string()) == ".zarr") return ".zarr";
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

bool has_image_extension(const fs::path& path) { return row_for(extension_of(path)) != nullptr; }

bool begins_as_named(const fs::path& path) {
  const std::string start = start_of_file(path);
  const auto has = [&](std::string_view part) { return start.find(part) != std::string::npos; };
  const auto has_at = [&](std::size_t at, std::string_view part) { return start.find(part, at) == at; };
  const std::string_view format = row_for(extension_of(path))->name;
  if (format == "MetaImage") return has("NDims") || has("ObjectType");
  if (format == "NRRD") return has_at(0, "NRRD");
  if (format == "NIfTI") {
    // A header begins with its own length, 348 or 540, in either byte order.
    return has_at(0, "\x1F\x8B") || has_at(0, "\x5C\x01") || has_at(2, "\x01\x5C") || has_at(0, "\x1C\x02") ||
           has_at(2, "\x02\x1C");
  }
  if (format == "Zarr" || format == "HIS" || format == "HND" || format == "XIM") return false;
  if (format == "TIFF") return has_at(0, "II") || has_at(0, "MM");
  if (format == "PNG") return has_at(1, "PNG");
  return format == "HDF5" ? has("\x89HDF") : has_at(128, "DICM");
}

bool is_hdf5(const fs::path& path) { return has_image_extension(path) && row_for(extension_of(path))->name == "HDF5"; }

bool is_dicom(const fs::path& path) {
  std::array<char, 4> mark{};
  std::ifstream(path, std::ios::binary).seekg(128).read(mark.data(), mark.size());
  return has_image_extension(path) ? row_for(extension_of(path))->name == "DICOM"
                                   : std::string_view(mark.data(), mark.size()) == "DICM";
}

bool is_zarr(const fs::path& path) {
  constexpr std::array descriptions{"zarr.json", ".zgroup", ".zarray"};
  const auto has = [&](const char* name) {
    std::error_code ignored;
    return fs::is_regular_file(path / name, ignored);
  };
  return std::any_of(descriptions.begin(), descriptions.end(), has);
}

Format format_of(const fs::path& path) {
  if (const FormatRow* row = row_for(extension_of(path))) {
    if (row->format != nullptr) return row->format();
    throw FileFault("{} needs {}, and this clvox was built without it; use MetaImage (.mha)", row->name, row->library);
  }
  std::vector<std::string_view> known;
  for (const FormatRow& row : format_rows) {
    if (row.format != nullptr) known.push_back(row.extension);
  }
  throw FileFault("the name must end in one of {}", fmt::format("{}", fmt::join(known, ", ")));
}

std::pair<fs::path, std::string> split_dataset(const fs::path& path) {
  const std::string text = path.string();
  for (auto colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    if (is_hdf5(text.substr(0, colon))) return {text.substr(0, colon), text.substr(colon + 1)};
  }
  return {path, {}};
}

fs::path absolute_name(const fs::path& path) {
  const auto [file, dataset] = split_dataset(path);
  return fs::absolute(file) += dataset.empty() ? "" : ":" + dataset;
}

StoredImage open_file(const fs::path& path, const Pick& pick) {
  const fs::path file = split_dataset(path).first;
  const bool zarr = is_zarr(file);
  if (!zarr) require_readable(file);
  return naming_file("read", path, [&] {
    // DICOM files often have no extension, or a part of their UID for one. A Zarr's folder may have any name.
    const fs::path kind = zarr ? "any.zarr" : is_dicom(file) ? "any.dcm" : file;
    const Format format = format_of(kind);
    if (!zarr && fs::file_size(file) == 0) throw FileFault("it is empty");
    // Pixels may be read after the process has moved to another folder.
    const fs::path full = absolute_name(path);
    StoredImage stored = format.open_one != nullptr ? format.open_one(full, pick) : format.open(full);
    if (const fs::path own = fs::absolute(file); std::count(stored.files.begin(), stored.files.end(), own) == 0)
      stored.files.push_back(own);
    if (stored.contents.format.empty()) stored.contents.format = row_for(extension_of(kind))->name;
    return stored;
  });
}

}  // namespace clvox::detail
