#include <algorithm>
#include <chrono>

#include "clvox/clvox.hpp"
#include "measure.hpp"
#include "sph.hpp"

namespace clvox::bench {
namespace {

// The time on the calling thread, in bursts too short to fill the driver's queue.
void launch_row(const Context& context) {
  const KernelManager kernels(context, R"(
    kernel void scale(global const float* in, global float* out, float factor, int count) {
      if (get_global_id(0) < count) out[get_global_id(0)] = factor * in[get_global_id(0)];
    })");
  const AnyImage in = resident_noise(context, {Grid({256})});
  const AnyImage out(context, in.info());
  constexpr int burst = 200;
  std::vector<double> samples(51);
  for (double& ms : samples) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < burst; ++i)
      kernels.kernel("scale").launch({.size = {256}}, reads(in), overwrites(out), 2.0F, 256);
    ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / burst;
    context.finish();
  }
  std::sort(samples.begin(), samples.end());
  report("Host cost of a cached launch", "clvox", samples[samples.size() / 2]);
}

void expression_rows(const Context& context) {
  const std::int64_t side = context.device().type == DeviceType::cpu ? 256 : 512;
  const ImageInfo info{Grid({side, side, side})};
  const AnyImage a = resident_noise(context, info);
  const AnyImage b = resident_noise(context, info);
  const AnyImage out(context, info);
  const std::string row = "Expression a * 2 + sqrt(b)";
  report(row, "clvox", median_ms(context, [&] { assign(out, a * 2 + sqrt(b)); }));
  // It moves three volumes, and a copy two.
  report(row, "same bytes at the copy's rate", 1.5 * copy_ms(context, info.bytes()));

  const sph::Pairs pairs = sph::random_pairs(context, 10'000'000);
  const Kernel kernel = sph::build_kernel(context);
  const std::string sph_row = "SPH gradient of 10^7 pairs as an expression";
  report(sph_row, "clvox", median_ms(context, [&] { sph::run_expression(pairs); }));
  report(sph_row, "hand-written kernel", median_ms(context, [&] { sph::run_kernel(kernel, pairs); }));
}

// Chunks pass from pinned host images through the Gaussian into others. Each stage is also timed alone.
void streaming_row(const Context& context) {
  constexpr int chunks = 128;
  const Grid grid({512, 512, 16});
  std::vector<Image<float>> inputs;
  std::vector<Image<float>> outputs;
  for (int i = 0; i < chunks; ++i) {
    const auto pixels = inputs.emplace_back(context, grid, 1, HostMemory::pinned).overwrite();
    std::generate(pixels.begin(), pixels.end(), [n = i]() mutable { return static_cast<float>(n++ % 251); });
    outputs.emplace_back(context, grid, 1, HostMemory::pinned);
  }
  const auto upload = [&](int i) {
    inputs[i].write().close();  // As if the application had filled it anew.
    inputs[i].buffer().upload();
  };
  const auto smooth = [&](int i) { gaussian(inputs[i], {.sigma = 2.0}, {.out = outputs[i]}); };
  const auto download = [&](int i) { outputs[i].buffer().download(); };
  const auto for_all = [](const auto&... stages) {
    for (int i = 0; i < chunks; ++i) (stages(i), ...);
  };

  const double streamed = median_ms(context, [&] { for_all(upload, smooth, download); });
  const double uploading = median_ms(context, [&] { for_all(upload); });
  const double smoothing = median_ms(context, [&] { for_all(smooth); });
  // Something must be on the device to download. Saying that it was written costs no time.
  const auto touch = [&](int i) { outputs[i].buffer().native(); };
  const double downloading = median_ms(context, [&] { for_all(touch, download); });
  const double duplex = median_ms(context, [&] { for_all(upload, touch, download); });
  const std::string row = "Streamed upload, Gaussian and download of 2 GiB";
  report(row, "clvox", streamed);
  report(row, "slowest stage", std::max({uploading, smoothing, downloading}));
  report(row, "transfers both ways at once", duplex);
}

}  // namespace

void runtime_rows(const Context& context) {
  launch_row(context);
  expression_rows(context);
  if (!context.device().shares_host_memory) streaming_row(context);
}

}  // namespace clvox::bench
