// What a scanner wrote.

#include "clvox/io/reconstruct.hpp"
#include "invocation.hpp"
#include "io/scans/amend.hpp"
#include "tomo/family.hpp"

namespace clvox::python {
namespace {

using namespace nb::literals;
using KeptScan = Kept<ScanFiles>;

KeptScan open_scan_files(const Kept<Context>& context, const std::filesystem::path& path, std::int64_t first,
                         std::optional<std::int64_t> end, std::int64_t step, std::optional<std::int64_t> count) {
  const Context& home = *context;
  return KeptScan(Invocation("open_scan").run([&](const Call& call) {
    return open_scan(home, path, {.views = count, .notify = call.notify, .pick = {first, end, step}});
  }));
}

/// The members of a _scans.Scan.
nb::dict describe_scan(const KeptScan& kept) {
  const ScanFiles& scan = *kept;
  const auto pixels = [](const std::optional<AnyImage>& image) {
    return image ? nb::cast(Pixels(Value(*image))) : nb::none();
  };
  std::vector<int> kinds;
  kinds.reserve(scan.frames.size());
  for (const FrameKind kind : scan.frames) kinds.push_back(static_cast<int>(kind));
  const bool has_orbit = scan.geometry || scan.angles.size() == scan.picked.size();
  nb::dict members;
  members["format"] = scan.format;
  members["projections"] = pixels(scan.projections);
  members["flats"] = pixels(scan.flats);
  members["darks"] = pixels(scan.darks);
  members["frames"] = kinds;
  members["geometry"] = has_orbit ? std::optional(detail::orbit_of(scan, {})) : std::nullopt;
  members["flat_level"] = scan.flat_level;
  members["flat_times"] = scan.flat_times;
  members["flat_angles"] = scan.flat_angles;
  members["exposures"] = scan.exposures;
  members["hardening"] = scan.hardening;
  members["energy"] = scan.energy;
  members["voltage"] = scan.voltage;
  members["distance"] = scan.distance;
  return members;
}

std::vector<detail::Option> scan_settings(ScanSettings& settings) {
  std::vector<detail::Option> list = detail::preprocess_options(settings.preprocessing);
  list.insert(list.end(), {{"sid", &settings.sid, ""},
                           {"sdd", &settings.sdd, ""},
                           {"parallel", &settings.parallel, ""},
                           {"angles", &settings.angles, ""},
                           {"radians", &settings.radians, ""},
                           {"arc", &settings.arc, ""},
                           {"inclusive", &settings.inclusive, ""},
                           {"first_angle", &settings.first_angle, ""},
                           {"reverse", &settings.reverse, ""},
                           {"offset_x", &settings.offset_x, ""},
                           {"offset_y", &settings.offset_y, ""},
                           {"in_plane", &settings.in_plane, ""},
                           {"out_of_plane", &settings.out_of_plane, ""},
                           {"flip_u", &settings.flip_u, ""},
                           {"flip_v", &settings.flip_v, ""},
                           {"pixel", &settings.pixel, ""},
                           {"center", &settings.center, ""},
                           {"tilt", &settings.tilt, ""},
                           {"find_center", &settings.find_center, ""},
                           {"find_tilt", &settings.find_tilt, ""},
                           {"find_offset", &settings.find_offset, ""},
                           {"drift", &settings.drift, ""}});
  return list;
}

std::tuple<Pixels, Geometry> lines_of_scan(const KeptScan& scan, const std::optional<Geometry>& geometry,
                                           const nb::dict& given, const CallOptions& call_options) {
  Invocation invocation("line_integrals", call_options);
  ScanSettings settings{.geometry = geometry};
  invocation.read(scan_settings(settings), given);
  invocation.watch();
  const ScanFiles& files = *scan;
  const Projections made = invocation.run([&](const Call& call) { return line_integrals(files, settings, call); });
  return {Invocation::deliver(made.image), made.geometry};
}

}  // namespace

void bind_scans(nb::module_& module) {
  nb::class_<KeptScan>(module, "Scan")
      .def_static("open", open_scan_files, "context"_a, "path"_a, "first"_a, "end"_a.none(), "step"_a, "count"_a.none())
      .def("describe", describe_scan)
      .def("line_integrals", lines_of_scan, "geometry"_a.none(), "given"_a, "call"_a);
}

}  // namespace clvox::python
