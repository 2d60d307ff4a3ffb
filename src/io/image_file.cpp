#include "clvox/io/image_file.hpp"

#include "clvox/error.hpp"
#include "io/formats.hpp"
#include "io/output_file.hpp"
#include "runtime/files.hpp"

namespace clvox {

using namespace detail;
namespace fs = std::filesystem;

namespace {

template <class Work>
auto naming_file(std::string_view verb, const fs::path& path, const Work& work) {
  const auto message = [&](const char* reason) { return fmt::format("cannot {} {}: {}", verb, path.string(), reason); };
  try {
    return work();
  } catch (const FileFault& fault) {
    throw IoError(message(fault.what()));
  } catch (const fs::filesystem_error& error) {
    throw IoError(message(error.code().message().c_str()));
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(message(error.what()));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(message("the host is out of memory"));
  }
}

StoredImage open_image(const fs::path& path) {
  require_readable(path);
  const Format format = format_of(path);
  if (fs::file_size(path) == 0) throw FileFault("it is empty");
  return format.open(path);
}

// No format stores a start index, so the origin moves to the first pixel.
ImageInfo starting_at_zero(const ImageInfo& info) {
  const Grid& grid = info.grid;
  const auto start = [&](int axis) { return static_cast<double>(grid.start(axis)); };
  const auto first = grid.point({start(0), start(1), start(2)});
  GridOptions options = grid.options();
  options.origin = std::vector(first.begin(), first.begin() + grid.axes());
  options.start = 0;
  return {Grid(grid.sizes(), options), info.type, info.components};
}

}  // namespace

AnyImage read_image(const Context& context, const fs::path& path) {
  return naming_file("read", path, [&] {
    const StoredImage stored = open_image(path);
    AnyImage image(context, stored.info);
    const auto pixels = image.buffer().overwrite();
    stored.read({pixels.data(), pixels.size()});
    return image;
  });
}

ImageInfo read_image_info(const fs::path& path) {
  return naming_file("read", path, [&] { return open_image(path).info; });
}

void write_image(const AnyImage& image, const fs::path& path) {
  check_writable(image.info(), path);
  naming_file("write", path, [&] {
    const auto pixels = image.buffer().read();
    format_of(path).write(starting_at_zero(image.info()), {pixels.data(), pixels.size()}, path);
  });
}

void check_writable(const ImageInfo& info, const fs::path& path) {
  naming_file("write", path, [&] {
    if (const auto check = format_of(path).check) check(starting_at_zero(info), path);
    const OutputFile trial(path);
  });
}

}  // namespace clvox
