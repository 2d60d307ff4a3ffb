// Writing ITK's transform files.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/io/transform_file.hpp"
#include "geometry/transform.hpp"
#include "io/output/output_check.hpp"
#include "io/output/output_file.hpp"
#include "io/transforms/stored_transform.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::string_view text_heading = "#Insight Transform File V1.0";

std::string class_name(std::string_view kind, int axes) { return fmt::format("{}_double_{}_{}", kind, axes, axes); }

StoredTransform stored_affine(const AffineMap& map, int axes) {
  StoredTransform stored{class_name("AffineTransform", axes), {}, std::vector<double>(static_cast<std::size_t>(axes))};
  for (int row = 0; row < axes; ++row)
    stored.parameters.insert(stored.parameters.end(), map.matrix.at(row).begin(), map.matrix.at(row).begin() + axes);
  stored.parameters.insert(stored.parameters.end(), map.offset.begin(), map.offset.begin() + axes);
  return stored;
}

StoredTransform stored_vectors(const Deformation& link) {
  const Grid& grid = link.vectors.grid();
  const int axes = grid.axes();
  StoredTransform stored{class_name(link.is_bspline ? "BSplineTransform" : "DisplacementFieldTransform", axes)};
  const Vector origin = grid.point(
      {static_cast<double>(grid.start(0)), static_cast<double>(grid.start(1)), static_cast<double>(grid.start(2))});
  for (int axis = 0; axis < axes; ++axis) stored.fixed.push_back(static_cast<double>(grid.size(axis)));
  for (int axis = 0; axis < axes; ++axis) stored.fixed.push_back(origin.at(axis));
  for (int axis = 0; axis < axes; ++axis) stored.fixed.push_back(grid.spacing(axis));
  for (int i = 0; i < axes * axes; ++i) stored.fixed.push_back(grid.direction(i / axes, i % axes));

  const auto take = [&](const auto& values) {
    if (!link.is_bspline) return stored.parameters.assign(values.begin(), values.end());
    // A B-spline keeps each component apart.
    const auto step = static_cast<std::size_t>(axes);
    for (std::size_t component = 0; component < step; ++component) {
      for (std::size_t i = component; i < values.size(); i += step) stored.parameters.push_back(values[i]);
    }
  };
  if (link.vectors.type() == PixelType::float32) {
    take(link.vectors.read<float>());
  } else {
    take(evaluate_on_host(cast<double>(link.vectors)).read<double>());
  }
  return stored;
}

/// In ITK's order, in which the last is applied first.
std::vector<StoredTransform> stored_list(const Transform& transform) {
  const TransformChain chain = TransformChain::of(transform);
  const int axes = chain.axes == 0 ? 3 : chain.axes;
  std::vector<StoredTransform> all;
  for (const Deformation& link : chain.deformations) {
    if (link.before.moves()) all.push_back(stored_affine(link.before, axes));
    all.push_back(stored_vectors(link));
  }
  if (all.empty() || chain.last.moves()) all.push_back(stored_affine(chain.last, axes));
  if (all.size() > 1) all.push_back({class_name("CompositeTransform", axes)});
  std::ranges::reverse(all);
  return all;
}

std::string as_text(const std::vector<StoredTransform>& all) {
  std::string text = fmt::format("{}\n", text_heading);
  for (std::size_t i = 0; i < all.size(); ++i) {
    text += fmt::format("#Transform {}\nTransform: {}\n", i, all[i].name);
    if (is_composite(all[i])) continue;
    fmt::format_to(std::back_inserter(text), "Parameters: {}\nFixedParameters: {}\n", fmt::join(all[i].parameters, " "),
                   fmt::join(all[i].fixed, " "));
  }
  return text;
}

/// A column of doubles in MATLAB's level 4.
std::string matlab_column(const std::string& name, const std::vector<double>& values) {
  const std::array<std::uint32_t, 5> header{std::endian::native == std::endian::big ? 1000U : 0U,
                                            static_cast<std::uint32_t>(values.size()), 1, 0,
                                            static_cast<std::uint32_t>(name.size() + 1)};
  return std::string(reinterpret_cast<const char*>(header.data()), sizeof header) + name + '\0' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

bool holds_transform(const std::filesystem::path& path, TransformFormat format) {
#ifdef CLVOX_HAVE_HDF5
  if (format == TransformFormat::hdf5) return holds_hdf5_transforms(path);
#endif
  const std::string start = start_of_file(path);
  if (format == TransformFormat::matlab)
    return start.find("Transform_", 20) < 80 || start.find("TransformBase_", 20) < 80;
  return start.find(text_heading) < 4;
}

}  // namespace

void detail::check_transform_writable(const std::filesystem::path& path, bool is_linear, bool force) {
  naming_file("write", path, [&] {
    const std::optional<TransformFormat> format = transform_format(path);
    if (!format) throw FileFault("a transform's name ends in .tfm, .txt, .mat, .h5 or .hdf5");
    require_built_in(*format);
    if (format == TransformFormat::matlab && !is_linear)
      throw FileFault("a .mat file holds only a linear transform; use .h5, or an image for the displacement field");
    const OutputFile trial(path);
    if (force || !std::filesystem::is_regular_file(path) || is_stub(path, extension_of(path))) return;
    if (!holds_transform(path, *format)) refuse_to_replace("it exists, and is no transform");
  });
}

void write_transform(const Transform& transform, const std::filesystem::path& path,
                     const TransformWriteOptions& options) {
  check_transform_writable(path, TransformChain::of(transform).deformations.empty(), options.force);
  naming_file("write", path, [&] {
    const std::vector<StoredTransform> all = stored_list(transform);
    const std::optional<TransformFormat> format = transform_format(path);
    OutputFile file(path);
    if (format == TransformFormat::text) file.fill(as_text(all), {});
    if (format == TransformFormat::matlab)
      file.fill(matlab_column(all[0].name, all[0].parameters) + matlab_column("fixed", all[0].fixed), {});
#ifdef CLVOX_HAVE_HDF5
    if (format == TransformFormat::hdf5) write_hdf5_transforms(all, file.path());
#endif
    file.commit();
  });
}

}  // namespace clvox
