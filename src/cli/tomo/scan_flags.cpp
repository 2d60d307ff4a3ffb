#include "cli/tomo/scan_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "clvox/error.hpp"
#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/io/image_file.hpp"
#include "tomo/preprocess/orbit_check.hpp"

namespace clvox::cli {
namespace {

ViewRange parse_view_range(std::string_view text) {
  std::vector<std::optional<std::int64_t>> parts;
  const std::string whole(text);
  for (std::size_t colon = 0; colon != std::string_view::npos; text.remove_prefix(colon + 1)) {
    colon = text.find(':');
    parts.emplace_back();
    if (!text.substr(0, colon).empty()) parse(text.substr(0, colon), parts.back());
  }
  if (parts.size() < 2 || parts.size() > 3)
    throw UsageError(fmt::format("\"{}\" is not FIRST:END:STEP, such as 100:500, or ::4 for every fourth view", whole));
  parts.resize(3);
  return {parts[0].value_or(0), parts[1], parts[2].value_or(1)};
}

/// The frames of both as float32, one after the other.
AnyImage joined_flats(const AnyImage& before, const AnyImage& after) {
  const Grid& first = before.grid();
  const Grid& second = after.grid();
  if (first.size(0) != second.size(0) || first.size(1) != second.size(1) || before.components() != 1 ||
      after.components() != 1)
    throw InvalidArgument("the frames of --flat-after must be like the other flats");
  Image<float> both(before.context(), Grid({first.size(0), first.size(1), first.size(2) + second.size(2)}));
  const auto pixels = both.overwrite();
  std::ranges::copy(evaluate(cast<float>(before)).read<float>(), pixels.begin());
  std::ranges::copy(evaluate(cast<float>(after)).read<float>(), pixels.begin() + first.count());
  return both;
}

/// Tells geometries apart, for --resume.
double checksum_of(const Geometry& geometry) {
  double sum = 0;
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    for (const auto& row : geometry.matrix(view)) {
      for (const double value : row) sum = sum * 0.9999 + value;
    }
  }
  return sum;
}

}  // namespace

Parameter ScanFlags::scan_parameter() {
  return file_parameter(
      "SCAN", "What a scanner wrote, or its folder; a stack or sinogram; or a folder or pattern of frames", path_);
}

std::vector<Parameter> ScanFlags::input_parameters() {
  ScanSettings& settings = orbit_.settings;
  return {
      {"--views", "FIRST:END:STEP", "Take only these views, from 0 and without END; ::4 is every fourth [all]",
       [this](std::string_view text) { pick_ = parse_view_range(text); }},
      {"--raw", "U,V[,N]", "The files have no header, and frames of this size", into(raw_.size)},
      {"--raw-type", "TYPE", "Their pixel type [uint16]", into(raw_.type)},
      {"--raw-header", "BYTES", "What to skip at the start of each [0]", into(raw_header_)},
      {"--big-endian", "", "Their highest byte comes first", into(raw_.big_endian)},
      {"--pixel", "U[,V]",
       "The distance between the pixels of a centred detector [the files', else 1 for parallel rays]",
       into_millimetres(settings.pixel)},
      {"--center", "COLUMN|auto", "Where the axis crosses the middle row, from 0 [a geometry file's, else auto]",
       or_auto(into(settings.center), settings.find_center)},
      {"--tilt", "DEGREES|auto", "The axis's tilt on the detector [a geometry file's; auto if the centre is]",
       or_auto(into(settings.tilt), settings.find_tilt)},
      {"--drift", "", "Find how far the object has moved in each view, and undo that", into(settings.drift)},
  };
}

std::vector<Parameter> ScanFlags::step_parameters() {
  return {
      {"--flat", "FRAMES|LEVEL", "The open beam: a file, folder or pattern, or a number [the scan's own]", into(flat_)},
      {"--flat-after", "FRAMES", "Flats from after the scan; each view's flat is interpolated", into(flat_after_)},
      {"--dark", "FRAMES|LEVEL", "The same with no beam [the scan's own, else 0]", into(dark_)},
      {"--paganin", "DELTA/BETA", "Retrieve the phase for a material of this ratio; lengths are millimetres",
       into(delta_over_beta_)},
      {"--energy", "KEV", "For --paganin [the scan's own]", into(energy_)},
      {"--distance", "LENGTH", "For --paganin: from the object to the detector [the scan's own, or the cone beam's]",
       into_millimetres(distance_)},
  };
}

std::vector<Parameter> ScanFlags::parameters() {
  return orbit_.parameters() + input_parameters() + step_parameters() + step_flags_.parameters();
}

std::optional<RawLayout> ScanFlags::raw_layout() const {
  if (raw_.size.empty()) return std::nullopt;
  if (raw_header_ < 0) throw UsageError("--raw-header cannot be negative");
  RawLayout layout = raw_;
  layout.header_bytes = raw_header_;
  return layout;
}

void ScanFlags::complete(PreprocessOptions& steps, ScanFiles& files, Run& run) const {
  const std::string bad_pixels = step_flags_.given("bad_pixels");
  if (!bad_pixels.empty()) steps.bad_pixels = read_image(run.context(), bad_pixels);
  steps.remove_zingers = steps.outlier_threshold != 0 || step_flags_.given("outlier_threshold").empty();
  if (!delta_over_beta_ && (energy_ || distance_)) throw UsageError("--paganin and --energy go together");
  if (delta_over_beta_) steps.paganin = {*delta_over_beta_, energy_.value_or(0), distance_};
  if (steps.line_integrals && (!flat_.empty() || !flat_after_.empty() || !dark_.empty() || steps.air))
    throw UsageError("--line-integrals cannot go with --flat, --dark or --air");

  std::optional<RawLayout> raw = raw_layout();
  if (raw && raw->size.size() > 2) raw->size.resize(2);
  const auto frames_for = [&](const std::string& flag) -> std::optional<AnyImage> {
    return flag.empty() || detail::parse_real(flag) ? std::nullopt
                                                    : std::optional(read_frames(run.context(), flag, raw));
  };
  steps.flats = frames_for(flat_);
  steps.darks = frames_for(dark_);
  steps.flat_level = detail::parse_real(flat_);
  steps.dark_level = detail::parse_real(dark_).value_or(0);
  if (!dark_.empty()) files.darks.reset();
  if (flat_after_.empty()) return;
  const auto before = flat_.empty() ? files.flats : steps.flats;
  if (!before || !steps.flat_times.empty())
    throw UsageError("--flat-after needs frames from before the scan (--flat), and cannot go with --flat-times");
  steps.flats = joined_flats(*before, read_frames(run.context(), flat_after_, raw));
  steps.flat_times.assign(before->grid().size(2), -0.5);
  steps.flat_times.resize(steps.flats->grid().size(2), static_cast<double>(files.all_views) - 0.5);
}

OpenScan ScanFlags::open(Run& run, bool plain) {
  const auto views = orbit_.read_files();
  const auto notify = [&](const Notice& notice) { run.notify(notice); };
  ScanFiles files = open_scan(run.context(), path_, {raw_layout(), views, notify, pick_});
  run.depends_on(files.files);
  if (views && views != files.all_views) {
    throw InvalidArgument(fmt::format("{} holds {} view{} but {} describes {}", path_.string(), files.all_views,
                                      files.all_views == 1 ? "" : "s", orbit_.source(), *views));
  }
  ScanSettings settings = orbit_.settings;
  settings.preprocessing.as_is |= plain;
  complete(settings.preprocessing, files, run);
  OpenScan scan = detail::amended(files, settings, path_.string(), {.notify = notify});
  if (!settings.radians && !scan.steps.as_is && detail::look_like_radians(settings.angles)) {
    throw UsageError(fmt::format("the angles in {} look like radians; give --radians, or --as-is if they are degrees",
                                 orbit_.source()));
  }
  return scan;
}

detail::PreparedScan prepare(OpenScan scan, Run& run) {
  AnyImage& frames = scan.frames.image;
  frames = run.loaded_if_small(frames);
  std::optional<detail::PreparedScan> prepared;
  run.compute([&](const Call& call) {
    prepared = detail::set_up(scan, call);
    return frames;
  });
  run.depends_on(fmt::format("a geometry of checksum {}", checksum_of(prepared->geometry)));
  return std::move(*prepared);
}

}  // namespace clvox::cli
