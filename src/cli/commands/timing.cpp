#include "cli/commands/timing.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <vector>

#include "clvox/runtime/kernel_manager.hpp"
#include "clvox/tomo/phantom.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::cli {

double elapsed_ms(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median_ms(const std::function<void()>& work, const std::function<void()>& finish) {
  const auto sample = [&](int calls) {
    const auto all = [&] {
      for (int i = 0; i < calls; ++i) work();
      finish();
    };
    return elapsed_ms(all) / calls;
  };
  sample(1);
  const double once = sample(1);
  std::vector<double> samples(once > 500 ? 3 : 7);
  for (double& ms : samples) ms = sample(1 + static_cast<int>(20 / once));
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

double median_ms(const Context& context, const std::function<void()>& work) {
  return median_ms(work, [&] { context.finish(); });
}

AnyImage resident_noise(const Context& context, const ImageInfo& info) {
  AnyImage image(context, info);
  detail::visit_type(info.type, [&]<class T>(T) {
    std::minstd_rand random(1);
    const auto view = image.overwrite<T>();
    for (T& value : view) value = static_cast<T>(static_cast<float>(random()) * 0x1p-24F);
  });
  image.buffer().upload().wait();
  return image;
}

double copy_ms(const Context& context, std::uint64_t bytes) {
  const Buffer from = resident_noise(context, {Grid({static_cast<std::int64_t>(bytes / 4)})}).buffer();
  const Buffer to = context.buffers().allocate(bytes);
  const Kernel copy = KernelManager(context, R"(
    kernel void copy(global const float4* from, global float4* to, long count) {
      if (get_global_id(0) < count) to[get_global_id(0)] = from[get_global_id(0)];
    })")
                          .kernel("copy");
  const auto count = static_cast<std::int64_t>(bytes / 16);
  return std::min(median_ms(context, [&] { to.copy_from(from); }),
                  median_ms(context, [&] { copy.launch({.size = {count}}, reads(from), overwrites(to), count); }));
}

TimedScan::TimedScan(const Context& context, int side, double tilt)
    : geometry(Geometry::circle(side * 720 / 512, {.source_to_isocenter = side * 1500.0 / 512,
                                                   .source_to_detector = side * 3000.0 / 512,
                                                   .in_plane_angle = tilt})),
      projections(project_phantom(context, shepp_logan(side / 2.0), geometry,
                                  Grid::centered({side * 3 / 2, side * 3 / 2}, 2.0))),
      volume(context, {Grid::centered({side, side, side})}) {}

}  // namespace clvox::cli
