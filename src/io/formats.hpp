#pragma once

// The image file formats, and what each has to provide.

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "clvox/error.hpp"
#include "clvox/io/image_file.hpp"
#include "plan/region.hpp"
#include "runtime/memory/stored_buffers.hpp"

namespace clvox::detail {

/// A reason why a file cannot be read or written. naming_file() adds the file's name, and makes it an IoError.
class FileFault : public std::runtime_error {
 public:
  template <class... Values>
  explicit FileFault(fmt::format_string<Values...> reason, Values&&... values)
      : std::runtime_error(one_line(fmt::format(reason, std::forward<Values>(values)...))) {}
};

template <class Action>
auto naming_file(std::string_view verb, const std::filesystem::path& path, const Action& action) {
  const auto message = [&](const char* reason) { return fmt::format("cannot {} {}: {}", verb, path.string(), reason); };
  try {
    return action();
  } catch (const FileFault& fault) {
    throw IoError(message(fault.what()));
  } catch (const std::filesystem::filesystem_error& error) {
    throw IoError(message(error.code().message().c_str()));
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(message(error.what()));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(message("the host is out of memory"));
  }
}

using Paths = std::vector<std::filesystem::path>;

/// Which of a file's volumes to open. A file ignores what it offers no choice of.
struct Pick {
  std::optional<std::int64_t> channel{};
  std::optional<std::int64_t> time{};
  std::string series{};
  bool or_first{};     ///< Or else a choice that is left open is refused.
  std::string axes{};  ///< As in ImageReadOptions.
  /// Where the channel or the time is left open, the first is opened, and StoredImage::volume will open the others.
  bool all_volumes{};
};

struct SeriesEntry {
  std::string name{};  ///< What picks it.
  std::string uid{};   ///< This does too.
  std::string description{};
  std::int64_t images{};
  bool chosen{};

  bool answers_to(std::string_view wanted) const { return wanted == name || wanted == uid; }
};

/// What a file says, beside the volume that was opened.
struct Contents {
  std::string_view format{};
  int spaced_axes{3};  ///< How many axes, from x on, have a spacing in the file.
  std::int64_t channels{1};
  std::int64_t times{1};
  std::vector<SeriesEntry> series{};
  std::vector<Notice> notices{};
  Paths set{};        ///< If the image is spread over several files that describe it together: all of those.
  bool takes_axes{};  ///< The format has heeded Pick::axes.
};

/// Fills `pixels` with those from that byte of the image on, in the host's byte order.
using PixelReader = std::function<void(std::uint64_t offset, std::span<std::byte> pixels)>;

/// A file whose header has been read, and found plausible for the file's length.
struct StoredImage {
  ImageInfo info;
  PixelReader read;
  /// Whether `read` takes any whole values, on several threads at once. If not, it takes only the whole image.
  bool in_parts{};
  bool has_origin{true};  ///< Or else the format keeps none.
  Paths files{};          ///< All that the image is read from.
  Contents contents{};
  /// Of a file with several channels or times: opens another of its volumes, without reading the header again. Going
  /// through all of them time by time reads the file once, and holds no more than a volume in memory.
  std::function<StoredImage(std::int64_t channel, std::int64_t time)> volume{};
};

/// Of an image whose rows can be decoded apart. `read_rows` fills whole rows of one slice.
StoredImage stored_by_rows(
    const ImageInfo& info,
    std::function<void(std::int64_t slice, std::int64_t row, std::span<std::byte> rows)> read_rows);

/// What an output may take the place of.
enum class Replacing {
  earlier_output,
  own_input,  ///< Also the image that it is made from, which has its name.
  anything,
};

/// A file that is about to be written.
struct WriteRequest {
  ImageInfo info;  ///< Its grid starts at index 0.
  std::filesystem::path path;
  std::string comment{};  ///< With no control characters.
  std::function<void(const Notice&)> notify{};
  Paths slices{};  ///< The file of each slice, if `path` is a folder that is being written.
  Replacing replacing{};
  std::array<double, 2> rescale{1, 0};  ///< These two are as in ImageWriterOptions.
  std::string patient_position{};
  bool compress{};  ///< These two are as in ImageWriterOptions too.
  bool keep_patient{};
  /// Of a series, whose volumes are each as `info` says. They come time by time, with all the channels of each.
  std::int64_t channels{1};
  std::int64_t times{1};
  int zarr_format{3};  ///< As in ImageWriterOptions.

  std::int64_t volumes() const { return channels * times; }
};

/// Where in a file its pixels begin, in clvox's own order: one offset for all its volumes, or one per slice of each.
using PixelOffsets = std::vector<std::uint64_t>;

/// Writes a file that can only be written from its start to its end, such as a compressed one.
class SliceWriter {
 public:
  virtual ~SliceWriter() = default;

  /// Takes the next whole slices, which are all of one volume. A 2D image is one slice.
  virtual void append(std::span<const std::byte> slices) = 0;
  /// Completes the file, after the last slice of the last volume.
  virtual void finish() = 0;
};

/// Writes a file in chunks, which come in any order and from several threads. Volume v begins at byte v * info.bytes().
class ChunkWriter : public Store {
 public:
  /// Puts what has been written on the disk, where a later run finds it.
  virtual void sync() = 0;
  /// Completes the file, after the last chunk.
  virtual void finish() = 0;
};

struct Format {
  StoredImage (*open)(const std::filesystem::path& path){};
  /// Throws if the format cannot hold the image under that name. Unset: it holds any.
  void (*check)(const WriteRequest& request){};
  /// Writes all but the pixels into a new file. With no offsets, it has written nothing, and `begin` must.
  PixelOffsets (*lay_out)(const WriteRequest& request){};
  /// In place of `open`, for a format whose files may hold several volumes.
  StoredImage (*open_one)(const std::filesystem::path& path, const Pick& pick){};
  /// For a format whose files may hold more than an image: says what else the file of that name holds, or "".
  std::string (*surplus)(const WriteRequest& request){};
  /// Creates the file, where `lay_out` is unset or gives no offsets.
  std::unique_ptr<SliceWriter> (*begin)(const WriteRequest& request){};
  /// In place of `lay_out` and `begin`. It takes up what a broken-off run has left under the request's name.
  std::shared_ptr<ChunkWriter> (*begin_chunks)(const WriteRequest& request){};
};

/// In lower case, such as ".mha" or ".nii.gz".
std::string extension_of(const std::filesystem::path& path);

/// Whether the name is that of an image, in any build.
bool has_image_extension(const std::filesystem::path& path);

/// Whether the file's first bytes are those of the format that its name gives.
bool begins_as_named(const std::filesystem::path& path);

bool is_hdf5(const std::filesystem::path& path);

/// By its name, or else by its first bytes.
bool is_dicom(const std::filesystem::path& path);

/// Whether it is the folder of a Zarr group or array, whatever its name.
bool is_zarr(const std::filesystem::path& path);

/// "scan.h5:/exchange/data" is a file and a dataset in it. Any other name is a file and "".
std::pair<std::filesystem::path, std::string> split_dataset(const std::filesystem::path& path);

/// The absolute path of a file, followed by its dataset as that was given. Windows would turn the dataset's slashes.
std::filesystem::path absolute_name(const std::filesystem::path& path);

/// @throws FileFault if the extension is unknown, or this build lacks the format.
Format format_of(const std::filesystem::path& path);

/// Opens one file, or a dataset in one. @throws IoError
StoredImage open_file(const std::filesystem::path& path, const Pick& pick = {});

/// An image of a context that has the pixels in memory, or that reads them when it needs them. @throws IoError
AnyImage read_stored(const Context& context, const StoredImage& stored, const std::filesystem::path& path);
AnyImage open_stored(const Context& context, const StoredImage& stored, const std::filesystem::path& path);

// Each is defined beside its format.
Format metaimage_format();
Format nrrd_format();
Format nifti_format();
Format png_format();
Format dicom_format();
Format hdf5_format();
Format tiff_format();
Format zarr_format();
Format his_format();
Format varian_format();

}  // namespace clvox::detail
