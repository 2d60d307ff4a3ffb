#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>

#include "clvox/runtime/kernel_manager.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::bench {

double median_ms(const std::function<void()>& work, const std::function<void()>& finish) {
  const auto sample = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) work();
    finish();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / calls;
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

void report(const std::string& row, const std::string& who, double ms) {
  std::cout << nlohmann::json{{"row", row}, {"who", who}, {"ms", ms}} << std::endl;
}

void report_scratch(const std::string& row, std::uint64_t bytes) {
  std::cout << nlohmann::json{{"row", row}, {"scratch", bytes}} << std::endl;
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

}  // namespace clvox::bench
