// A run's input and output: in memory if they are small, and else streamed, resumed and shared among ranks.

#include <utility>

#include "cli/run.hpp"
#include "cli/values.hpp"
#include "clvox/io/image_file.hpp"
#include "clvox/tomo/geometry_file.hpp"
#include "io/frames.hpp"
#include "io/output/output_file.hpp"
#include "io/output/volume_writer.hpp"
#include "io/picking.hpp"
#include "io/volume_reader.hpp"
#include "tomo/geometry/rtk_xml.hpp"

namespace clvox::cli {

using namespace detail;
namespace fs = std::filesystem;

void Run::spill_beside(const fs::path& output) {
  fs::path& folder = options_.context.scratch_directory;
  if (!folder.empty()) return;
  const fs::path real = naming_file("write", output, [&] { return real_path(output); });
  folder = fs::is_directory(real) ? real : real.parent_path();
}

bool Run::is_large(std::uint64_t bytes) { return shares_work() || is_streamed(context(), bytes); }

VolumeReader& Run::main_input(const fs::path& path) {
  if (const auto found = main_inputs_.find(path); found != main_inputs_.end()) return *found->second;
  ImageReadOptions rest = untaken_;
  rest.notify = listener();
  const StoredImage first = open_volume(path, first_volume(options_.input));
  const auto reader = std::make_shared<VolumeReader>(path, first, options_.input, rest);
  ledger_.reads(path, first, reader->info().volumes());
  series_.include(path, reader->info());
  return *(main_inputs_[path] = reader);
}

VolumeReader& Run::further(const fs::path& path) {
  if (const auto found = further_inputs_.find(path); found != further_inputs_.end()) return *found->second;
  const ImageReadOptions& given = options_.input;
  Pick pick = first_volume(given);
  pick.axes.clear();
  const StoredImage first = open_volume(path, pick);
  if (first.contents.channels > 1) untaken_.channel.reset();
  if (first.contents.times > 1) untaken_.time.reset();
  if (first.contents.series.size() > 1) untaken_.series.clear();
  ImageReadOptions rest{.notify = listener()};
  if (const int axes = first.info.grid.axes(); given.spacing && first.contents.spaced_axes < axes) {
    std::vector<double> spacing = given.spacing->values();
    spacing.resize(axes, spacing.back());  // A kernel may have fewer axes than the image.
    rest.spacing = spacing;
  }
  ledger_.reads(path, first, 1);
  const ImageReadOptions picking{given.channel, given.time, given.series};
  return *(further_inputs_[path] = std::make_shared<VolumeReader>(path, first, picking, rest));
}

StoredImage Run::find_input(const fs::path& path) {
  VolumeReader& reader = main_input(path);
  return reader.stored(series_.number_in(reader));
}

StoredImage Run::find_first(const fs::path& path, bool any_series) {
  ImageReadOptions rest = untaken_;
  rest.notify = listener();
  Pick pick = first_volume(options_.input);
  pick.or_first = any_series;
  StoredImage stored = open_volume(path, pick);
  ledger_.reads(path, stored, 1);
  const bool has_others = (!pick.channel && stored.contents.channels > 1) || (!pick.time && stored.contents.times > 1);
  if (has_others && !any_series) {
    notify({Notice::Level::info, fmt::format("{}: this is channel {} at time {}; --channel and --time pick another",
                                             path.string(), pick.channel.value_or(0), pick.time.value_or(0))});
  }
  return held_to(rest, std::move(stored), path);
}

StoredImage Run::find_further(const fs::path& path) {
  VolumeReader& reader = further(path);
  return reader.stored(series_.number_in(reader));
}

const SeriesInfo& Run::info_of_further(const fs::path& path) { return further(path).info(); }

AnyImage Run::load(const StoredImage& stored, const fs::path& path, bool little_is_needed) {
  VolumeReader& reader = main_input(path);
  if (!context_) reader.start_reading();
  const bool streamed = is_large(stored.info.bytes()) || (little_is_needed && stored.in_parts);
  return reader.image(context(), series_.number_in(reader), streamed);
}

AnyImage Run::open(const fs::path& path) {
  VolumeReader& reader = further(path);
  series_.include(path, reader.info());
  return reader.image(context(), series_.number_in(reader), is_large(reader.info().volume.bytes()));
}

AnyImage Run::loaded_if_small(const AnyImage& image) {
  if (!is_large(image.info().bytes())) image.buffer().upload();
  return image;
}

void Run::check_writable(const ImageInfo& info, const fs::path& path) {
  if (series_.is_first()) ledger_.writes(series_.of(info), path, writing({}, path));
}

void Run::check_geometry_writable(const fs::path& path) {
  if (!series_.is_first()) return;
  const OutputFile trial(path);
  ledger_.writes(path);
  if (!options_.force) require_no_other_than_geometry(path);
}

SolverCheckpoint Run::checkpoint_for(const fs::path& output) {
  if (shares_work()) throw UsageError(name_ + ": it runs as one process");
  const fs::path real = real_path(output);
  return {.path = real.parent_path() / ("." + real.filename().string() + ".solver"),
          .job = name_ + '\n' + ledger_.job_for(output) + facts_,
          .resume = std::exchange(options_.resume, false),
          .seconds = 1};
}

ImageWriterOptions Run::writing(ImageWriterOptions header, const fs::path& path) {
  header.notify = listener();
  header.compress = options_.compress;
  header.keep_patient = options_.keep_patient;
  header.zarr_format = options_.zarr_format;
  // The library does not know that the file which it replaces is the input.
  header.force =
      options_.force || (ledger_.has_output(path) && (is_hdf5(path) || names_zarr(path)) && ledger_.is_in_place(path));
  return header;
}

VolumeWriter& Run::writer_for(const fs::path& path, const ImageInfo& info, const ImageWriterOptions& header,
                              bool resumable) {
  if (const auto found = writers_.find(path); found != writers_.end()) return *found->second;
  ImageWriterOptions options = writing(header, path);
  if (resumable) {
    options.job = name_ + '\n' + ledger_.job_for(path) + facts_;
    options.resume = options_.resume;
  }
  VolumeWriter& writer = *(writers_[path] = std::make_shared<VolumeWriter>(series_.of(info), path, options));
  if (options.resume) {
    listener()({Notice::Level::info, fmt::format("resuming with {} finished {}", writer.resumed(),
                                                 series_.volumes() > 1 ? "volumes" : "tiles")});
  }
  return writer;
}

void Run::finish_volume(const fs::path& path) {
  if (series_.is_last() && writers_.contains(path) && !ledger_.is_in_place(path))
    writers_.extract(path).mapped()->commit();
  wrote(path);
}

void Run::save(const AnyImage& image, const fs::path& path, const ImageWriterOptions& header) {
  if (!ledger_.has_output(path)) check_writable(image.info(), path);
  writer_for(path, image.info(), header, false).append(image);
  finish_volume(path);
}

void Run::save(const Geometry& geometry, const fs::path& path) {
  if (series_.is_first()) uninterrupted([&] { write_geometry(geometry, path, {.force = options_.force}); });
  wrote(path);
}

void Run::write(const fs::path& path, const ImageInfo& info, const Operation& operation,
                const ImageWriterOptions& header) {
  if (!ledger_.has_output(path)) check_writable(info, path);
  if (!is_large(info.bytes() * series_.volumes()) && !options_.resume) return save(compute(operation), path, header);

  VolumeWriter* const writer = leads() ? &writer_for(path, info, header, true) : nullptr;
  // Several ranks go through every volume together, and the sink declines the tiles of a finished one.
  if (writer != nullptr && !shares_work() && writer->skip_finished()) return finish_volume(path);
  if (writer != nullptr && series_.volumes() > 1 && !is_large(info.bytes())) {
    writer->append(compute(operation));
    return finish_volume(path);
  }

  std::shared_ptr<SharedSink> shared;
  const AnyImage out = writer != nullptr ? writer->tiled_image(context()) : AnyImage(context(), info);
  if (shares_work()) {
    replace_sink(out.buffer(), [&](const std::shared_ptr<Store>& file) { return shared = share_sink(*ranks_, file); });
  }
  compute([&](Call call) {
    call.out = out;
    return operation(call);
  });
  if (shared) shared->close();
  if (writer != nullptr) writer->append(out);
  finish_volume(path);
}

}  // namespace clvox::cli
