#include "engines/exact/uploads.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace clvox::detail::exact {
namespace {

// A work-item goes through a whole run.
constexpr int longest_run = 1024;
constexpr std::int64_t most_exact_index = 1 << 24;

/// Where each cell's samples begin once they are sorted. The samples outside follow those of the last cell, and the
/// last entry is the count of all.
std::vector<int> cell_starts(const Samples& samples) {
  const std::size_t cells = samples.spline ? samples.spline->region.count() : 0;
  std::vector<int> starts(cells + 2);
  for (std::size_t i = 0; i < samples.values.size(); ++i) {
    if (!std::isnan(samples.values[i]))
      ++starts.at(1 + (cells > 0 && samples.cells[i] >= 0 ? samples.cells[i] : cells));
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

template <class T>
void put_samples(const Samples& samples, std::vector<int> next, const Buffer& buffer) {
  const auto view = buffer.overwrite<std::array<T, 4>>();
  constexpr T none = std::numeric_limits<T>::quiet_NaN();
  std::fill(view.begin() + next.back(), view.end(), std::array{none, none, none, none});
  const std::size_t outside = next.size() - 2;
  const auto put = [&](std::size_t i, auto x, auto y, auto z) {
    if (std::isnan(samples.values[i])) return;
    int& place = next[samples.spline && samples.cells[i] >= 0 ? samples.cells[i] : outside];
    view[place++] = {static_cast<T>(x), static_cast<T>(y), static_cast<T>(z), static_cast<T>(samples.values[i])};
  };
  std::size_t i = 0;
  for (const auto& [x, y, z] : samples.points) put(i++, x, y, z);
  if (i > 0) return;
  const Region& grid = samples.grid.region;
  for (std::int64_t z = grid.start[2]; z < grid.end(2); ++z) {
    for (std::int64_t y = grid.start[1]; y < grid.end(1); ++y) {
      for (std::int64_t x = grid.start[0]; x < grid.end(0); ++x) put(i++, x, y, z);
    }
  }
}

template <class T>
void put_pairs(const Samples& samples, const Buffer& buffer) {
  std::ranges::transform(samples.values, buffer.overwrite<std::array<T, 2>>().begin(), [](double value) {
    return std::array{static_cast<T>(value), std::numeric_limits<T>::quiet_NaN()};
  });
}

template <class T>
void put_moving(const MovingImage& image, const Buffer& buffer) {
  const auto view = buffer.overwrite<T>();
  const auto* const pixels = static_cast<const T*>(image.pixels);
  const std::int64_t count = image.space.region.count();
  refuse_unless(std::all_of(pixels, pixels + count, [](T value) { return std::isfinite(value); }),
                "a pixel of the moving image is not finite");
  T* next = view.data();
  if (image.gradients == nullptr) next = std::copy_n(pixels, count, next);
  const double* gradient = image.gradients;
  for (std::int64_t i = 0; gradient != nullptr && i < count; ++i, gradient += image.space.axes) {
    *next++ = static_cast<T>(gradient[0]);
    *next++ = static_cast<T>(gradient[1]);
    *next++ = image.space.axes > 2 ? static_cast<T>(gradient[2]) : 0;
    *next++ = pixels[i];
  }
  std::fill(next, view.end(), T{});
}

}  // namespace

DeviceSamples upload_samples(const Context& context, const Samples& samples, PixelType pixel) {
  refuse_unless(std::ssize(samples.values) <= most_things, "it has over two billion samples");
  for (int axis = 0; axis < 3; ++axis) {
    refuse_unless(std::max(-samples.grid.region.start.at(axis), samples.grid.region.end(axis)) <= most_exact_index,
                  "an index is beyond 2^24");
  }
  const std::vector<int> starts = cell_starts(samples);
  const int count = starts.back();
  refuse_unless(count > 0, "no sample is inside the fixed image and its mask");
  const int cells = static_cast<int>(starts.size()) - 2;
  DeviceSamples made{
      context.buffers().allocate(4 * size_of(pixel) * round_up(count, cpu_lanes)), count, starts[cells], {}};
  (pixel == PixelType::float32 ? put_samples<float> : put_samples<double>)(samples, starts, made.buffer);
  for (int cell = 0; cell < cells; ++cell) {
    for (int first = starts[cell]; first < starts[cell + 1]; first += longest_run)
      made.runs.push_back({first, std::min(first + longest_run, starts[cell + 1]), cell});
  }
  return made;
}

Buffer upload_pairs(const Context& context, const Samples& samples, PixelType pixel) {
  const Buffer buffer = context.buffers().allocate(2 * size_of(pixel) * samples.values.size());
  (pixel == PixelType::float32 ? put_pairs<float> : put_pairs<double>)(samples, buffer);
  return buffer;
}

Buffer upload_moving(const Context& context, const MovingImage& image, PixelType pixel) {
  const Region& region = image.space.region;
  const std::int64_t padded = image.find_gradients ? region.count() : padded_count(region);
  refuse_unless(padded <= most_things, "the moving image has over two billion pixels");
  const Buffer buffer = context.buffers().allocate(padded * (image.gradients != nullptr ? 4 : 1) * size_of(pixel));
  (pixel == PixelType::float32 ? put_moving<float> : put_moving<double>)(image, buffer);
  return buffer;
}

}  // namespace clvox::detail::exact
