// A Nikon project, with its frames.

#include <cmath>

#include "clvox/tomo/axis.hpp"
#include "io/frames.hpp"
#include "io/scans/stored_scan.hpp"
#include "tomo/geometry/nikon.hpp"

namespace clvox::detail {

std::optional<StoredScan> read_nikon_scan(const std::filesystem::path& path, const ScanFileOptions& options) {
  const Paths projects = files_ending_in(path, ".xtekct");
  if (projects.empty()) return std::nullopt;
  if (projects.size() > 1) refuse_several_scans(path, projects);
  const NikonScan project = read_nikon(projects[0]);
  const auto stated = static_cast<std::int64_t>(project.geometry.size());
  // CT Pro leaves pictures of its own beside the frames, and people rename projects.
  const Paths frames = longest_series(find_series(project.frames_folder.empty() ? "." : project.frames_folder));
  StoredScan scan{
      .views = open_views(frames, options.views.value_or(stated)),
      .info = {.flat_level = project.white_level, .files = projects, .hardening = project.hardening, .format = "Nikon"},
      .pixel_size = project.geometry.pixel_size()};
  const Grid& grid = scan.views.info.grid;
  for (const Notice& notice : project.notices_for(grid)) tell(options, notice.text, notice.level);
  if (options.views == grid.size(2) && options.views != stated) return scan;  // The caller has a geometry for them.

  // The scanner may close the turn with one frame more than it counts.
  if (grid.size(2) != stated && grid.size(2) != stated + 1) {
    throw IoError(fmt::format("cannot read {}: Projections is {}, but there are {} frames like {}",
                              projects[0].string(), stated, grid.size(2), frames[0].filename().string()));
  }
  scan.info.frames.resize(stated, FrameKind::view);
  scan.info.frames.resize(grid.size(2), FrameKind::left_out);
  scan.info.geometry = project.geometry;
  // A scanner that has not measured its axis leaves it in the middle.
  scan.info.has_axis =
      std::abs(axis_of(project.geometry, grid).center - static_cast<double>(grid.size(0) - 1) / 2) > 1e-6;
  return scan;
}

}  // namespace clvox::detail
