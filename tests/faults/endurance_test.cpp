#include <malloc.h>

#include <array>
#include <random>

#include "clvox/clvox.hpp"
#include "faults/pipelines.hpp"
#include "support/layer.hpp"

using namespace clvox;
using namespace clvox::test;

// Sanitizers replace malloc, and count for themselves.
extern "C" __attribute__((weak)) std::size_t __sanitizer_get_current_allocated_bytes();  // NOLINT(bugprone-reserved-*)

namespace {

struct Holdings {
  std::int64_t host_bytes;
  std::int64_t device_bytes;
  std::int64_t objects;
};

Holdings holdings_of(const Context& context) {
  context.finish();
  const auto heap = mallinfo2();
  const std::size_t host = __sanitizer_get_current_allocated_bytes != nullptr
                               ? __sanitizer_get_current_allocated_bytes()
                               : heap.uordblks + heap.hblkhd;
  return {static_cast<std::int64_t>(host), layer_control().live_bytes(), layer_control().live_objects()};
}

// New parameters each time, a refusal and a cancellation.
bool varied_calls(const Context& context) {
  static std::mt19937 random(1);
  const double level = std::uniform_real_distribution(1.0, 2.0)(random);
  const Grid grid({static_cast<std::int64_t>(level * 8), 9, 7});
  const AnyImage image = image_of(context, {grid}, std::vector(grid.count(), level));
  CHECK_THROWS_AS(gaussian(image, {.sigma = -level}), InvalidArgument);
  CHECK_THROWS_AS(gaussian(image, {.sigma = 1.0}, {.progress = [](double) { return false; }}), Cancelled);
  return relative_difference(values_of(gaussian(image, {.sigma = 1 + level / 1000})), values_of(image)) < 1e-5;
}

}  // namespace

TEST_CASE("10,000 mixed operations leave host memory, device memory and OpenCL objects flat") {
  constexpr std::array pipelines{filter_chain, filter_in_tiles, own_kernel, fourier_shift, small_solve, varied_calls};
  for (const bool zero_copy : {false, true}) {
    CAPTURE(zero_copy);
    const Context context(small_staging(zero_copy));
    // A round has 11 operations, and the two contexts share the count.
    const auto run_rounds = [&](int rounds) {
      int wrong = 0;
      for (int round = 0; round < rounds; ++round) {
        for (const auto pipeline : pipelines) wrong += pipeline(context) ? 0 : 1;
      }
      CHECK(wrong == 0);
      return holdings_of(context);
    };
    const Holdings early = run_rounds(60);
    const Holdings late = run_rounds(460);
    // Events stay with the pool's blocks, and which blocks those are varies a little.
    CHECK(late.objects <= early.objects + 20);
    CHECK(late.device_bytes <= early.device_bytes + (64 << 10));
    CHECK(late.host_bytes <= early.host_bytes + (256 << 10));
  }
}
