#include <fmt/format.h>

#include <memory>

#include "cli/option_flags.hpp"
#include "cli/registration/commands.hpp"
#include "clvox/filters/resample.hpp"
#include "clvox/registration/transforms.hpp"
#include "registration/register.hpp"

namespace clvox::cli {
namespace {

struct SeriesArguments {
  std::filesystem::path input{};
  std::filesystem::path output{};
  std::filesystem::path motion{};
  std::int64_t guide{};
  RegisterSeriesOptions options{};
  OptionFlags flags{detail::register_options(options.registration)};
  std::optional<ImageSeries> series{};  ///< For the volumes whose turn it is not.
  std::optional<AnyImage> reference{};
  Registration latest{};
  std::string table{};
};

/// How the middle of the grid moves, and the matrix of the transform there.
std::string motion_row(std::int64_t number, const Registration& found, const Grid& grid) {
  const auto axes = static_cast<std::size_t>(grid.axes());
  const auto half = [&](int axis) { return static_cast<double>(2 * grid.start(axis) + grid.size(axis) - 1) / 2; };
  const auto middle = grid.point({half(0), half(1), half(2)});
  std::vector<double> points(axes * (axes + 1));
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = middle.at(i % axes) + (i / axes == i % axes + 1 ? grid.spacing(0) : 0);
  const std::vector<double> mapped = map_points(found.transform, points);
  std::string heading = "volume";
  std::string row = fmt::to_string(number);
  for (std::size_t i = 0; i < axes; ++i) {
    heading += fmt::format(",shift_{}", "xyz"[i]);
    row += fmt::format(",{:.7g}", mapped[i] - middle.at(i));
  }
  for (std::size_t i = 0; i < axes * axes; ++i) {
    heading += fmt::format(",matrix_{}{}", "xyz"[i / axes], "xyz"[i % axes]);
    row += fmt::format(",{:.7f}", (mapped[(i % axes + 1) * axes + i / axes] - mapped[i / axes]) / grid.spacing(0));
  }
  return fmt::format("{}{},{:.4f}\n", number == 0 ? heading + ",overlap\n" : "", row, found.overlap);
}

void begin_series(SeriesArguments& arguments, Run& run) {
  const RunSeries& turns = run.series();
  if (turns.volumes() == 1) {
    throw UsageError(fmt::format("{} has one volume; if its slices are times, say so with --input-axes TYX",
                                 arguments.input.string()));
  }
  const bool by_time = turns.times() > 1;
  detail::require_reference_among(by_time ? turns.times() : turns.channels(), arguments.options.reference);
  detail::require(arguments.guide >= 0 && arguments.guide < turns.channels(), "register_series: guide", arguments.guide,
                  fmt::format("from 0 to {}", turns.channels() - 1));
  ImageReadOptions reading = run.options().input;
  reading.notify = [](const Notice&) {};
  const ImageSeries& series = arguments.series.emplace(run.context(), arguments.input, reading);
  const int reference = arguments.options.reference;
  arguments.reference = by_time ? series.volume(arguments.guide, reference) : series.volume(reference, 0);
  arguments.flags.read_files(run);
  if (!arguments.motion.empty()) check_table_writable(run, arguments.motion);
}

void register_next_volume(SeriesArguments& arguments, Run& run) {
  const AnyImage volume = run.open_input(arguments.input);
  const RunSeries& turns = run.series();
  if (turns.is_first()) begin_series(arguments, run);
  run.check_writable(volume.info(), arguments.output);
  const bool by_time = turns.times() > 1;
  const std::int64_t number = by_time ? turns.time() : turns.channel();
  const AnyImage warped = run.compute([&](const Call& call) {
    if (!by_time || turns.channel() == 0) {
      const AnyImage guide =
          by_time && arguments.guide > 0 ? arguments.series->volume(arguments.guide, number) : volume;
      arguments.latest = detail::register_volume(*arguments.reference, guide, number, arguments.options, call);
      arguments.table += motion_row(number, arguments.latest, volume.grid());
    }
    return resample(volume, {.transform = arguments.latest.transform, .antialias = false}, {.notify = call.notify});
  });
  // The corrected series is still in the input's space, and has its timing.
  run.save(AnyImage(warped.buffer(), volume.info()), arguments.output);
  report_registration(arguments.latest, run);
  if (turns.is_last() && !arguments.motion.empty()) save_table(run, arguments.motion, arguments.table);
}

}  // namespace

Command register_series_command() {
  const auto arguments = std::make_shared<SeriesArguments>();
  const std::vector<Parameter> own{
      file_parameter("IN", "The series. Its times are registered, or its channels if it has one time",
                     arguments->input),
      file_parameter("OUT", "The corrected series to write", arguments->output),
      {"--reference", "N", "The volume that stays in place, from 0 [0]", into(arguments->options.reference)},
      {"--guide", "N", "The channel whose motion all channels follow [0]", into(arguments->guide)},
      {"--motion", "OUT", "Write each volume's shift and matrix at the middle of the grid, as CSV",
       into(arguments->motion)},
      stages_parameter(arguments->options.registration.stages)};
  return {.name = "register-series",
          .summary = "Correct a series' motion or drift by registering each volume to one of them",
          .parameters = own + arguments->flags.parameters(),
          .work = [arguments](Run& run) { register_next_volume(*arguments, run); },
          .reads_images = true};
}

}  // namespace clvox::cli
