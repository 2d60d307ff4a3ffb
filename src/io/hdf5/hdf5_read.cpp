// Reading HDF5 images: ITK's layout, and any dataset of numbers.

#include <fmt/format.h>

#include <algorithm>

#include "io/file_header.hpp"
#include "io/hdf5/hdf5_attributes.hpp"
#include "io/hdf5/hdf5_dataset.hpp"
#include "io/hdf5/hdf5_image.hpp"
#include "io/metadata/assumed_spacing.hpp"
#include "io/metadata/metadata_json.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

StoredImage volume_of(const Hdf5Dataset& dataset, const ArrayAxes& axes, const ImageInfo& info,
                      const Contents& contents, bool has_origin, const Pick& pick) {
  return picked_volume(axes, pick, [=, open = dataset.volumes(axes, info)](std::int64_t channel, std::int64_t time) {
    StoredImage stored = open(channel, time);
    stored.contents = contents;
    stored.has_origin = has_origin;
    return stored;
  });
}

FileHeader header_for(const Hdf5Dataset& dataset, const ArrayAxes& axes) {
  return {.size = axes.volume_size(), .type = dataset.values().type, .components = axes.length('S')};
}

/// ITK lists the axes with the fastest first, and leaves out that of the components.
StoredImage open_itk_layout(const Hdf5File& file, const Pick& pick) {
  const std::string name = in_itk_group("VoxelData");
  const Hdf5Dataset dataset(file, name);
  const std::vector<double> spacing = file.numbers(in_itk_group("Spacing"));
  const std::vector<double> origin = file.numbers(in_itk_group("Origin"));
  const std::vector<double> directions = file.numbers(in_itk_group("Directions"));
  const std::size_t rank = dataset.shape().size();
  const std::size_t count = spacing.size();
  if ((rank != count && rank != count + 1) || origin.size() != count || directions.size() != count * count)
    throw FileFault("its Spacing, Origin and Directions do not fit its VoxelData");
  std::string letters = stated_axes(file, name);
  if (letters.size() != rank) {  // A fourth axis is the time, by custom.
    letters = count == 4 ? "TZYX" : std::string(count, '?');
    letters.resize(rank, 'S');
  }
  const ArrayAxes axes = array_axes(dataset.shape(), letters, pick.axes);

  FileHeader header = header_for(dataset, axes);
  std::vector<std::size_t> places;
  for (std::size_t axis = 0; axis < header.size.size(); ++axis) {
    const std::size_t at = axes.letters.find("XYZ"[axis]);
    if (at >= count) throw FileFault("its {} axis is none of those that ITK gave it", "xyz"[axis]);
    places.push_back(count - 1 - at);
  }
  for (const std::size_t axis : places) {
    header.spacing.push_back(spacing[axis]);
    header.origin.push_back(origin[axis]);
    for (const std::size_t row : places) header.axes.push_back(directions[axis * count + row]);
  }
  Metadata metadata;
  if (const std::string own = in_itk_group(hdf5_metadata_name); file.has(own))
    restore_metadata(file.text(own), metadata);
  const Contents contents{.spaced_axes = metadata.unit == LengthUnit::none ? 0 : 3};
  return volume_of(dataset, axes, with_metadata(info_of(header), metadata), contents, true, pick);
}

StoredImage open_dataset(const Hdf5File& file, const std::string& name, const Pick& pick = {}) {
  const Hdf5Dataset dataset(file, name);
  const ArrayAxes axes = array_axes(dataset.shape(), stated_axes(file, name), pick.axes);
  FileHeader header = header_for(dataset, axes);
  Metadata metadata{.content = dataset.values().is_boolean ? Content::mask : Content::quantity};
  header.spacing = stated_spacing(file, name, axes, metadata);
  Contents contents{.spaced_axes = static_cast<int>(header.spacing.size())};
  if (header.spacing.size() == 2 && header.size.size() == 3) {
    header.spacing.push_back(header.spacing[0]);
    assume_z_spacing(header.spacing[0], metadata, contents.notices);
  }
  if (const auto names = file.texts(name, "channel_names"); std::ssize(names) == axes.length('C') * axes.length('S'))
    metadata.channel_names = names;
  return volume_of(dataset, axes, with_metadata(info_of(header), metadata), contents, false, pick);
}

}  // namespace

StoredImage open_hdf5(const fs::path& path, const Pick& pick) {
  const auto [name, dataset] = split_dataset(path);
  const Hdf5File file(name);
  if (dataset == in_itk_group("VoxelData")) return open_itk_layout(file, pick);
  if (!dataset.empty()) return open_dataset(file, dataset, pick);
  if (file.has(in_itk_group("VoxelData"))) return open_itk_layout(file, pick);
  if (file.has("/exchange/data")) return open_dataset(file, "/exchange/data", pick);
  std::vector<std::string> images = file.image_names();
  if (images.size() == 1) return open_dataset(file, images[0], pick);
  if (images.empty()) throw FileFault("it has no dataset of two axes or more");
  images.resize(std::min<std::size_t>(images.size(), 5));
  throw FileFault("it has several images ({}); name one, as in {}:{}", fmt::format("{}", fmt::join(images, ", ")),
                  name.filename().string(), images[0]);
}

}  // namespace clvox::detail
