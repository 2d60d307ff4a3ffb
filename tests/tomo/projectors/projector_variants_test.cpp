#include "support/forced_variant.hpp"
#include "support/support.hpp"
#include "tomo/joseph_support.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("the projector pair is right in the variants of the other kind of device, and with long offsets") {
  DeviceInfo other = test_context().device();
  other.type = other.type == DeviceType::cpu ? DeviceType::gpu : DeviceType::cpu;
  DeviceInfo narrow = other;
  narrow.type = DeviceType::gpu;
  narrow.largest_group = std::min<std::size_t>(narrow.largest_group, 64);
  for (unsigned seed = 0; seed < (full_run() ? 5 : 1) * setup_kinds; ++seed) {
    CAPTURE(seed);
    const Setup setup = random_setup(100 + seed);
    if (full_run() || setup.geometry.detector_radius() == 0) check_projector_pair(setup, other);
    if (full_run() || setup.geometry.detector_radius() != 0) {
      const ForcedVariant forced(test_context(), detail::LongOffsets());
      check_projector_pair(setup, narrow);
    }
  }
}

TEST_CASE(
    "the adjoint by fans is right for fine and coarse pixels, flipped rows, parallel rays, a near detector and "
    "cylinders") {
  const DeviceInfo gpu = with_type(test_context().device(), DeviceType::gpu);
  const Grid volume = Grid::centered({19, 21, 17}, {1.1, 0.9, 1.0});
  const auto check = [&](const std::string& kind, const CircularView& like, const Grid& detector, double radius = 0) {
    const Setup setup{kind, Geometry(Geometry::circle(5, like).views(), radius), detector, volume};
    REQUIRE(setup.scan()->rays_per_voxel_in_fans());
    check_projector_pair(setup, gpu);
  };
  const GridOptions flipped{.spacing = {1.7, 2.1}, .origin = {-20, 24}, .direction = {1, 0, 0, -1}};
  check("coarse and flipped", {70, 130, 43, 2, -1}, Grid({33, 23}, flipped));
  check("finer than the taps", {70, 130, 43}, Grid::centered({41, 260}, {1.1, 0.17}));
  check("parallel", {.gantry_angle = 11}, Grid::centered({35, 37}, 0.73));
  check("detector inside", {70, 74, 20}, Grid::centered({35, 37}, 0.9));
  check("cylinder about the source", {70, 130, 43}, Grid::centered({61, 47}, 0.9), 130);
  check("tight cylinder, shifted", {70, 130, 43, 5, -1}, Grid::centered({61, 47}, 0.9), 31);
}
