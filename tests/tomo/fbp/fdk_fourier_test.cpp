// The Fourier method against direct sums, which other tests compare with RTK and with plain loops.

#include <cmath>
#include <functional>
#include <numeric>

#include "support/pieces.hpp"
#include "support/support.hpp"
#include "tomo/fdk_support.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

const Call silent{.notify = [](const Notice&) {}};
const FdkOptions by_fourier{.line_integrals = true, .method = FdkMethod::fourier};
const FdkOptions by_direct_sums{.line_integrals = true, .method = FdkMethod::direct};

// Each slice has its own views, of smooth waves that fade towards the detector's ends. So next to nothing lies in the
// part of the interpolation's spectrum that the Fourier method leaves out.
AnyImage wavy_views(const Geometry& geometry) {
  const Grid stack = Grid::centered({64, 15, static_cast<std::int64_t>(geometry.size())});
  std::vector<double> values;
  for (std::int64_t i = 0; i < stack.count(); ++i) {
    const double u = static_cast<double>(i % 64) - 31.5;
    const auto v = static_cast<double>(i / 64 % 15);
    const std::int64_t view = i / 64 / 15;
    values.push_back(std::exp(-u * u / 150) * (3 + std::sin(0.2 * u + 0.3 * v + 0.1 * static_cast<double>(view))));
  }
  return image_of(test_context(), {stack}, values);
}

double from_direct_sums(const Geometry& geometry, const Grid& volume) {
  const AnyImage views = wavy_views(geometry);
  return relative_difference(values_of(fdk(views, geometry, volume, by_fourier, silent)),
                             values_of(fdk(views, geometry, volume, by_direct_sums, silent)));
}

double root_mean_square(const std::vector<double>& a, const std::vector<double>& b) {
  const auto squared = [](double x, double y) { return (x - y) * (x - y); };
  return std::sqrt(std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(), squared) /
                   static_cast<double>(a.size()));
}

}  // namespace

TEST_CASE("the Fourier method gives the direct sums on any grid whose slices hold the rays") {
  const Geometry half_turn = Geometry::circle(90, {}, 180);
  CHECK(from_direct_sums(half_turn, Grid::centered({63, 11, 60})) < 3e-3);
  CHECK(from_direct_sums(half_turn, Grid::centered({63, 1, 60}, {0.1, 1.0, 2.7})) < 3e-3);
  const GridOptions turned{
      .spacing = {0.5, 0.7, 0.4}, .origin = {-9, 2, -14}, .direction = {0.8, 0, 0.6, 0, -1, 0, -0.6, 0, 0.8}};
  CHECK(from_direct_sums(half_turn, Grid({61, 10, 62}, turned)) < 3e-3);
}

TEST_CASE("so it does for any angles, an axis off the middle, and a tilted one") {
  const Grid volume = Grid::centered({63, 7, 60});
  std::vector<double> golden(101);
  for (std::size_t i = 0; i < golden.size(); ++i) golden[i] = -137.508 * static_cast<double>(i);
  CHECK(from_direct_sums(Geometry::at_angles(golden, {.projection_offset_x = 2.3}), volume) < 3e-3);
  CHECK(from_direct_sums(Geometry::circle(4, {}), volume) < 1e-2);
  CHECK(from_direct_sums(Geometry::circle(90, {.in_plane_angle = 2}, 180), volume) < 3e-3);
}

TEST_CASE("it is as close to the phantom as direct sums, and is the default for a large scan unless that is plain") {
  const Phantom head = shepp_logan(256);
  const Scan scan = scan_of(head, Geometry::circle(500, {}, 180), Grid::centered({512, 1}));
  const Grid slice = Grid::centered({512, 1, 512});
  const auto with = [&](const FdkOptions& options) {
    return values_of(fdk(scan.projections, scan.geometry, slice, options));
  };
  const std::vector<double> truth = values_of(draw_phantom(test_context(), head, slice));
  const std::vector<double> fourier = with(by_fourier);
  CHECK(root_mean_square(fourier, truth) <= root_mean_square(with(by_direct_sums), truth));
  CHECK(largest_difference(with({}), fourier) == 0);
  CHECK(largest_difference(with({.plain = true}), with({.plain = true, .method = FdkMethod::direct})) == 0);
}

TEST_CASE("slabs, batches of views and regions give the same volume") {
  const Geometry geometry = Geometry::circle(90, {.in_plane_angle = 2}, 180);
  const AnyImage views = wavy_views(geometry);
  const Grid volume = Grid::centered({63, 11, 60});
  const AnyImage all = fdk(views, geometry, volume, by_fourier);
  const auto plan =
      detail::fdk_plan(views.info(), geometry, volume, by_fourier, {.batch_bytes = 50'000, .slab_bytes = 1});
  const detail::Region region = plan.widened({{5, 3, 7}, {20, 5, 20}});
  DeviceInfo gpu = test_context().device();
  gpu.type = DeviceType::gpu;
  CHECK(relative_difference(compute_region(plan, test_context(), {views}, region, &gpu), values_in(all, region)) <
        1e-5);

  FdkAccumulator total(test_context(), views.grid(), geometry, volume, by_fourier);
  for (const std::int64_t first : {45, 0}) {
    const detail::Region half = detail::whole(views.grid()).with(2, first, 45);
    total.add(image_of(test_context(), {Grid({64, 15, 45})}, values_in(views, half)), first);
  }
  CHECK(relative_difference(values_of(total.volume()), values_of(all)) < 1e-5);
}

TEST_CASE("it refuses a cone, and rays that leave the slices") {
  for (const CircularView& like : {CircularView{300, 450}, CircularView{.out_of_plane_angle = 5}}) {
    const Geometry geometry = Geometry::circle(90, like);
    CHECK_REFUSED(InvalidArgument, "the Fourier method needs parallel rays",
                  fdk(wavy_views(geometry), geometry, Grid::centered({9, 3, 9}), by_fourier));
  }
}
