// A filter of one's own: the morphological gradient of a 2D image of any pixel type.

#include <algorithm>
#include <clvox/clvox.hpp>
#include <iostream>
#include <vector>

namespace {

constexpr const char* source = R"(
kernel void gradient(global const T* in, global T* out, long width, long height, int radius) {
  const long x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;  // The launch is rounded up to whole groups.
  T low = in[y * width + x], high = low;
  for (long v = max(y - radius, 0L); v <= min(y + radius, height - 1); ++v) {
    for (long u = max(x - radius, 0L); u <= min(x + radius, width - 1); ++u) {
      low = min(low, in[v * width + u]);
      high = max(high, in[v * width + u]);
    }
  }
  out[y * width + x] = high - low;
})";

/// The largest value less the smallest in the box around each pixel. It returns without waiting.
clvox::AnyImage morphological_gradient(const clvox::AnyImage& image, int radius) {
  const clvox::Grid& grid = image.grid();
  if (grid.axes() != 2 || image.components() != 1) throw clvox::InvalidArgument("gradient: takes 2D scalar images");
  clvox::AnyImage result(image.context(), image.info());
  // The context compiles the source once for each pixel type.
  clvox::KernelManager(image.context(), source)
      .kernel("gradient", {{"T", image.type()}})
      .launch({.size = grid.sizes()}, clvox::reads(image), clvox::overwrites(result), grid.size(0), grid.size(1),
              radius);
  return result;
}

// On a ramp the gradient is the rise across the box, which the image's border cuts short.
template <class T>
int wrong_pixels(const clvox::Context& gpu) {
  constexpr int width = 70;
  constexpr int height = 20;
  constexpr int radius = 2;
  std::vector<T> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) pixels.push_back(static_cast<T>(x + 5 * y));
  }
  const auto ramp = clvox::Image<T>::wrap(gpu, pixels.data(), clvox::Grid({width, height}));
  const auto result = morphological_gradient(ramp, radius).template read<T>();

  const auto span = [&](int at, int size) { return std::min(at + radius, size - 1) - std::max(at - radius, 0); };
  int wrong = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) wrong += result[y * width + x] == span(x, width) + 5 * span(y, height) ? 0 : 1;
  }
  return wrong;
}

}  // namespace

int main() try {
  const clvox::Context gpu;
  const int wrong = wrong_pixels<std::uint8_t>(gpu) + wrong_pixels<float>(gpu);
  std::cout << wrong << " wrong pixels on " << gpu.device().name << '\n';
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
