#include "clvox/io/transform_file.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "clvox/error.hpp"
#include "clvox/io/image_file.hpp"
#include "io/file_header.hpp"
#include "io/formats.hpp"
#include "io/transforms/stored_transform.hpp"

namespace clvox {

using namespace detail;
namespace fs = std::filesystem;

namespace {

/// The transforms of a text so far, and what the last one still lacks.
struct TextReader {
  std::vector<StoredTransform> all;
  bool lacks_parameters{};
  bool lacks_fixed{};

  void require_complete() const {
    if (!lacks_parameters && !lacks_fixed) return;
    throw FileFault("its {} has no {} line; is the file cut off?", all.back().name.substr(0, 80),
                    lacks_parameters ? "Parameters" : "FixedParameters");
  }

  void take(std::string_view line, int number) {
    const auto colon = line.find(':');
    const std::string key = colon == std::string_view::npos ? "" : lower_case(trim(line.substr(0, colon)));
    const std::string_view value = trim(line.substr(colon + 1));
    if (key == "transform") {
      require_complete();
      lacks_parameters = lacks_fixed = !is_composite(add_transform(all, {std::string(value)}));
    } else if (key == "parameters" && std::exchange(lacks_parameters, false)) {
      all.back().parameters = numbers_in(fmt::format("line {}", number), value);
    } else if (key == "fixedparameters" && std::exchange(lacks_fixed, false)) {
      all.back().fixed = numbers_in(fmt::format("line {}", number), value);
    } else {
      throw FileFault(
          "line {} is out of place; ITK's format has the lines \"Transform:\", \"Parameters:\" and "
          "\"FixedParameters:\", once for each transform",
          number);
    }
  }
};

template <class T>
T number_at(const char* bytes, std::endian order) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

// A matrix of MATLAB's level 4: its type, rows, columns, whether it is complex, the length of its name, the name, and
// the numbers. The type's decimal digits give the byte order and the precision.
StoredTransform take_matrix(std::string_view& rest) {
  const auto take = [&](std::uint64_t bytes) {
    if (bytes > rest.size()) throw FileFault("it is cut off: {} bytes are missing", bytes - rest.size());
    return std::exchange(rest, rest.substr(bytes)).data();
  };
  const char* header = take(20);
  const std::endian order = header[2] == 0 && header[3] == 0 ? std::endian::little : std::endian::big;
  const auto field = [&](int i) { return std::uint64_t{number_at<std::uint32_t>(header + 4 * i, order)}; };
  const std::uint64_t precision = field(0) - (order == std::endian::big ? 1000 : 0);
  if ((precision != 0 && precision != 10) || std::min(field(1), field(2)) > 1 || field(3) != 0 || field(4) == 0) {
    throw FileFault("it is not in the MATLAB format of ITK and ANTs; FSL's and SPM's matrices must be converted first");
  }
  StoredTransform matrix{std::string(take(field(4)), field(4) - 1)};
  const std::uint64_t count = field(1) * field(2);
  const char* numbers = take(count * (precision == 0 ? 8 : 4));
  for (std::uint64_t i = 0; i < count; ++i) {
    matrix.parameters.push_back(precision == 0 ? number_at<double>(numbers + 8 * i, order)
                                               : number_at<float>(numbers + 4 * i, order));
  }
  return matrix;
}

Transform combined(const Context& context, const std::vector<StoredTransform>& all) {
  const std::size_t first = !all.empty() && is_composite(all[0]) ? 1 : 0;
  if (all.size() == first) throw FileFault("it holds no transform");
  if (first == 0 && all.size() > 1) {
    throw FileFault("it holds {} transforms, and no CompositeTransform before them to join them", all.size());
  }
  // The last transform of a composite is applied first.
  Transform joined;
  for (std::size_t i = first; i < all.size(); ++i) joined = transform_of(context, all[i]).then(joined);
  return joined;
}

// Converts a field of doubles to floats. Doubles would add nothing to a displacement, and not every device has them.
AnyImage without_doubles(const AnyImage& field) {
  if (field.type() != PixelType::float64) return field;
  Image<float> narrow(field.context(), field.grid(), field.components());
  const auto wide = field.read<double>();
  std::copy(wide.begin(), wide.end(), narrow.overwrite().begin());
  return narrow;
}

Transform read_any(const Context& context, const fs::path& path) {
  if (const std::optional<TransformFormat> format = transform_format(path)) {
    require_built_in(*format);
#ifdef CLVOX_HAVE_HDF5
    if (format == TransformFormat::hdf5) return combined(context, read_hdf5_transforms(path));
#endif
    return combined(context,
                    format == TransformFormat::text ? read_text_transforms(path) : read_matlab_transforms(path));
  }
  try {
    format_of(path);
  } catch (const FileFault& fault) {
    throw FileFault("a transform's name ends in .tfm, .txt, .mat, .h5 or .hdf5; for an image of displacements, {}",
                    fault.what());
  }
  return Transform::displacement_field(without_doubles(read_image(context, path)));
}

}  // namespace

std::optional<TransformFormat> detail::transform_format(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".tfm" || extension == ".txt") return TransformFormat::text;
  if (extension == ".mat") return TransformFormat::matlab;
  if (extension == ".h5" || extension == ".hdf5") return TransformFormat::hdf5;
  return std::nullopt;
}

void detail::require_built_in([[maybe_unused]] TransformFormat format) {
#ifndef CLVOX_HAVE_HDF5
  if (format == TransformFormat::hdf5) throw FileFault("this clvox was built without HDF5; use text (.tfm)");
#endif
}

StoredTransform& detail::add_transform(std::vector<StoredTransform>& all, StoredTransform next) {
  constexpr std::size_t most_transforms = 1024;
  if (all.size() > most_transforms) throw FileFault("it holds more than {} transforms", most_transforms);
  if (!all.empty() && is_composite(next))
    throw FileFault("it has a CompositeTransform inside another, or after a transform; flatten it");
  return all.emplace_back(std::move(next));
}

std::vector<StoredTransform> detail::read_text_transforms(const fs::path& path) {
  const std::string text = to_utf8(read_file(path), path.string());
  TextReader reader;
  bool announced = false;
  std::string_view rest = text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::string_view line = trim(rest.substr(0, end));
    rest.remove_prefix(std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size()));
    if (line.empty()) continue;
    // ITK writes a line such as "#Transform 1" before each transform. If the file ends in one, it has been cut off.
    const std::string_view unnumbered = line.substr(0, line.find_last_not_of(" 0123456789") + 1);
    announced = std::string_view("#Transform").starts_with(unnumbered);
    if (!line.starts_with('#')) reader.take(line, number);
  }
  reader.require_complete();
  if (announced) throw FileFault("it ends where a transform should begin; is the file cut off?");
  return std::move(reader.all);
}

std::vector<StoredTransform> detail::read_matlab_transforms(const fs::path& path) {
  const std::string bytes = read_file(path);
  std::vector<StoredTransform> all;
  for (std::string_view rest = bytes; !rest.empty();) {
    StoredTransform& stored = add_transform(all, take_matrix(rest));
    stored.fixed = take_matrix(rest).parameters;
  }
  return all;
}

Transform read_transform(const Context& context, const fs::path& path) {
  require_readable(path);
  const auto message = [&](const char* reason) { return fmt::format("cannot read {}: {}", path.string(), reason); };
  try {
    return read_any(context, path);
  } catch (const FileFault& fault) {
    throw IoError(message(fault.what()));
  } catch (const InvalidArgument& error) {
    throw IoError(message(error.what()));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(message("the host is out of memory"));
  }
}

}  // namespace clvox
