#include "filters/segmentation/flood_queue.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <queue>
#include <type_traits>
#include <utility>
#include <vector>

#include "clvox/runtime/buffer_manager.hpp"
#include "clvox/runtime/context.hpp"
#include "filters/segmentation/box_neighbours.hpp"

namespace clvox::detail {
namespace {

/// Hands out pixels by rising `rank(pixel)`, and then in memory order. The ranks are cut into bands of about as many
/// pixels each. Only the present band is in a heap, and the later ones take a byte for each pixel of the image.
template <class Rank>
class BandQueue {
 public:
  using Entry = std::pair<std::invoke_result_t<Rank, std::int64_t>, std::int64_t>;

  /// The bands follow the ranks that the pixels have now.
  BandQueue(const Context& context, std::int64_t count, Rank rank)
      : rank_(rank), count_(count), bands_(context.buffers().allocate(count).template overwrite<std::uint8_t>()) {
    constexpr std::int64_t samples_in_band = 64;
    constexpr std::int64_t prime = 2654435761;
    std::ranges::fill(bands_, 0);
    std::vector<Entry> samples(band_count * samples_in_band);
    for (std::int64_t i = 0; i < std::ssize(samples); ++i) samples[i] = entry(i * prime % count);
    std::ranges::sort(samples);
    for (std::int64_t band = 1; band < band_count; ++band) ends_.push_back(samples[band * samples_in_band]);
  }

  Entry entry(std::int64_t pixel) const { return {rank_(pixel), pixel}; }

  void push(std::int64_t pixel) {
    const auto band = std::ranges::lower_bound(ends_, entry(pixel)) - ends_.begin() + 1;
    if (band > band_) {
      bands_[pixel] = static_cast<std::uint8_t>(band);
    } else {
      heap_.push(entry(pixel));
    }
  }

  /// For a pixel that lies under the water: it comes before all others.
  void push_sunken(std::int64_t pixel) { sunken_.push(pixel); }

  /// Calls `visit` with each pixel and the water's entry, until none is left.
  template <class Visit>
  void drain(const FloodProgress& progress, const Visit& visit) {
    std::int64_t done = 0;
    for (band_ = 1; band_ <= band_count; ++band_) {
      for (std::int64_t pixel = next_of_band(0); pixel < count_; pixel = next_of_band(pixel + 1))
        heap_.push(entry(pixel));
      while (!heap_.empty()) {
        const Entry water = heap_.top();
        heap_.pop();
        for (sunken_.push(water.second); !sunken_.empty(); sunken_.pop()) {
          visit(sunken_.front(), water);
          if (++done % (1 << 20) == 0) progress(std::min(static_cast<double>(done) / static_cast<double>(count_), 1.0));
        }
      }
    }
  }

 private:
  static constexpr int band_count = 128;

  std::int64_t next_of_band(std::int64_t first) const {
    const void* found = std::memchr(bands_.data() + first, band_, static_cast<std::size_t>(count_ - first));
    return found != nullptr ? static_cast<const std::uint8_t*>(found) - bands_.data() : count_;
  }

  Rank rank_;
  std::int64_t count_;
  HostView<std::uint8_t> bands_;  ///< That in which a pixel waits, or 0.
  std::vector<Entry> ends_;
  int band_{};
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap_;
  std::queue<std::int64_t> sunken_;
};

template <class Key>
void reconstruct_keys(const FloodKeys& arrays, const FloodProgress& progress) {
  constexpr Key wall = std::numeric_limits<Key>::max();
  const auto key_view = arrays.keys.write<Key>();
  const auto level_view = arrays.seconds.write<Key>();
  Key* keys = key_view.data() + arrays.first;
  Key* levels = level_view.data() + arrays.first;
  const BoxNeighbours box(arrays.size, arrays.fully_connected);
  std::vector<bool> offered(box.count());
  // The levels rank the pixels. Most of those that wait will have their keys for levels, so the bands follow the keys.
  const Key* ranks = keys;
  BandQueue queue(arrays.keys.context(), box.count(), [&](std::int64_t p) { return ranks[p]; });
  ranks = levels;
  for (std::int64_t p = 0; p < box.count(); ++p) {
    bool is_least = levels[p] != wall;
    box.around(p, [&](std::int64_t q) { is_least = is_least && std::pair(levels[p], p) < std::pair(levels[q], q); });
    if (is_least) queue.push(p);
  }
  // Levels leave the queue in rising order, so the first offer that a pixel gets is its best, except for a source.
  queue.drain(progress, [&](std::int64_t p, const auto& water) {
    offered[p] = true;
    box.around(p, [&](std::int64_t q) {
      if (offered[q] || keys[q] == wall) return;
      offered[q] = true;
      levels[q] = std::min(levels[q], std::max(water.first, keys[q]));
      levels[q] <= water.first ? queue.push_sunken(q) : queue.push(q);
    });
  });
  std::copy_n(levels, box.count(), keys);
}

template <class Key>
void flood_keys(const FloodKeys& arrays, const std::function<void(std::int64_t, std::int64_t)>& reach,
                const FloodProgress& progress) {
  const auto key_view = arrays.keys.read<Key>();
  const auto second_view = arrays.seconds.read<Key>();
  const Key* keys = key_view.data() + arrays.first;
  const Key* seconds = second_view.data() + arrays.first;
  const BoxNeighbours box(arrays.size, arrays.fully_connected);
  BandQueue queue(arrays.keys.context(), box.count(), [=](std::int64_t p) { return std::pair(keys[p], seconds[p]); });
  std::vector<bool> taken(box.count());
  for (std::int64_t p = 0; p < box.count(); ++p) {
    taken[p] = seconds[p] == 0 || seconds[p] == std::numeric_limits<Key>::max();
    if (seconds[p] != 0) continue;
    reach(p, p);
    queue.push(p);
  }
  // A whole hollow gets the label that spills into it, so its pixels need no order.
  queue.drain(progress, [&](std::int64_t p, const auto& water) {
    box.around(p, [&](std::int64_t q) {
      if (taken[q]) return;
      taken[q] = true;
      reach(q, p);
      queue.entry(q) < water ? queue.push_sunken(q) : queue.push(q);
    });
  });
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
