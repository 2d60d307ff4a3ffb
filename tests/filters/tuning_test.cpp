// The kernel variants that can be tuned, and what does and does not need a build.

#include "clvox/clvox.hpp"
#include "engines/separable/separable.hpp"
#include "filters/operation_runner.hpp"
#include "support/pieces.hpp"
#include "tune/trials.hpp"

using namespace clvox;
using namespace clvox::test;
using detail::Tuning;

namespace {

std::vector<detail::Tunable> small_tunables(const Context& context) {
  return detail::filter_tunables(context.device(), detail::TrialVolume(Grid({132, 70, 67})));
}

/// A context that counts its programs by the files that it keeps them in.
struct CountedBuilds {
  ScratchFolder folder;
  Context context{{.cache_directory = folder.path()}};

  std::ptrdiff_t count() const {
    return std::ranges::count_if(std::filesystem::recursive_directory_iterator(folder.path()),
                                 [](const auto& entry) { return entry.is_regular_file(); });
  }
};

}  // namespace

TEST_CASE("the filters' candidates pass their trials, which a wrong result does not") {
  const Context context;
  const auto tunables = small_tunables(context);
  REQUIRE(tunables.size() > 5);
  for (const detail::Tunable& tunable : tunables) {
    if (!full_run() && &tunable != tunables.data() && tunable.name != "statistics") continue;
    CAPTURE(tunable.name);
    const detail::TuningTrial trial = tunable.trial(context);
    for (const auto& candidate : tunable.candidates) {
      CAPTURE(&candidate - tunable.candidates.data());
      Tuning::of(context).set(tunable.name, candidate);
      CHECK(trial.is_right(trial.run()));
    }
    const AnyImage result = trial.run();
    std::vector<double> values = values_of(result);
    for (double& value : values) value *= 1.001;
    CHECK_FALSE(trial.is_right(image_of(context, result.info(), values)));
    Tuning::of(context).set(tunable.name, {});
  }
}

TEST_CASE("a filter follows a tuning that is among its candidates, and ignores any other") {
  const Context context({.profiling = true});
  const AnyImage image = noise(context, {Grid({67, 37, 23})}, 1);
  const DeviceInfo gpu = device_kinds()[1];
  const auto bound = OperationRunner("gaussian").set("sigma", PerAxis<double>(1.0)).bound();
  const auto launches_with = [&](const std::vector<int>& choice) {
    Tuning::of(context).set("gaussian.radius4", choice);
    compute_region(bound.plan(image.info(), {}), context, {image}, detail::whole(image.grid()), &gpu);
    std::string names;
    for (const ProfileRecord& record : context.take_profile().records) names += record.name + " ";
    return names;
  };
  CHECK(launches_with({3, 64, 8, 8}).find("separable_strips") != std::string::npos);
  for (const auto& unfit : {std::vector{3, 100, 8, 4}, {3}, {}, {1, 512, 8}, {-1}}) {
    CHECK(launches_with(unfit).find("separable_fused") != std::string::npos);
  }
}

TEST_CASE("a new size of image builds nothing") {
  std::vector<std::string_view> names{"gaussian"};
  if (full_run()) {
    names.insert(names.end(),
                 {"smoothing-recursive-gaussian", "laplacian-of-gaussian", "mean", "median", "dilate", "laplacian",
                  "resample", "distance", "label", "maximum-projection", "binary-threshold", "otsu-threshold", "crop"});
  }
  const std::vector<DeviceInfo> kinds = device_kinds();
  for (const std::string_view name : names) {
    for (const DeviceInfo& kind : {kinds[0], kinds[1]}) {
      INFO(name, " on ", kind.name);
      const CountedBuilds builds;
      const auto run = [&](const std::vector<std::int64_t>& size) {
        const AnyImage image = noise(builds.context, {Grid(size)}, 2);
        const detail::BoundOptions bound = OperationRunner(name).bound();
        const detail::Plan plan = last_pass(bound, image).plan;
        compute_region(plan, builds.context, {image}, detail::whole(plan.outputs[0].grid), &kind);
        return builds.count();
      };
      const auto first = run({64, 40, 36});
      CHECK(first > 0);
      CHECK(run({67, 37, 35}) == first);
      CHECK(run({1101, 33, 34}) == first);
    }
  }
}

TEST_CASE("a new sigma builds nothing if it has the same radius, or on a CPU any") {
  const CountedBuilds builds;
  const AnyImage image = noise(builds.context, {Grid({40, 40, 40})}, 3);
  gaussian(image, {.sigma = 1.0});
  const auto first = builds.count();
  CHECK(first > 0);
  gaussian(image, {.sigma = 1.1});
  if (builds.context.device().type == DeviceType::cpu) gaussian(image, {.sigma = {0.5, 3, 9}});
  CHECK(builds.count() == first);
}

TEST_CASE("the default Gaussian keeps fewer sums on AMD's GPUs than on NVIDIA's, and fewer still on Intel's") {
  const auto default_for = [](DeviceMaker maker, std::size_t radius, DriverKind driver = {}) {
    DeviceInfo device;
    device.type = DeviceType::gpu;
    device.maker = maker;
    device.driver_kind = maker == DeviceMaker::nvidia ? DriverKind::nvidia : driver;
    device.largest_group = 256;
    device.local_memory = 64 << 10;
    const std::vector<double> taps(radius + 1, 1);
    const detail::Separable filter{{taps, taps, taps}, {Grid({99, 99, 99})}, PixelType::float32};
    return separable_variant(filter, device, separable_candidates(filter, device).choices.front());
  };
  CHECK(std::holds_alternative<detail::StripsVariant>(default_for(DeviceMaker::nvidia, 41)));
  CHECK(std::get<detail::FusedVariant>(default_for(DeviceMaker::amd, 4)).rows_each == 8);
  CHECK(std::holds_alternative<detail::StripsVariant>(default_for(DeviceMaker::amd, 40)));
  CHECK(std::get<detail::PassesVariant>(default_for(DeviceMaker::amd, 41)).values_each == 32);
  CHECK(std::get<detail::FusedVariant>(default_for(DeviceMaker::intel, 4)).rows_each == 4);
  CHECK(std::holds_alternative<detail::StripsVariant>(default_for(DeviceMaker::intel, 6)));
  CHECK(std::holds_alternative<detail::StripsVariant>(default_for(DeviceMaker::intel, 21)));
  CHECK(std::holds_alternative<detail::FusedVariant>(default_for(DeviceMaker::intel, 8, DriverKind::intel)));
  CHECK(std::get<detail::PassesVariant>(default_for(DeviceMaker::intel, 22)).values_each == 16);
}

TEST_CASE("the default Gaussian leaves room for a second group where one could take all of a core's local memory") {
  const std::vector<double> taps(5, 1);
  const detail::Separable filter{{taps, taps, taps}, {Grid({99, 99, 99})}, PixelType::float32};
  const auto tile_bytes = [&](std::uint64_t of_core) {
    const DeviceInfo device{
        .type = DeviceType::gpu, .local_memory = 64 << 10, .largest_group = 256, .core_local_memory = of_core};
    const auto fused = std::get<detail::FusedVariant>(
        separable_variant(filter, device, separable_candidates(filter, device).choices.front()));
    return fused.buffers * (fused.tile_y + 8) * (fused.tile_x + 4) * 2 * 4;
  };
  CHECK(tile_bytes(64 << 10) < 32 << 10);
  CHECK(tile_bytes(128 << 10) > 32 << 10);
  CHECK(tile_bytes(0) == tile_bytes(128 << 10));
}
