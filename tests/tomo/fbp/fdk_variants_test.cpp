// Every backprojection kernel against double-precision loops. The volumes reach beyond the field of view.

#include <cmath>

#include "engines/fft/group_fft.hpp"
#include "support/forced_variant.hpp"
#include "support/pieces.hpp"
#include "support/support.hpp"
#include "tomo/fdk_support.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

const FdkOptions plain_fdk{.plain = true};
const CircularView upright{.source_to_isocenter = 300, .source_to_detector = 450};

// Noise, unlike a phantom, shows every misplaced pixel.
Scan noisy_scan(const Geometry& geometry, const GridOptions& detector, PixelType type = PixelType::float32) {
  const Grid grid({61, 47, static_cast<std::int64_t>(geometry.size())}, detector);
  return {noise(test_context(), {grid, type}, 1), geometry};
}

const GridOptions centred{.spacing = {1.5, 1.6, 1}, .origin = {-45.1, -36.3, 0}};
const Grid volume = Grid::centered({53, 67, 35}, 0.9);

void check_all_variants(const Scan& scan, const Grid& grid) {
  const std::vector<double> expected = fdk_by_loops(scan, grid);
  for (const auto& variant : fdk_variants(test_context().device())) {
    CAPTURE(variant.first);
    const ForcedVariant forced(test_context(), variant.second);
    const AnyImage out = image_of(test_context(), {grid}, std::vector<double>(grid.count(), NAN));
    out.buffer().upload();
    const auto plan = detail::fdk_plan(scan.projections.info(), scan.geometry, grid, plain_fdk);
    detail::execute(plan, test_context(), {scan.projections}, {.out = out});
    CHECK(difference_where_defined(values_of(out), expected) < 3e-5);
  }
}

Geometry wobbling(int count, double size) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> wobble(-size, size);
  std::vector<CircularView> views = Geometry::circle(count, upright, -360).views();
  for (CircularView& view : views) {
    for (double* value : {&view.source_to_isocenter, &view.source_to_detector, &view.gantry_angle,
                          &view.projection_offset_x, &view.projection_offset_y, &view.out_of_plane_angle,
                          &view.in_plane_angle, &view.source_offset_x, &view.source_offset_y}) {
      *value += wobble(random);
    }
  }
  return Geometry(views);
}

}  // namespace

TEST_CASE("every variant is right on an upright circle") {
  check_all_variants(noisy_scan(Geometry::circle(24, upright), centred), volume);
}

TEST_CASE("the upright kernel is right for voxels of any height, in a wide cone and on rows that go either way") {
  // The magnification varies by a third, so the blocks of a volume take long runs, short ones and none.
  const Geometry geometry = Geometry::circle(35, {.source_to_isocenter = 55, .source_to_detector = 88});
  const GridOptions flipped{
      .spacing = {1.5, 1.6, 1}, .origin = {-45.1, 36.3, 0}, .direction = {1, 0, 0, 0, -1, 0, 0, 0, 1}};
  const DeviceInfo device = test_context().device();
  for (const auto& [height, per_row] : {std::pair(0.09, 4), {0.31, 4}, {0.55, 2}, {0.8, 1}, {1.15, 1}, {2.1, 0}}) {
    CAPTURE(height);
    const Scan scan = noisy_scan(geometry, per_row % 2 == 0 ? centred : flipped);
    const Grid grid = Grid::centered({37, 49, 35}, {0.7, height, 0.7});
    const detail::BackprojectorPicker pick = [&, wanted = per_row](const detail::VoxelProjection& projection) {
      const int side = wanted == 0 ? 8 : 16;
      const detail::KernelChoice choice{side, wanted <= 1 ? 16 : 32, side, wanted == 1 ? 2 : 1, 0};
      const auto variant = backprojector_variant(choice, projection, with_type(device, DeviceType::gpu)).value();
      CHECK(variant.per_row == wanted);
      return variant;
    };
    const ForcedVariant forced(test_context(), pick);
    CHECK(difference_where_defined(values_of(fdk(scan.projections, geometry, grid, plain_fdk)),
                                   fdk_by_loops(scan, grid)) < 3e-5);
  }
}

TEST_CASE("every variant is right with an in-plane angle, turning backwards") {
  CircularView tilted = upright;
  tilted.in_plane_angle = 359.15;
  tilted.projection_offset_x = -0.77;
  check_all_variants(noisy_scan(Geometry::circle(24, tilted, -360), centred), volume);
}

TEST_CASE("every variant is right when all nine parameters change from view to view") {
  check_all_variants(noisy_scan(wobbling(29, 1.5), centred), volume);
}

TEST_CASE("every variant is right on an oblique volume, from a flipped integer detector") {
  const Grid oblique({40, 41, 19}, {.spacing = {0.8, 0.9, 1},
                                    .origin = {-5, -20, -9},
                                    .direction = {0.8, -0.6, 0, 0.6, 0.8, 0, 0, 0, 1},
                                    .start = {-3, 2, 1}});
  const GridOptions flipped{
      .spacing = {1.5, 1.6, 1}, .origin = {45.1, 36.3, 0}, .direction = {-1, 0, 0, 0, -1, 0, 0, 0, 1}};
  check_all_variants(noisy_scan(Geometry::circle(24, upright), flipped, PixelType::int16), oblique);
}

TEST_CASE("parallel rays on a GPU give the sums of the CPU's kernel, also where the volume is beyond the detector") {
  const Scan scan = noisy_scan(Geometry::circle(37, {.gantry_angle = 3}, 180), centred);
  for (const Grid& grid : {Grid::centered({130, 3, 70}, {0.83, 38.0, 0.71}), Grid::centered({40, 1, 41}, 3.3)}) {
    const auto plan = detail::fdk_plan(scan.projections.info(), scan.geometry, grid, plain_fdk);
    const auto as_on = [&](DeviceType type) {
      return values_of(execute_as_on(with_type(test_context().device(), type), plan, {scan.projections}));
    };
    CHECK(relative_difference(as_on(DeviceType::gpu), as_on(DeviceType::cpu)) < 3e-5);
  }
}

TEST_CASE("small batches add up to the same volume") {
  const Scan scan = noisy_scan(wobbling(29, 1.5), centred);
  const auto plan =
      detail::fdk_plan(scan.projections.info(), scan.geometry, volume, plain_fdk, {.batch_bytes = 80'000});
  CHECK(difference_where_defined(values_of(detail::execute(plan, test_context(), {scan.projections}, {})),
                                 fdk_by_loops(scan, volume)) < 3e-5);
}

TEST_CASE("rows that are too long for a group are filtered alike in several turns") {
  const Scan scan = noisy_scan(Geometry::circle(24, upright), centred);
  const ForcedVariant forced(test_context(), detail::LongestGroupLine{32});
  CHECK(difference_where_defined(values_of(fdk(scan.projections, scan.geometry, volume, plain_fdk)),
                                 fdk_by_loops(scan, volume)) < 3e-5);
}

TEST_CASE("voxels far larger than pixels, and a single slice, find a kernel that fits") {
  const Scan scan = noisy_scan(Geometry::circle(24, upright), centred);
  for (const Grid& grid : {Grid::centered({9, 9, 9}, 12.0), Grid::centered({40, 1, 40}, 1.0)}) {
    CHECK(difference_where_defined(values_of(fdk(scan.projections, scan.geometry, grid, plain_fdk)),
                                   fdk_by_loops(scan, grid)) < 3e-5);
  }
}

TEST_CASE("every variant gives a region from only the detector rows that it needs") {
  const Scan scan = noisy_scan(wobbling(29, 1.5), centred);
  for (const auto& variant : fdk_variants(test_context().device())) {
    CAPTURE(variant.first);
    const ForcedVariant forced(test_context(), variant.second);
    const auto plan = detail::fdk_plan(scan.projections.info(), scan.geometry, volume, plain_fdk);
    const AnyImage all = detail::execute(plan, test_context(), {scan.projections}, {});
    CHECK(plan.needs(0, detail::whole(volume).with(1, 30, 4)).size[1] < 20);
    std::mt19937 random(3);
    for (int turn = 0; turn < 4; ++turn) {
      CAPTURE(turn);
      const auto region = random_region(volume, random);
      CHECK(relative_difference(compute_region(plan, test_context(), {scan.projections}, region),
                                values_in(all, region)) < 1e-5);
    }
  }
}

TEST_CASE("with the defaults all variants agree, and give a region from only the rows that it needs") {
  // A tilted short scan with its axis off the middle, in voxels of over two pixels, takes every step that FDK has.
  const Scan scan = noisy_scan(Geometry::circle(30, {300, 450, 0, 9, 0, 0, 3}, 260), centred);
  const Grid grid = Grid::centered({25, 23, 25}, 2.3);
  const Call quiet{.notify = [](const Notice&) {}};
  const AnyImage all = fdk(scan.projections, scan.geometry, grid, {.line_integrals = true}, quiet);
  DeviceInfo gpu = test_context().device();
  gpu.type = DeviceType::gpu;
  for (const auto& variant : fdk_variants(test_context().device())) {
    CAPTURE(variant.first);
    const ForcedVariant forced(test_context(), variant.second);
    const auto plan = detail::fdk_plan(scan.projections.info(), scan.geometry, grid, {});
    CHECK(plan.needs(0, detail::whole(grid).with(1, 11, 1)).size[1] < 20);
    std::mt19937 random(3);
    for (const detail::Region& region :
         {detail::whole(grid), random_region(grid, random), random_region(grid, random)}) {
      CHECK(relative_difference(compute_region(plan, test_context(), {scan.projections}, region, &gpu),
                                values_in(all, region)) < 3e-5);
    }
  }
}
