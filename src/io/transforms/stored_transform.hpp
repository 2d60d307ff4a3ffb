#pragma once

// All of ITK's transform formats hold the same: a list of class names, each with two lists of numbers.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clvox/filters/transform.hpp"

namespace clvox::detail {

struct StoredTransform {
  std::string name{};  ///< Such as "AffineTransform_double_3_3".
  std::vector<double> parameters{};
  std::vector<double> fixed{};
};

enum class TransformFormat { text, matlab, hdf5 };

/// Nothing for another name, such as an image's.
std::optional<TransformFormat> transform_format(const std::filesystem::path& path);

/// @throws IoError unless write_transform() could write such a transform there.
void check_transform_writable(const std::filesystem::path& path, bool is_linear, bool force);

// All of the rest throw FileFault.

void require_built_in(TransformFormat format);

/// Appends it, unless the list is at its limit.
StoredTransform& add_transform(std::vector<StoredTransform>& all, StoredTransform next);

std::vector<StoredTransform> read_text_transforms(const std::filesystem::path& path);
std::vector<StoredTransform> read_matlab_transforms(const std::filesystem::path& path);
/// These three are only in a build with HDF5.
std::vector<StoredTransform> read_hdf5_transforms(const std::filesystem::path& path);
void write_hdf5_transforms(const std::vector<StoredTransform>& all, const std::filesystem::path& path);
bool holds_hdf5_transforms(const std::filesystem::path& path);

/// Whether it only says that those after it belong together. It has no numbers.
inline bool is_composite(const StoredTransform& stored) { return stored.name.starts_with("CompositeTransform_"); }

/// What the numbers mean for their class. It may throw InvalidArgument too.
Transform transform_of(const Context& context, const StoredTransform& stored);

}  // namespace clvox::detail
