// A run's input and output: in memory if they are small, and else streamed, resumed and shared among ranks.

#include <algorithm>

#include "cli/run.hpp"
#include "cli/values.hpp"
#include "clvox/io/image_file.hpp"
#include "io/frames.hpp"
#include "io/picking.hpp"

namespace clvox::cli {

using namespace detail;
namespace fs = std::filesystem;

namespace {

// From here on, overlapping the disk with the device pays even if all would fit.
constexpr std::uint64_t always_streamed = 1 << 30;

Paths files_named_by(const fs::path& word) {
  std::error_code ignored;
  if (const fs::path file = split_dataset(word).first; fs::is_regular_file(file, ignored)) return {file};
  Paths files;
  try {
    if (!names_frames(word)) return files;
    for (const auto& [name, series] : find_series(word)) files.insert(files.end(), series.begin(), series.end());
  } catch (const IoError&) {
    // The word only looked like a name.
  }
  return files;
}

}  // namespace

void Run::spill_beside(const fs::path& output) {
  fs::path& folder = options_.context.scratch_directory;
  if (folder.empty()) folder = fs::absolute(output.has_filename() ? output : output.parent_path()).parent_path();
}

bool Run::is_large(std::uint64_t bytes) {
  const MemoryStats memory = context().buffers().stats();
  return shares_work() || bytes > std::min({memory.budget / 4, memory.host_budget / 4,
                                            context().device().largest_buffer, always_streamed});
}

StoredImage Run::find_input(const fs::path& path, bool or_first) {
  const ImageReadOptions& given = options_.input;
  ImageReadOptions rest = untaken_;
  rest.notify = listener();
  return held_to(rest, open_volume(path, {given.channel, given.time, given.series, or_first}), path);
}

StoredImage Run::find_further(const fs::path& path) {
  const ImageReadOptions& given = options_.input;
  StoredImage stored = open_volume(path, {given.channel, given.time, given.series});
  if (stored.contents.channels > 1) untaken_.channel.reset();
  if (stored.contents.times > 1) untaken_.time.reset();
  if (stored.contents.series.size() > 1) untaken_.series.clear();
  ImageReadOptions rest{.notify = listener()};
  if (const int axes = stored.info.grid.axes(); given.spacing && stored.contents.spaced_axes < axes) {
    std::vector<double> spacing = given.spacing->values();
    spacing.resize(axes, spacing.back());  // A kernel may have fewer axes than the image.
    rest.spacing = spacing;
  }
  return held_to(rest, std::move(stored), path);
}

AnyImage Run::load(const StoredImage& stored, const fs::path& path) {
  depends_on(stored.files);
  return (is_large(stored.info.bytes()) ? open_stored : read_stored)(context(), stored, path);
}

AnyImage Run::loaded_if_small(const AnyImage& image) {
  if (!is_large(image.info().bytes())) image.buffer().upload();
  return image;
}

void Run::depends_on(const Paths& files) {
  for (const fs::path& file : files) {
    depends_on(fmt::format("{}: {} bytes, changed at {}", file.string(), fs::file_size(file),
                           fs::last_write_time(file).time_since_epoch().count()));
  }
}

std::string Run::job_for(const fs::path& output) {
  std::string words;
  for (const std::string& word : options_.words) {
    if (word == "--resume" || word == "--quiet" || word == "--json") continue;
    words += word + '\n';
    const fs::path name = word.starts_with("--") ? word.substr(word.find('=') + 1) : word;
    if (name != output) depends_on(files_named_by(name));
  }
  return words + job_;
}

void Run::save(const AnyImage& image, const fs::path& path, const std::string& comment) {
  write_image(image, path, {.comment = comment, .notify = listener()});
  wrote(path);
}

void Run::write(const fs::path& path, const ImageInfo& info, const Operation& operation, const std::string& comment) {
  if (!is_large(info.bytes()) && !options_.resume) return save(compute(operation), path, comment);

  std::optional<ImageWriter> writer;
  if (leads())
    writer.emplace(context(), info, path, ImageWriterOptions{comment, job_for(path), options_.resume, listener()});
  if (writer && options_.resume) {
    notify({Notice::Level::info, fmt::format("resuming with {} finished tiles", writer->resumed_tiles())});
  }
  std::shared_ptr<SharedSink> shared;
  const AnyImage out = writer ? writer->image() : AnyImage(context(), info);
  if (shares_work()) {
    replace_sink(out.buffer(), [&](const std::shared_ptr<Store>& file) {
      if (leads() && !file)
        throw UsageError(fmt::format("{} cannot be written in tiles by several ranks; use .mha", path.string()));
      return shared = share_sink(*ranks_, file);
    });
  }
  compute([&](Call call) {
    call.out = out;
    return operation(call);
  });
  if (shared) shared->close();
  if (writer) writer->commit();
  wrote(path);
}

}  // namespace clvox::cli
