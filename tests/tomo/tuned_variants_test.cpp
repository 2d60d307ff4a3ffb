// What `clvox tune` may choose for the projectors, and what is compiled when.

#include <algorithm>

#include "clvox/tomo/projector.hpp"
#include "support/forced_variant.hpp"
#include "support/support.hpp"
#include "tomo/fdk_support.hpp"
#include "tune/tuner.hpp"

using namespace clvox;
using namespace clvox::detail;
using namespace clvox::test;

TEST_CASE("the candidates pass their trials, which fail a result that is a thousandth off") {
  const Context context({.cache_directory = ""});
  auto tunables = tomo_tunables(context.device());
  if (!full_run()) {
    tunables.resize(2);
    for (Tunable& tunable : tunables) tunable.candidates.resize(1);
  }
  for (const Tunable& tunable : tunables) {
    CAPTURE(tunable.name);
    const TuningTrial trial = tunable.trial(context);
    for (const KernelChoice& candidate : tunable.candidates) {
      CAPTURE(&candidate - tunable.candidates.data());
      Tuning::of(context).set(tunable.name, candidate);
      const AnyImage result = trial.run();
      CHECK(trial.is_right(result));
      for (float& value : result.write<float>()) value *= 1.001F;
      CHECK_FALSE(trial.is_right(result));
    }
  }
}

TEST_CASE("backprojection takes the tuned block, but not one that is no candidate") {
  const Context context({.cache_directory = ""});
  const DeviceInfo gpu{.type = DeviceType::gpu, .local_memory = 64 << 10, .largest_group = 256};
  const VoxelProjection projection(Geometry::circle(8, {300, 600}), Grid::centered({96, 96, 8}, 2.0), 0, 96,
                                   Grid::centered({64, 64, 64}));
  const auto block_with = [&](const KernelChoice& choice) {
    Tuning::of(context).set(backprojection_choice(gpu, Tilt::none), choice);
    return best_backprojector_variant(context, projection, gpu).block;
  };
  CHECK(block_with({8, 16, 8, 1, 0}) == Index{8, 16, 8});
  CHECK(block_with({7}) == Index{16, 32, 16});
}

TEST_CASE("backprojection leaves room for a second group where one could take all of a core's local memory") {
  const VoxelProjection projection(Geometry::circle(8, {300, 600}), Grid::centered({96, 96, 8}, 1.3), 0, 96,
                                   Grid::centered({64, 64, 64}));
  const auto patch_bytes = [&](std::uint64_t of_core) {
    const DeviceInfo gpu{
        .type = DeviceType::gpu, .local_memory = 64 << 10, .largest_group = 256, .core_local_memory = of_core};
    const BackprojectorVariant variant =
        backprojector_variant(BackprojectorVariant::Kind::tiled, projection, gpu).value();
    return variant.patches * variant.patch_height * variant.patch_pitch * 8;
  };
  CHECK(patch_bytes(64 << 10) < 32 << 10);
  CHECK(patch_bytes(128 << 10) > 32 << 10);
  CHECK(patch_bytes(0) == patch_bytes(128 << 10));
}

TEST_CASE("launches for a small integrated GPU are cut along two axes, and add up to the same volume") {
  const Context context({.profiling = true, .cache_directory = ""});
  const Geometry geometry = Geometry::circle(100, {600, 1200});
  const AnyImage views = noise(context, {Grid::centered({96, 24, 100}, 6.0)}, 1);
  const Grid grid = Grid::centered({150, 33, 150});
  const ForcedVariant forced(context, fdk_variants(context.device()).front().second);
  const Plan plan = fdk_plan(views.info(), geometry, grid, {.plain = true});
  const auto reconstruct = [&](int units) {
    DeviceInfo device = context.device();
    device.type = DeviceType::gpu;
    device.shares_host_memory = true;
    device.compute_units = units;
    const AnyImage out = image_of(context, {grid}, std::vector<double>(grid.count(), -1));
    Step step(context.queue(), {Piece(views)}, {Piece(out)});
    step.variant_for(device);
    plan.enqueue(step);
    const auto records = context.take_profile().records;
    return std::pair(values_of(out), std::ranges::count(records, "backproject_upright", &ProfileRecord::name));
  };
  const auto [whole_volume, few] = reconstruct(100);
  const auto [in_parts, many] = reconstruct(1);
  CHECK(few == 1);
  CHECK(many > 3);
  CHECK(largest_difference(in_parts, whole_volume) == 0);
}

TEST_CASE("scans and volumes of new sizes compile nothing") {
  const ScratchFolder folder;
  const Context context({.cache_directory = folder.path()});
  const auto programs_after = [&](int side, int count) {
    const Geometry geometry = Geometry::circle(count, {300, 600});
    const AnyImage volume = noise(context, {Grid::centered({side, side + 1, side + 2})}, 1);
    const AnyImage views = forward_project(volume, geometry, Grid::centered({2 * side, side + 9}, 2.0));
    fdk(views, geometry, volume.grid(), {.plain = true}).wait();
    back_project(views, geometry, volume.grid()).wait();
    return std::distance(std::filesystem::recursive_directory_iterator(folder.path()), {});
  };
  const auto first = programs_after(21, 12);  // The ramp filter pads both detectors' rows to 96.
  CHECK(first > 3);
  CHECK(programs_after(23, 17) == first);
}
