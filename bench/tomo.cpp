#include <algorithm>
#include <chrono>
#include <cmath>

#include "clvox/tomo/drr.hpp"
#include "clvox/tomo/phantom.hpp"
#include "clvox/tomo/projector.hpp"
#include "clvox/tomo/solvers.hpp"
#include "measure.hpp"
#include "tomo/fdk.hpp"

namespace clvox::bench {
namespace {

// Unfiltered noise stands in for the filtered views: the work is the same.
double backprojection_ms(const AnyImage& projections, const Geometry& geometry, const AnyImage& volume) {
  using namespace detail;
  const Context context = volume.context();
  const Grid& detector = projections.grid();
  const auto count = static_cast<int>(geometry.size());
  const ViewLayout layout(detector.size(0), 0, detector.size(1));
  const VoxelProjection projection(geometry, detector, 0, layout.width, volume.grid());
  Step step(context.queue(), {}, {Piece(volume)});
  const Backprojector backprojector(step, projection);

  const auto each = static_cast<int>(divide_up(count, divide_up(count, backprojector.most_views())));
  std::vector<FilteredViews> batches;
  for (int first = 0; first < count; first += each) {
    const Buffer views = resident_noise(context, {Grid({layout.pitch, layout.rows + 1, each})}).buffer();
    batches.push_back({views, layout, first, std::min(each, count - first)});
  }
  return median_ms(context, [&] {
    for (const FilteredViews& views : batches) backprojector.enqueue(views, [](double) {});
  });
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
  solve(projector, projections, {.iterations = 4, .monitor = monitor}, {});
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

}  // namespace

// tomo_peers.py has the same scan.
void tomo_rows(const Context& context) {
  const bool on_cpu = context.device().type == DeviceType::cpu;
  const int side = on_cpu ? 256 : 512;
  const double source = side * 1500.0 / 512;
  const AnyImage volume(context, {Grid::centered({side, side, side})});
  for (const double tilt : {0, 1}) {
    const std::string stance = tilt == 0 ? ", upright" : ", tilted";
    const Geometry geometry = Geometry::circle(
        side * 720 / 512, {.source_to_isocenter = source, .source_to_detector = 2 * source, .in_plane_angle = tilt});
    const AnyImage projections =
        project_phantom(context, shepp_logan(side / 2.0), geometry, Grid::centered({side * 3 / 2, side * 3 / 2}, 2.0));
    report("Backprojection" + stance, "clvox", backprojection_ms(projections, geometry, volume));
    context.buffers().reset_stats();
    report("FDK" + stance, "clvox",
           median_ms(context, [&] { fdk(projections, geometry, volume.grid(), {}, {.out = volume}); }));
    report_scratch("FDK" + stance,
                   context.buffers().stats().peak_in_use - projections.info().bytes() - volume.info().bytes());

    const Projector projector(geometry, projections.grid(), volume.grid());
    if (!on_cpu) {
      solver_row("SIRT iteration" + stance, sirt, projector, projections);
      if (tilt == 0) {
        solver_row("OS-SART iteration", os_sart, projector, projections);
        solver_row("CGLS iteration", cgls, projector, projections);
        solver_row("TV iteration", tv_least_squares, projector, projections);
      }
      projector_rows(stance, projector, projections, volume);
    } else if (tilt == 0) {
      const auto tenth = projector.subset(0, 10);
      projector_rows(", 36 views", *tenth, resident_noise(context, {tenth->range()}), volume);
    }
  }
  drr_rows(context, side);
}

}  // namespace clvox::bench
