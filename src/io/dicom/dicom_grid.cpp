// From the positions of DICOM frames to a grid that has every one in its place.

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "geometry/vectors.hpp"
#include "io/dicom/dicom_stack.hpp"
#include "io/file_header.hpp"
#include "io/picking.hpp"

namespace clvox::detail {
namespace {

constexpr double same_position = 1e-5;  // Millimetres, or that share of the stack's length if it is more.

Vector normal_of(const DicomFrame& frame) { return normalized(cross(frame.across, frame.down)); }

auto order_of(const DicomFrame& frame) { return std::tie(frame.moment, frame.instance, frame.index); }

/// Frames at one position, in the order in which they were taken, and without copies of a file.
void order_in_time(DicomFrames& frames) {
  std::stable_sort(frames.begin(), frames.end(),
                   [](const auto& a, const auto& b) { return order_of(a) < order_of(b); });
  const auto is_copy = [](const DicomFrame& a, const DicomFrame& b) {
    if (order_of(a) != order_of(b)) return false;
    if (!a.file->instance_uid.empty() && a.file->instance_uid == b.file->instance_uid) return true;
    throw FileFault("{} and {} have the same position and instance number, so nothing orders them", a.name(), b.name());
  };
  frames.erase(std::unique(frames.begin(), frames.end(), is_copy), frames.end());
}

/// Orders the frames along their normal, and deals those at each position out to the times.
std::vector<DicomFrames> times_by_position(DicomFrames frames) {
  const Vector normal = normal_of(frames.front());
  const auto depth = [&](const DicomFrame& frame) { return dot(*frame.position, normal); };
  std::stable_sort(frames.begin(), frames.end(), [&](const auto& a, const auto& b) { return depth(a) < depth(b); });
  const double length = depth(frames.back()) - depth(frames.front());
  const double apart = same_position * std::max(1.0, length * std::min(1.0, 1e3 / static_cast<double>(frames.size())));
  std::vector<DicomFrames> places;
  for (DicomFrame& frame : frames) {
    if (places.empty() || depth(frame) - depth(places.back().front()) > apart) places.emplace_back();
    places.back().push_back(std::move(frame));
  }
  for (DicomFrames& place : places) order_in_time(place);
  const auto [fewest, most] = std::minmax_element(places.begin(), places.end(),
                                                  [](const auto& a, const auto& b) { return a.size() < b.size(); });
  if (fewest->size() != most->size()) {
    throw FileFault("{} images, such as {} and {}, share one position, but that of {} has {}", most->size(),
                    most->at(0).name(), most->at(1).name(), fewest->at(0).name(), fewest->size());
  }
  // clvox numbers the slices of a left-handed grid against the normal, and gets that grid back.
  if (places.front()[0].file->by_clvox && places.front()[0].instance > places.back()[0].instance) {
    std::reverse(places.begin(), places.end());
  }
  std::vector<DicomFrames> times(places.front().size());
  for (DicomFrames& place : places) {
    for (std::size_t time = 0; time < times.size(); ++time) times[time].push_back(std::move(place[time]));
  }
  return times;
}

void order_by_instance(DicomFrames& frames) {
  for (DicomFrame& frame : frames) frame.moment = {};
  order_in_time(frames);
  for (std::size_t i = 1; i < frames.size(); ++i) {
    if (frames[i].instance - frames[i - 1].instance <= 1) continue;
    throw FileFault(
        "it has a gap: the slices have no positions, and their instance numbers go from {} in {} to {} in {}",
        frames[i - 1].instance, frames[i - 1].name(), frames[i].instance, frames[i].name());
  }
}

/// The frames of a film are its times, unless `axes` asks for slices.
std::vector<DicomFrames> times_of_film(DicomFrames frames, const std::string& axes) {
  order_by_instance(frames);
  const std::string letters = lower_case(axes);
  if (letters == "zyx" || letters == "zyxs") {
    for (DicomFrame& frame : frames) frame.position.reset();
    return {std::move(frames)};
  }
  if (!letters.empty() && letters != "tyx" && letters != "tyxs")
    throw FileFault("its frames are times (TYX) or slices (ZYX), and cannot have the axes {}", axes);
  std::vector<DicomFrames> times;
  times.reserve(frames.size());
  for (DicomFrame& frame : frames) times.push_back({std::move(frame)});
  return times;
}

std::vector<DicomFrames> times_of_frames(DicomFrames frames, const Pick& pick, Contents& contents) {
  if (std::all_of(frames.begin(), frames.end(), [](const auto& frame) { return frame.file->cine; })) {
    contents.takes_axes = true;
    return times_of_film(std::move(frames), pick.axes);
  }
  const auto is_placed = [](const DicomFrame& frame) { return frame.position.has_value(); };
  const auto unplaced = std::find_if_not(frames.begin(), frames.end(), is_placed);
  const auto placed = std::find_if(frames.begin(), frames.end(), is_placed);
  if (unplaced == frames.end()) return times_by_position(std::move(frames));
  if (placed != frames.end()) throw FileFault("{} has no position, and {} has one", unplaced->name(), placed->name());

  // Without positions, only the files that clvox writes say by their temporal positions which are of one volume.
  std::map<double, DicomFrames> by_time;
  for (DicomFrame& frame : frames) by_time[frame.file->by_clvox ? frame.moment[0] : 0].push_back(std::move(frame));
  std::vector<DicomFrames> times;
  for (auto& [time, volume] : by_time) {
    order_by_instance(volume);
    if (!times.empty() && volume.size() != times[0].size())
      throw FileFault("its first time has {} slices, and that of {} has {}", times[0].size(), volume[0].name(),
                      volume.size());
    times.push_back(std::move(volume));
  }
  return times;
}

/// The seconds from each volume to the next, if the files state them or one of their clocks advances evenly.
std::optional<double> time_step_of(const std::vector<DicomFrames>& times) {
  if (times.size() < 2) return std::nullopt;
  const DicomFrame& first = times[0][0];
  if (first.file->time_step) return first.file->time_step;
  for (std::size_t clock = 0; clock < first.clocks.size(); ++clock) {
    const auto at = [&](std::size_t time) { return times[time][0].clocks.at(clock); };
    const double step = (at(times.size() - 1) - at(0)) / static_cast<double>(times.size() - 1);
    bool even = step > 0;
    for (std::size_t time = 1; time < times.size(); ++time)
      even &= std::abs(at(time) - at(time - 1) - step) < 0.02 * step;
    if (even) return step;
  }
  return std::nullopt;
}

/// Tells missing slices from a scan that changes its spacing. A long step is a gap if it skips instance numbers, or if
/// it is far longer than those on both its sides. Slices that are thick enough to touch leave none.
void refuse_gaps(const DicomFrames& frames, const std::vector<double>& steps) {
  const auto numbers = [&](std::size_t i) { return std::abs(frames[i + 1].instance - frames[i].instance); };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::size_t before = i > 0 ? i - 1 : i + 1;
    const std::size_t after = i + 1 < steps.size() ? i + 1 : i - 1;
    const auto [shorter, longer] = steps[before] <= steps[after] ? std::pair(before, after) : std::pair(after, before);
    const bool skips = steps[i] > 1.5 * steps[shorter] && numbers(i) > numbers(shorter);
    const bool numbered = numbers(i) > 0 && numbers(i) == numbers(shorter);
    const bool alone = steps[i] > (numbered ? 3.5 : 1.75) * steps[longer];
    const bool touch = frames[i].thickness.value_or(0) + frames[i + 1].thickness.value_or(0) > 1.98 * steps[i];
    if (!skips && (!alone || (touch && numbered))) continue;
    const auto depth = [&](std::size_t frame) { return dot(*frames[frame].position, normal_of(frames[0])) + 0; };
    throw FileFault("it has a gap: {} at {:.6g} mm and {} at {:.6g} mm are {:.6g} mm apart, and other slices {:.6g} mm",
                    frames[i].name(), depth(i), frames[i + 1].name(), depth(i + 1), steps[i], steps[shorter]);
  }
}

/// The finest spacing that the scan keeps up for two steps, or else the median one.
double finest_spacing(std::vector<double> steps, double length) {
  double finest = HUGE_VAL;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    if (std::abs(steps[i] - steps[i - 1]) < 0.05 * steps[i]) finest = std::min(finest, (steps[i] + steps[i - 1]) / 2);
  }
  std::sort(steps.begin(), steps.end());
  constexpr double most_growth = 16;  // Of the number of slices.
  return std::max(std::min(finest, steps[(steps.size() - 1) / 2]), length / (most_growth * std::ssize(steps)));
}

/// DicomStack::sources for frames at these distances from the first.
std::vector<double> even_slices(const DicomFrames& frames, const std::vector<double>& depths, Contents& contents) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < depths.size(); ++i) steps.push_back(depths[i] - depths[i - 1]);
  const double mean = depths.back() / static_cast<double>(steps.size());
  // Scanners round positions, some to a hundredth of a millimetre.
  const double allowed = std::clamp(0.011, 0.01 * mean, 0.1 * mean);
  bool even = true;
  for (std::size_t i = 0; i < depths.size(); ++i)
    even &= std::abs(depths[i] - mean * static_cast<double>(i)) <= allowed;
  if (even) return {};
  refuse_gaps(frames, steps);

  const auto count = static_cast<std::size_t>(std::lround(depths.back() / finest_spacing(steps, depths.back())));
  const double spacing = depths.back() / static_cast<double>(count);
  std::vector<double> sources;
  for (std::size_t slice = 0, frame = 0; slice <= count; ++slice) {
    const double depth = spacing * static_cast<double>(slice);
    while (frame + 1 < steps.size() && depths[frame + 1] <= depth) ++frame;
    const double share = std::min((depth - depths[frame]) / steps[frame], 1.0);
    const bool on_frame = std::abs(share - std::round(share)) * steps[frame] <= 0.01 * spacing;
    sources.push_back(static_cast<double>(frame) + (on_frame ? std::round(share) : share));
  }
  const auto [least, most] = std::minmax_element(steps.begin(), steps.end());
  contents.notices.push_back(
      {Notice::Level::warning,
       fmt::format("its {} slices are unevenly spaced, from {:.6g} to {:.6g} mm, and are interpolated to {} that are "
                   "{:.6g} mm apart",
                   frames.size(), *least, *most, sources.size(), spacing)});
  return sources;
}

/// The vector from one slice of the grid to the next. Fills `sources` if the frames are unevenly spaced.
Vector slice_step(const DicomFrames& frames, double pixel, std::vector<double>& sources, Contents& contents) {
  const Vector normal = normal_of(frames.front());
  const auto from_first = [&](const DicomFrame& frame) {
    return difference(*frame.position, *frames.front().position);
  };
  const auto sideways = [&](const Vector& way) { return length_of(moved(way, normal, -dot(way, normal))); };
  const Vector span = from_first(frames.back());
  const double depth = dot(span, normal);
  std::vector<double> depths;
  for (const DicomFrame& frame : frames) {
    depths.push_back(std::abs(dot(from_first(frame), normal)));
    const double aside = sideways(moved(from_first(frame), span, -depths.back() / std::abs(depth)));
    if (aside <= 0.1 * pixel) continue;
    throw FileFault("{} lies {:.3g} mm to the side of the line from the first slice to the last", frame.name(), aside);
  }
  sources = even_slices(frames, depths, contents);
  const auto count = static_cast<double>((sources.empty() ? frames.size() : sources.size()) - 1);
  if (sideways(span) <= 0.1 * pixel) return scaled(normal, depth / count);
  contents.notices.push_back(
      {Notice::Level::warning,
       fmt::format(
           "it has a gantry tilt of {:.3g} degrees, so its grid is sheared; filters measure lengths along its axes",
           degrees(std::atan2(sideways(span), std::abs(depth))))});
  return scaled(span, 1 / count);
}

}  // namespace

DicomStack stack_dicom(DicomFrames frames, const Pick& pick) {
  Contents contents{.format = "DICOM"};
  const bool segments = std::all_of(frames.begin(), frames.end(),
                                    [](const DicomFrame& frame) { return frame.file->segmentation && frame.position; });
  std::vector<DicomFrames> volumes =
      segments ? segment_volumes(frames) : times_of_frames(std::move(frames), pick, contents);
  (segments ? contents.channels : contents.times) = std::ssize(volumes);
  const std::int64_t picked = picked_index("channel", pick.channel, contents.channels, pick) +
                              picked_index("time", pick.time, contents.times, pick);

  const DicomFrames& slices = volumes[picked];
  const DicomFrame& first = slices.front();
  const auto spacing = first.spacing.value_or(std::array{1.0, 1.0});
  const auto stated = first.slice_spacing || slices.size() > 1 ? first.slice_spacing : first.thickness;
  const bool measured = first.position && slices.size() > 1;
  std::vector<double> sources;
  const Vector step = measured ? slice_step(slices, std::min(spacing[0], spacing[1]), sources, contents)
                               : scaled(normal_of(first), std::abs(stated.value_or(1)));
  contents.spaced_axes = !first.spacing ? 0 : measured || stated ? 3 : 2;

  const Vector origin = first.position.value_or(Vector{});
  const DicomLayout& layout = first.file->layout;
  FileHeader header{.size = {layout.columns, layout.rows, sources.empty() ? std::ssize(slices) : std::ssize(sources)},
                    .spacing = {spacing[0], spacing[1], length_of(step)},
                    .origin = {origin.begin(), origin.end()},
                    .components = first.file->components()};
  for (const Vector& axis : {first.across, first.down, normalized(step)}) {
    for (const double part : axis) header.axes.push_back(part + 0);  // Adding 0 turns -0 into 0.
  }
  const auto time_step = segments ? std::nullopt : time_step_of(volumes);
  return {std::move(volumes), picked, info_of(header).grid, std::move(sources), time_step, std::move(contents)};
}

}  // namespace clvox::detail
