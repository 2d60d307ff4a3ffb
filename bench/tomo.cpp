#include <algorithm>

#include "clvox/tomo/phantom.hpp"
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

}  // namespace

// tomo_peers.py has the same scan.
void tomo_rows(const Context& context) {
  const int side = context.device().type == DeviceType::cpu ? 256 : 512;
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
  }
}

}  // namespace clvox::bench
