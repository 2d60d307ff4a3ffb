// How the work of resampling is laid out.

#include "engines/sampling/sampling.hpp"

namespace clvox::detail {
namespace {

bool is_volume(const Grid& grid) { return grid.size(1) > 1 && grid.size(2) > 1; }

SamplingVariant volume_variant(DeviceType type, const KernelChoice& choice) {
  return {.group = {choice[0], choice[1], choice[2]}, .run_axis = type == DeviceType::cpu ? 0 : 2, .run = choice[3]};
}

}  // namespace

Candidates sampling_candidates(bool cubic, DeviceType type, std::size_t largest_group) {
  Candidates all{cubic ? "resample.cubic" : "resample.linear"};
  if (type == DeviceType::cpu) {
    // A compact block keeps what it reads in the cache, however it is turned.
    const int deep = largest_group >= 128 ? 8 : 4;
    all.choices = {{1, 16, deep, 32}, {1, 16, deep, 64}, {1, 8, 4, 128}, {1, 8, deep, 32}};
    return all;
  }
  const int items = largest_group >= 256 ? 256 : 64;
  for (const int run : {16, 8}) {
    for (const int width : {cubic ? 8 : 32, 16, cubic ? 4 : 8}) all.add({width, items / width, 1, run});
  }
  return all;
}

SamplingVariant sampling_variant(DeviceType type, std::size_t largest_group, const Grid& output) {
  if (is_volume(output)) return volume_variant(type, sampling_candidates(false, type, largest_group).choices[0]);
  if (type == DeviceType::cpu) {
    if (output.axes() == 1) return {.run_axis = 0, .run = 1024};
    return {.group = {1, 16, 1}, .run_axis = 0, .run = 128};
  }
  const std::int64_t items = largest_group >= 256 ? 256 : 64;
  if (output.size(1) == 1) return {.group = {items, 1, 1}, .run_axis = 2, .run = 16};
  return {.group = {16, items / 16, 1}, .run_axis = 1, .run = 16};
}

SamplingVariant sampling_variant(const Step& step, bool cubic, const Grid& output) {
  if (const auto forced = Tuning::of(step.context()).forced<SamplingVariant>()) return *forced;
  const DeviceInfo& device = step.device();
  if (!is_volume(output)) return sampling_variant(device.type, device.largest_group, output);
  return volume_variant(device.type, sampling_candidates(cubic, device.type, device.largest_group).chosen(step));
}

}  // namespace clvox::detail
