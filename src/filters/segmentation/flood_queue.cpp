#include "filters/segmentation/flood_queue.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "filters/segmentation/box_neighbours.hpp"

namespace clvox::detail {
namespace {

template <class... Parts>
using LowestFirst = std::priority_queue<std::tuple<Parts...>, std::vector<std::tuple<Parts...>>, std::greater<>>;

void report_flooded(std::int64_t done, std::int64_t all, const FloodProgress& progress) {
  if (done % (1 << 20) == 0) progress(std::min(static_cast<double>(done) / static_cast<double>(all), 1.0));
}

template <class Key>
void reconstruct_keys(const FloodKeys& arrays, const FloodProgress& progress) {
  const auto key_view = arrays.keys.write<Key>();
  const auto level_view = arrays.seconds.write<Key>();
  Key* keys = key_view.data() + arrays.first;
  Key* levels = level_view.data() + arrays.first;
  const BoxNeighbours box(arrays.size, arrays.fully_connected);
  LowestFirst<Key, std::int64_t> queue;
  for (std::int64_t p = 0; p < box.count(); ++p) {
    bool is_least = levels[p] != std::numeric_limits<Key>::max();
    box.around(p, [&](std::int64_t q) { is_least = is_least && std::pair(levels[p], p) < std::pair(levels[q], q); });
    if (is_least) queue.emplace(levels[p], p);
  }
  // Levels leave the queue in rising order, so the first offer that a pixel gets is its best, except for a source.
  std::vector<bool> offered(box.count());
  for (std::int64_t done = 1; !queue.empty(); ++done) {
    const auto [level, p] = queue.top();
    queue.pop();
    offered[p] = true;
    box.around(p, [&, water = level](std::int64_t q) {
      if (offered[q] || keys[q] == std::numeric_limits<Key>::max()) return;
      offered[q] = true;
      levels[q] = std::min(levels[q], std::max(water, keys[q]));
      queue.emplace(levels[q], q);
    });
    report_flooded(done, box.count(), progress);
  }
  std::copy_n(levels, box.count(), keys);
}

template <class Key>
void flood_keys(const FloodKeys& arrays, const std::function<void(std::int64_t, std::int64_t)>& reach,
                const FloodProgress& progress) {
  constexpr Key taken = std::numeric_limits<Key>::max();
  const auto key_view = arrays.keys.read<Key>();
  const auto second_view = arrays.seconds.write<Key>();
  const Key* keys = key_view.data() + arrays.first;
  Key* seconds = second_view.data() + arrays.first;
  const BoxNeighbours box(arrays.size, arrays.fully_connected);
  LowestFirst<Key, Key, std::int64_t> queue;
  const auto take = [&](std::int64_t to, std::int64_t from) {
    queue.emplace(keys[to], seconds[to], to);
    seconds[to] = taken;
    reach(to, from);
  };
  for (std::int64_t p = 0; p < box.count(); ++p) {
    if (seconds[p] == 0) take(p, p);
  }
  for (std::int64_t done = 1; !queue.empty(); ++done) {
    const std::int64_t p = std::get<2>(queue.top());
    queue.pop();
    box.around(p, [&](std::int64_t q) {
      if (seconds[q] != taken) take(q, p);
    });
    report_flooded(done, box.count(), progress);
  }
}

}  // namespace

void reconstruct_on_host(const FloodKeys& arrays, const FloodProgress& progress) {
  (arrays.type == PixelType::int64 ? reconstruct_keys<std::int64_t> : reconstruct_keys<std::int32_t>)(arrays, progress);
}

void flood_on_host(const FloodKeys& arrays, const std::function<void(std::int64_t, std::int64_t)>& reach,
                   const FloodProgress& progress) {
  (arrays.type == PixelType::int64 ? flood_keys<std::int64_t> : flood_keys<std::int32_t>)(arrays, reach, progress);
}

}  // namespace clvox::detail
