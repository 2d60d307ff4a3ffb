// Smooths a stream of frames. While one is computed, the next is uploaded and the one before is downloaded.
// Open the trace in Perfetto to see the three queues. Usage: overlapped_streaming [TRACE.json]

#include <algorithm>
#include <clvox/clvox.hpp>
#include <cmath>
#include <iostream>
#include <vector>

namespace {

constexpr std::int64_t side = 1024;
constexpr int frames = 24;
constexpr int in_flight = 3;

struct Slot {
  clvox::Image<float> in;
  clvox::Image<float> out;
};

// A ramp along x that differs from frame to frame.
float pixel(int frame, std::int64_t index) { return static_cast<float>(10 * frame + index % side); }

void produce(const Slot& slot, int frame) {
  const auto view = slot.in.overwrite();
  for (std::int64_t i = 0; i < side * side; ++i) view[i] = pixel(frame, i);
}

// A Gaussian leaves a ramp as it is, away from its ends.
float error_of(const Slot& slot, int frame) {
  const auto view = slot.out.read();  // Waits for this frame's download only.
  float error = 0;
  for (std::int64_t i = 0; i < side * side; ++i) {
    if (i % side < 16 || i % side >= side - 16) continue;
    error = std::isfinite(view[i]) ? std::max(error, std::abs(view[i] - pixel(frame, i))) : INFINITY;
  }
  return error;
}

}  // namespace

int main(int argc, char** argv) try {
  // Where host and device share memory, zero copy would leave no transfers to show.
  const clvox::Context gpu({.profiling = true, .zero_copy = false});
  const auto pinned = [&] { return clvox::Image<float>(gpu, clvox::Grid({side, side}), 1, clvox::HostMemory::pinned); };
  std::vector<Slot> ring;
  ring.reserve(in_flight);
  for (int i = 0; i < in_flight; ++i) ring.push_back({pinned(), pinned()});

  float error = 0;
  for (int frame = 0; frame < frames + in_flight; ++frame) {
    const Slot& slot = ring[frame % in_flight];
    if (frame == in_flight) gpu.buffers().reset_stats();
    if (frame >= in_flight) error = std::max(error, error_of(slot, frame - in_flight));
    if (frame >= frames) continue;
    produce(slot, frame);
    // None of these three waits. Each has its own queue, and the images put them in order.
    slot.in.buffer().upload();
    clvox::gaussian(slot.in, {.sigma = 2.0}, {.out = slot.out});
    slot.out.buffer().download();
  }

  const clvox::Profile profile = gpu.take_profile();
  profile.write_trace(argc > 1 ? argv[1] : "overlapped_streaming.json");
  for (const clvox::ProfileTotal& total : profile.totals()) {
    std::cout << total.name << ": " << total.count << " in " << total.seconds * 1e3 << " ms\n";
  }
  const clvox::MemoryStats stats = gpu.buffers().stats();
  const auto allocations = stats.allocations + stats.host_allocations;
  std::cout << "largest error " << error << ", " << allocations << " allocations after the ring was filled\n";
  return error < 1e-2 && allocations == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
