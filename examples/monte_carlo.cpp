// Estimates pi from far more random points than the device has work-items, with the same result for any launch.

#include <clvox/clvox.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <numbers>

namespace {

// The test is in integers, so that no rounding can differ between devices.
constexpr const char* source = R"(
#include <clvox/grid_stride.cl>
#include <clvox/random.cl>

uint in_circle(ulong x, ulong y) { return x * x + y * y < 1UL << 62; }

kernel void count_hits(volatile global uint* total, long blocks, uint seed) {
  uint hits = 0;
  CLVOX_FOR_EACH(i, blocks) {
    // One block of Philox is four 32-bit words: two points.
    const uint4 words = clvox_philox((uint4)((uint)i, (uint)(i >> 32), 0, 0), (uint2)(seed, 0)) >> 1;
    hits += in_circle(words.x, words.y) + in_circle(words.z, words.w);
  }
  atomic_add(total, hits);
})";

constexpr std::int64_t blocks = 50'000'000;
constexpr std::uint32_t seed = 2024;

std::uint32_t count_hits(const clvox::Context& context, const clvox::Kernel& kernel, const clvox::Launch& launch) {
  const clvox::Image<std::uint32_t> total(context, clvox::Grid({1}));
  total.overwrite()[0] = 0;
  kernel.launch(launch, clvox::updates(total), blocks, seed);
  return total.read()[0];
}

}  // namespace

int main() try {
  const clvox::Context context;
  const clvox::Kernel kernel = clvox::KernelManager(context, source).kernel("count_hits");

  // grid_stride() fills the device, and each work-item loops. A launch of any other size draws the same points.
  const clvox::Launch filling = kernel.grid_stride(blocks);
  const std::uint32_t hits = count_hits(context, kernel, filling);
  const std::uint32_t hits_again = count_hits(context, kernel, {.size = {3'000'017}});

  const double points = 2.0 * blocks;
  const double estimate = 4.0 * hits / points;
  const double share = std::numbers::pi / 4;
  const double standard_error = 4 * std::sqrt(share * (1 - share) / points);
  std::cout << "pi is about " << estimate << " +- " << standard_error << ", from " << points << " points on "
            << filling.size[0] << " work-items\n"
            << "another launch size gives " << (hits == hits_again ? "the same" : "a different") << " count\n";
  return hits == hits_again && std::abs(estimate - std::numbers::pi) < 4 * standard_error ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
