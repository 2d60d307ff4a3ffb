#pragma once

// One run of a command: its device, its files, and what it tells the user.

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/progress_bar.hpp"
#include "cli/ranks.hpp"
#include "cli/run_ledger.hpp"
#include "cli/run_notices.hpp"
#include "cli/run_series.hpp"
#include "clvox/tomo/geometry.hpp"
#include "clvox/tomo/solvers.hpp"

namespace clvox::cli {

using Json = nlohmann::ordered_json;

/// What every command takes.
struct RunOptions {
  ContextOptions context{};
  bool quiet{};
  bool resume{};
  bool force{};
  std::vector<Argument> arguments{};  ///< The command's own, which decide its results.
  bool json{};
  ImageReadOptions input{};
  bool compress{};
  bool keep_patient{};
  int zarr_format{3};
};

class Run {
 public:
  using Operation = std::function<AnyImage(const Call&)>;

  Run(std::string name, RunOptions options, const Ranks* ranks = nullptr);

  const RunOptions& options() const { return options_; }

  /// Does a command's work, once for each volume if its inputs are series. The functions below then read and write
  /// the volume whose turn it is.
  void perform(const std::function<void(Run&)>& work);
  /// During the first volume's work, goes through all volumes ahead of it, for something that depends on them all.
  void look_ahead(const std::function<void()>& work);
  const RunSeries& series() const { return series_; }

  /// Opens the device at the first call.
  const Context& context();
  /// Call it before the device is opened. What does not fit in memory goes beside this file, unless --scratch says
  /// otherwise.
  void spill_beside(const std::filesystem::path& output);

  /// Reads the header of the command's main image. It must take each of --channel and the like that no earlier image
  /// has.
  detail::StoredImage find_input(const std::filesystem::path& path);
  /// The same for a command that looks at one volume only: it is the first of those that the flags leave.
  /// With `any_series`, that goes for a choice of DICOM series too.
  detail::StoredImage find_first(const std::filesystem::path& path, bool any_series = false);
  /// Reads the header of a further image, which takes those flags only where it has a choice to make, or no spacing.
  detail::StoredImage find_further(const std::filesystem::path& path);
  /// Reads what find_input() has found. It opens it instead if it is large, or if `little_is_needed` of it.
  AnyImage load(const detail::StoredImage& stored, const std::filesystem::path& path, bool little_is_needed = false);
  AnyImage open_input(const std::filesystem::path& path) { return load(find_input(path), path); }
  /// Reads a further image. It may be one volume for all of a series, one for each channel or time, or a like series.
  AnyImage open(const std::filesystem::path& path);
  /// How many channels and times a further image has.
  const SeriesInfo& info_of_further(const std::filesystem::path& path);
  /// Reads an image that is open already, unless it is large.
  AnyImage loaded_if_small(const AnyImage& image);
  /// Names the files of a scan that is read, which no output may replace.
  void depends_on(const std::vector<std::filesystem::path>& files) {
    if (series_.is_first()) ledger_.reads(files);
  }
  /// Says what the output depends on, beyond the arguments and the files that are read.
  void depends_on(const std::string& fact) {
    if (series_.is_first()) facts_ += fact + '\n';
  }

  /// Throws unless the output can be written, and costs no other file, no input and no other output of the command.
  /// A command calls it once for each output, after it has opened its inputs and before any work.
  void check_writable(const ImageInfo& info, const std::filesystem::path& path);
  void check_geometry_writable(const std::filesystem::path& path);

  /// For work that is not cut into tiles: where it keeps its state, beside its output. That takes over --resume.
  /// @throws UsageError if there are several ranks.
  SolverCheckpoint checkpoint_for(const std::filesystem::path& output);

  /// Runs an operation to its end, with a Call that shows its progress and collects its notices.
  AnyImage compute(const Operation& operation);
  /// As compute(), and writes the result. A large one goes to the file tile by tile, through `Call::out`.
  /// `header` gives what goes into the file beside the pixels. The run sets the other options.
  void write(const std::filesystem::path& path, const ImageInfo& info, const Operation& operation,
             const ImageWriterOptions& header = {});
  void save(const AnyImage& image, const std::filesystem::path& path, const ImageWriterOptions& header = {});
  void save(const Geometry& geometry, const std::filesystem::path& path);
  /// Notes an output file of any other kind.
  void wrote(const std::filesystem::path& path) {
    if (series_.is_last()) outputs_.push_back(path.string());
  }

  /// With --json, a command puts its results here, and prints nothing. Otherwise it is null.
  /// For a series, this is the current volume's element of the list "volumes".
  Json* json();
  /// The same for results that are about all volumes.
  Json* json_of_all() const { return json_.get(); }
  /// With --json: prints those results, and what every command tells.
  void print_json(const std::optional<std::string>& error = {});

  void notify(const Notice& notice);
  /// After success: prints the notices, and the device and the time if anything was computed.
  void report();

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  bool is_large(std::uint64_t bytes);
  bool shares_work() const { return ranks_ != nullptr && ranks_->count() > 1; }
  bool leads() const { return ranks_ == nullptr || ranks_->leads(); }
  detail::VolumeReader& main_input(const std::filesystem::path& path);
  detail::VolumeReader& further(const std::filesystem::path& path);
  ImageWriterOptions writing(ImageWriterOptions header, const std::filesystem::path& path);
  detail::VolumeWriter& writer_for(const std::filesystem::path& path, const ImageInfo& info,
                                   const ImageWriterOptions& header, bool resumable);
  void finish_volume(const std::filesystem::path& path);
  void print_notices();
  /// For notices about a whole file.
  std::function<void(const Notice&)> listener();
  std::vector<std::string> device_names();

  std::string name_;
  RunOptions options_;
  const Ranks* ranks_;
  std::optional<Context> context_;
  RunLedger ledger_{options_.arguments, options_.force};
  std::string facts_;
  RunSeries series_;
  RunNotices notices_;
  std::optional<ProgressBar> bar_;
  std::map<std::filesystem::path, std::shared_ptr<detail::VolumeReader>> main_inputs_;
  std::map<std::filesystem::path, std::shared_ptr<detail::VolumeReader>> further_inputs_;
  std::map<std::filesystem::path, std::shared_ptr<detail::VolumeWriter>> writers_;
  std::vector<std::string> outputs_;
  std::shared_ptr<Json> json_;
  ImageReadOptions untaken_;  ///< What no further image has had a use for.
  Clock::time_point start_{Clock::now()};
  std::optional<Clock::duration> computing_;
};

/// Prints "clvox: " and the text to the standard error stream, as one line whatever the text holds.
void print_line(std::string_view text);

}  // namespace clvox::cli
