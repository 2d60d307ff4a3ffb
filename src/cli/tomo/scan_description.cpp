#include "cli/tomo/scan_description.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/json.hpp"
#include "io/scans/amend.hpp"
#include "tomo/geometry/view_parameters.hpp"

namespace clvox::cli {
namespace {

constexpr std::array<std::string_view, 4> frame_kind_names{"view", "flat", "dark", "left_out"};

std::optional<Geometry> own_orbit(const ScanInfo& scan) {
  if (!scan.geometry && scan.angles.size() != scan.picked.size()) return std::nullopt;
  return detail::orbit_of(scan, {});
}

void print_scan_line(std::string_view name, const std::string& value) { fmt::print("{:<11}{}\n", name, value); }

/// One value, or the least and the greatest.
std::string span_of(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  const std::string low = fmt::format("{:.6g}", least + 0);
  const std::string high = fmt::format("{:.6g}", most + 0);
  return low == high ? low : low + " to " + high;
}

std::vector<double> each_views(const Geometry& geometry, double CircularView::*parameter) {
  std::vector<double> values;
  values.reserve(geometry.size());
  for (const CircularView& view : geometry.views()) values.push_back(view.*parameter);
  return values;
}

void print_orbit(const Geometry& geometry) {
  const std::vector<double> angles = each_views(geometry, &CircularView::gantry_angle);
  double turn = 0;
  for (std::size_t i = 1; i < angles.size(); ++i) turn += std::remainder(angles[i] - angles[i - 1], 360);
  print_scan_line("angles", fmt::format("{:.6g} to {:.6g} degrees", angles[0] + 0, angles[0] + turn));
  if (geometry.parallel()) return print_scan_line("beam", "parallel");
  const CircularView& first = geometry.views()[0];
  print_scan_line("beam", fmt::format("a cone, {:.6g} mm from the source to the axis and {:.6g} to the detector",
                                      std::abs(first.source_to_isocenter), std::abs(first.source_to_detector)));
  print_scan_line("offsets", fmt::format("{} mm along the rows, and {} along the columns",
                                         span_of(each_views(geometry, &CircularView::projection_offset_x)),
                                         span_of(each_views(geometry, &CircularView::projection_offset_y))));
}

std::string open_beam_of(const detail::StoredScan& scan) {
  const ScanInfo& info = scan.info;
  const auto distinct = [](const std::vector<double>& values) { return std::set(values.begin(), values.end()).size(); };
  const std::string beam = !info.flat_angles.empty()  ? fmt::format("flats at {} angles", distinct(info.flat_angles))
                           : !info.flat_times.empty() ? fmt::format("flats from {} times", distinct(info.flat_times))
                           : scan.flats               ? "the mean of the flats"
                           : info.flat_level          ? fmt::format("{:.6g}", *info.flat_level)
                                                      : "not in the files; see --flat";
  return info.exposures.empty() ? beam : fmt::format("{}, times {} by view", beam, span_of(info.exposures));
}

}  // namespace

std::optional<detail::StoredScan> scan_to_describe(const std::filesystem::path& path, Run& run) {
  const ImageReadOptions& input = run.options().input;
  const bool is_frame = detail::has_image_extension(path) && !detail::is_hdf5(path);
  if (is_frame || input.channel || input.time || input.spacing || !input.axes.empty()) return std::nullopt;
  return detail::find_scanners_scan(path, {.notify = [&](const Notice& notice) { run.notify(notice); }});
}

Json scan_as_json(const detail::StoredScan& scan) {
  const ScanInfo& info = scan.info;
  Json frames = Json::array();
  for (const FrameKind kind : info.frames) frames.push_back(frame_kind_names.at(static_cast<std::size_t>(kind)));
  Json geometry;
  if (const auto orbit = own_orbit(info)) {
    for (const auto& parameter : detail::view_parameters)
      geometry[std::string(parameter.name)] = each_views(*orbit, parameter.value);
  }
  return {{"format", info.format},
          {"frames", frames},
          {"geometry", geometry},
          {"flat_level", or_null(info.flat_level)},
          {"flat_times", info.flat_times},
          {"flat_angles", info.flat_angles},
          {"exposures", info.exposures},
          {"hardening", info.hardening},
          {"energy", or_null(info.energy)},
          {"voltage", or_null(info.voltage)},
          {"distance", or_null(info.distance)}};
}

void print_scan(const detail::StoredScan& scan) {
  const ScanInfo& info = scan.info;
  const auto count = [&](FrameKind kind) { return std::ranges::count(info.frames, kind); };
  print_scan_line("scan", info.format);
  print_scan_line("frames", fmt::format("{} views, {} flats, {} darks, {} left out", count(FrameKind::view),
                                        count(FrameKind::flat), count(FrameKind::dark), count(FrameKind::left_out)));
  if (scan.pixel_size) print_scan_line("pixels", fmt::format("{:.7g} mm", fmt::join(*scan.pixel_size, " x ")));
  if (const auto orbit = own_orbit(info)) print_orbit(*orbit);
  print_scan_line("open beam", open_beam_of(scan));
  if (info.energy) print_scan_line("energy", fmt::format("{:.6g} keV", *info.energy));
  if (info.voltage) print_scan_line("voltage", fmt::format("{:.6g} kV", *info.voltage));
  if (info.distance)
    print_scan_line("distance", fmt::format("{:.6g} mm from the object to the detector", *info.distance));
  if (!info.hardening.empty()) print_scan_line("hardening", fmt::format("{}", fmt::join(info.hardening, ", ")));
}

}  // namespace clvox::cli
