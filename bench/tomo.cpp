#include <algorithm>
#include <chrono>
#include <cmath>

#include "clvox/tomo/drr.hpp"
#include "clvox/tomo/phantom.hpp"
#include "clvox/tomo/projector.hpp"
#include "clvox/tomo/solvers.hpp"
#include "measure.hpp"
#include "tomo/fbp/fdk.hpp"

namespace clvox::bench {
namespace {

constexpr std::uint64_t memory_for_large = std::uint64_t{60} << 30;

using Timer = double (*)(const Context&, const std::function<void()>&);

double faster_of_two_ms(const Context& context, const std::function<void()>& work) {
  const auto once = [&] {
    const auto start = std::chrono::steady_clock::now();
    work();
    context.finish();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  return std::min(once(), once());
}

/// tomo_peers.py has the same scans.
struct Scan {
  Scan(const Context& context, int side, double tilt)
      : geometry(Geometry::circle(side * 720 / 512, {.source_to_isocenter = side * 1500.0 / 512,
                                                     .source_to_detector = side * 3000.0 / 512,
                                                     .in_plane_angle = tilt})),
        projections(project_phantom(context, shepp_logan(side / 2.0), geometry,
                                    Grid::centered({side * 3 / 2, side * 3 / 2}, 2.0))),
        volume(context, {Grid::centered({side, side, side})}),
        label(std::string(side == 1024 ? ", large" : "") + (tilt == 0 ? ", upright" : ", tilted")) {}

  Geometry geometry;
  AnyImage projections;
  AnyImage volume;
  std::string label;
};

// One batch of noise stands in for all the filtered views: the work is the same.
void backprojection_row(const Scan& scan, Timer timed) {
  using namespace detail;
  const Context context = scan.volume.context();
  const Grid& detector = scan.projections.grid();
  const auto count = static_cast<int>(scan.geometry.size());
  const ViewLayout layout(detector.size(0), 0, detector.size(1));
  const VoxelProjection projection(scan.geometry, detector, 0, layout.width, scan.volume.grid());
  Step step(context.queue(), {}, {Piece(scan.volume)});
  const Backprojector backprojector(step, projection);

  const int each = backprojector.batch_size(count, count);
  const Buffer views = resident_noise(context, {Grid({layout.pitch, layout.rows + 1, each})}).buffer();
  report("Backprojection" + scan.label, "clvox", timed(context, [&] {
           for (int first = 0; first < count; first += each)
             backprojector.enqueue({views, layout, first, std::min(each, count - first)}, no_share);
         }));
}

// The peers do no more than a plain FDK.
void fdk_row(const Scan& scan, Timer timed, bool plain = true) {
  const std::string row = (plain ? "FDK" : "FDK with its defaults") + scan.label;
  const Context context = scan.volume.context();
  context.buffers().trim();  // Or a larger block from the pool would count as scratch.
  context.buffers().reset_stats();
  const std::uint64_t held = context.buffers().stats().in_use;
  report(row, "clvox", timed(context, [&] {
           fdk(scan.projections, scan.geometry, scan.volume.grid(), {.plain = plain}, {.out = scan.volume});
         }));
  report_scratch(row, context.buffers().stats().peak_in_use - held);
}

void host_to_host_row(const Scan& scan, Timer timed) {
  report("FDK, host to host" + scan.label, "clvox", timed(scan.volume.context(), [&] {
           scan.projections.buffer().write();  // Only the host's copy is current after this.
           fdk(scan.projections, scan.geometry, scan.volume.grid(), {.plain = true}).buffer().read();
         }));
}

// From one call of the monitor to the next, so with the residual and without the set-up.
void solver_row(const std::string& row, decltype(&sirt) solve, const Projector& projector,
                const AnyImage& projections) {
  const BufferManager buffers = projections.context().buffers();
  buffers.reset_stats();
  const std::uint64_t held = buffers.stats().in_use;
  std::vector<double> ms;
  auto last = std::chrono::steady_clock::now();
  const auto monitor = [&](const Iteration& iteration) {
    iteration.image.wait();
    const auto now = std::chrono::steady_clock::now();
    if (iteration.number > 1) ms.push_back(std::chrono::duration<double, std::milli>(now - last).count());
    last = now;
    return true;
  };
  solve(projector, projections, {.iterations = 4, .monitor = monitor, .plain = true}, {});
  std::sort(ms.begin(), ms.end());
  report(row, "clvox", ms[ms.size() / 2]);
  report_scratch(row, buffers.stats().peak_in_use - held);
}

// It overwrites both images.
void projector_rows(const std::string& label, const LinearOperator& projector, const AnyImage& views,
                    const AnyImage& volume) {
  const Context context = volume.context();
  report("Exact adjoint" + label, "clvox", median_ms(context, [&] { projector.apply_adjoint(views, volume, {}); }));
  report("Forward projection" + label, "clvox", median_ms(context, [&] { projector.apply(volume, views, {}); }));
}

// Every call has a new pose, near one of these, and the volume just fills the view.
void drr_rows(const Context& context, int side) {
  const Drr drr(resident_noise(context, {Grid::centered({side, side, side}), PixelType::int16}));
  const Geometry geometry({{.source_to_isocenter = 3.0 * side, .source_to_detector = 6.0 * side}});
  const Grid detector = Grid::centered({2 * side, 2 * side});
  const std::array<std::pair<std::string, std::vector<double>>, 3> poses{
      {{"frontal", {1, 0, 0, 0, 0, -1, 0, 1, 0}},
       {"lateral", {0, 0, 1, 1, 0, 0, 0, 1, 0}},
       {"oblique", {2 / 3.0, -1 / 3.0, 2 / 3.0, 2 / 3.0, 2 / 3.0, -1 / 3.0, -1 / 3.0, 2 / 3.0, 2 / 3.0}}}};
  double shift = 0;
  for (const auto& pose : poses) {
    report("DRR, " + pose.first, "clvox", median_ms(context, [&] {
             drr.render(geometry, detector, Transform::affine(pose.second, {std::sin(++shift), 0, 0}));
           }));
  }
}

/// A scan of some field of work. tomo_peers.py has the same ones.
struct FieldScan {
  std::string name;
  std::vector<std::int64_t> voxels;
  double voxel;
  int views;
  std::vector<std::int64_t> pixels;
  double pixel;
  CircularView like;
  bool projected{};  ///< Whether the projector and its adjoint are timed too.
};

void field_rows(const Context& context, const FieldScan& scan) {
  const bool parallel = scan.like.source_to_detector == 0;
  const Geometry geometry = Geometry::circle(scan.views, scan.like, parallel ? 180 : 360);
  const AnyImage views = project_phantom(context, shepp_logan(scan.voxel * static_cast<double>(scan.voxels[0]) / 2),
                                         geometry, Grid::centered(scan.pixels, scan.pixel));
  const AnyImage volume(context, {Grid::centered(scan.voxels, scan.voxel)});
  for (const bool plain : {true, false}) {
    report((plain ? "FDK, " : "FDK with its defaults, ") + scan.name, "clvox",
           median_ms(context, [&] { fdk(views, geometry, volume.grid(), {.plain = plain}, {.out = volume}); }));
  }
  if (scan.projected) projector_rows(", " + scan.name, Projector(geometry, views.grid(), volume.grid()), views, volume);
}

std::vector<FieldScan> field_scans(bool on_cpu) {
  if (on_cpu) return {{"parallel", {1024, 8, 1024}, 1, 900, {1024, 8}, 1, {}}};
  return {{"half fan", {512, 96, 512}, 0.9, 895, {1024, 768}, 0.388, {1000, 1500, 0, 160}, true},
          {"full fan", {256, 192, 256}, 1, 500, {1024, 768}, 0.388, {1000, 1500}, true},
          {"preview", {256, 256, 256}, 0.16, 1000, {1536, 1536}, 0.2, {150, 1100}},
          {"wide angle", {512, 512, 512}, 0.05, 720, {768, 768}, 0.5, {40, 400}},
          {"parallel", {2048, 64, 2048}, 1, 1800, {2048, 64}, 1, {}},
          {"one parallel slice", {2048, 1, 2048}, 1, 1800, {2048, 64}, 1, {}}};
}

void large_rows(const Context& context) {
  backprojection_row(Scan(context, 1024, 1), faster_of_two_ms);
  const Scan scan(context, 1024, 0);
  backprojection_row(scan, faster_of_two_ms);
  fdk_row(scan, faster_of_two_ms);
  host_to_host_row(scan, faster_of_two_ms);
  report("Forward projection" + scan.label, "clvox", faster_of_two_ms(context, [&] {
           forward_project(scan.volume, scan.geometry, Grid::centered({1536, 1536}, 2.0), {.out = scan.projections});
         }));
}

}  // namespace

void tomo_rows(const Context& context) {
  const bool on_cpu = context.device().type == DeviceType::cpu;
  const int side = on_cpu ? 256 : 512;
  for (const double tilt : {0, 1}) {
    const Scan scan(context, side, tilt);
    backprojection_row(scan, median_ms);
    fdk_row(scan, median_ms);
    if (tilt == 0) fdk_row(scan, median_ms, false);

    const Projector projector(scan.geometry, scan.projections.grid(), scan.volume.grid());
    if (!on_cpu) {
      solver_row("SIRT iteration" + scan.label, sirt, projector, scan.projections);
      if (tilt == 0) {
        solver_row("OS-SART iteration", os_sart, projector, scan.projections);
        solver_row("CGLS iteration", cgls, projector, scan.projections);
        solver_row("TV iteration", tv_least_squares, projector, scan.projections);
        host_to_host_row(scan, median_ms);
      }
      projector_rows(scan.label, projector, scan.projections, scan.volume);
    } else if (tilt == 0) {
      const auto tenth = projector.subset(0, 10);
      projector_rows(", 36 views", *tenth, resident_noise(context, {tenth->range()}), scan.volume);
    }
  }
  for (const FieldScan& scan : field_scans(on_cpu)) {
    const auto bytes = static_cast<std::uint64_t>(4 * scan.pixels[0] * scan.pixels[1] * scan.views);
    if (bytes <= context.device().largest_buffer) field_rows(context, scan);
  }
  drr_rows(context, side);
  if (!on_cpu && context.device().memory >= memory_for_large) large_rows(context);
}

}  // namespace clvox::bench
