// Large balls and crosses of three dimensions, on GPUs.

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "engines/common/part_view.hpp"
#include "engines/separable/separable.hpp"
#include "engines/sliding/sliding.hpp"
#include "engines/sliding/structs.h"
#include "runtime/programs/library_kernels.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

constexpr int band_tile_width = 32;

// An element of one band with up to this many places is compiled in. That is twice as fast, but takes longer for more.
constexpr int most_compiled_places = 560;

/// A group's tile. It mirrors the macros of kernels/engines/sliding/sliding_bands.cl.
struct BandTile {
  int items;
  int patch;  ///< The longest side of a patch of the element.
  int levels{};

  int height() const { return 2 * items / band_tile_width; }
  int pitch() const { return band_tile_width + patch - 1; }
  int strips() const { return items / pitch(); }
  int strip() const { return static_cast<int>(divide_up(height() + patch - 1, strips())); }
  int values() const { return pitch() * strips() * strip(); }
};

// The length of the even parts that so many offsets are cut into.
int even_part(std::int64_t count, int longest) { return static_cast<int>(divide_up(count, divide_up(count, longest))); }

// A work-item holds a strip of the tile, and two values of each level for each of its two results.
BandTile band_tile(const Sliding& filter, int items, const DeviceInfo& device) {
  const std::size_t bytes = size_of(filter.input.type);
  const int registers = (has_many_registers(device) ? 25 : 12) / (bytes == 8 ? 2 : 1);
  // Places that are listed need a second group on the core, to hide the time that reading them takes.
  const int most_levels = std::min(registers, filter.radius[2] < 19 ? 19 : 14);
  BandTile tile{items, 49, std::max(even_part(filter.radius[2] + 1, most_levels), 2)};
  const auto fits = [&] {
    return tile.strips() > 0 && tile.strip() <= std::max(registers, 12) &&
           2 * bytes * tile.values() < local_memory_for(device, items);
  };
  while (tile.patch > 5 && !fits()) tile.patch -= 4;
  // Patches come in few sizes, since each is compiled anew.
  const auto side = [&](int axis) { return even_part(2 * filter.radius.at(axis) + 1, tile.patch); };
  tile.patch = static_cast<int>(round_up(std::max({side(0), side(1), 5}) - 1, 4)) + 1;
  return tile;
}

/// Covers the offsets of a band with single pixels and squares of 3 x 3. An offset's level is that of the farthest
/// cross-section that has it. A square may take in offsets of higher levels too, since the cross-sections are nested.
class BandCover {
 public:
  BandCover(const Element& element, const Region& band)
      : width_(static_cast<int>(band.size[0])), height_(static_cast<int>(band.size[1])) {
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        const int reach = element.reach(2, {band.start[0] + x, band.start[1] + y, 0});
        levels_.push_back(static_cast<int>(std::min(reach - band.start[2], band.size[2] - 1)));
      }
    }
    covered_.resize(levels_.size());
  }

  /// For each level, the places in a tile of pixels that is followed by one of squares.
  std::vector<std::vector<cl_int>> places(const BandTile& tile) {
    std::vector<std::vector<cl_int>> by_level(tile.levels);
    for (int i = 0; i < std::ssize(levels_); ++i) {
      if (levels_[i] < 0 || covered_[i] != 0) continue;
      const int square = best_square(i);
      const int first = square < 0 ? i : square;
      by_level[levels_[i]].push_back((square < 0 ? 0 : tile.values()) + first / width_ * tile.pitch() + first % width_);
      for (int k = 0; k < 9 && square >= 0; ++k) {
        if (const int at = in_square(square, k); levels_[at] == levels_[i]) covered_[at] = 1;
      }
    }
    return by_level;
  }

 private:
  int in_square(int first, int k) const { return first + k / 3 * width_ + k % 3; }

  int newly_covered(int first, int level) const {
    int count = 0;
    for (int k = 0; k < 9; ++k) {
      const int at = in_square(first, k);
      if (levels_[at] < level) return 0;
      count += levels_[at] == level && covered_[at] == 0 ? 1 : 0;
    }
    return count;
  }

  // Where the square around an offset begins that covers the most, or -1 if none covers more than the offset.
  int best_square(int offset) const {
    const int x = offset % width_;
    const int y = offset / width_;
    int best = -1;
    int most = 2;
    for (int top = std::max(y - 2, 0); top <= std::min(y, height_ - 3); ++top) {
      for (int left = std::max(x - 2, 0); left <= std::min(x, width_ - 3); ++left) {
        if (const int count = newly_covered(top * width_ + left, levels_[offset]); count >= most)
          most = count, best = top * width_ + left;
      }
    }
    return best;
  }

  int width_, height_;
  std::vector<int> levels_;
  std::vector<char> covered_;
};

/// The bands of an element. For each, `ends` has an entry per level, which counts fours of `places`.
struct BandTable {
  std::vector<SlidingBand> bands;
  std::vector<cl_int> ends;
  std::vector<cl_int> places;
  std::int64_t most_places{};  ///< In one band.
};

void add_band(BandTable& table, const Sliding& filter, const Region& offsets, const BandTile& tile) {
  auto by_level = BandCover(filter.window(), offsets).places(tile);
  if (std::ranges::all_of(by_level, [](const auto& places) { return places.empty(); })) return;
  const std::int64_t before = std::ssize(table.places);
  SlidingBand band{.dx = static_cast<int>(offsets.start[0]),
                   .dy = static_cast<int>(offsets.start[1]),
                   .dz = static_cast<int>(offsets.start[2]),
                   .has_squares = 0,
                   .number = static_cast<int>(table.bands.size()),
                   .first_four = static_cast<int>(before / 4),
                   .levels = 0};
  std::ranges::reverse(by_level);
  for (std::vector<cl_int>& places : by_level) {
    band.levels = 2 * band.levels + (places.empty() ? 0 : 1);
    while (places.size() % 4 != 0) places.push_back(places.back());
    for (const cl_int place : places) {
      if (place >= tile.values()) band.has_squares = 1;
      table.places.push_back(place * static_cast<int>(size_of(filter.input.type)));
    }
    table.ends.push_back(static_cast<int>(table.places.size() / 4));
  }
  table.bands.push_back(band);
  table.most_places = std::max(table.most_places, std::ssize(table.places) - before);
}

// Whether any of these offsets may lead from the output into the input. The centre's band always does.
bool band_meets_input(const Region& offsets, const SlidingTask& task) {
  const Region& in = task.in.region();
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t apart =
        std::max(in.end(axis) - task.region.start.at(axis), task.region.end(axis) - in.start.at(axis));
    if (offsets.start.at(axis) >= apart || offsets.end(axis) <= 1 - apart) return false;
  }
  return true;
}

BandTable band_table(const Sliding& filter, const SlidingTask& task, const BandTile& tile) {
  const Index& r = filter.radius;
  const std::int64_t width = even_part(2 * r[0] + 1, tile.patch);
  const std::int64_t height = even_part(2 * r[1] + 1, tile.patch);
  BandTable table;
  for (std::int64_t dz = 0; dz <= r[2]; dz += tile.levels) {
    for (std::int64_t dy = -r[1]; dy <= r[1]; dy += height) {
      for (std::int64_t dx = -r[0]; dx <= r[0]; dx += width) {
        const Index size{std::min(width, r[0] + 1 - dx), std::min(height, r[1] + 1 - dy), tile.levels};
        if (const Region offsets{{dx, dy, dz}, size}; band_meets_input(offsets, task))
          add_band(table, filter, offsets, tile);
      }
    }
  }
  return table;
}

// The macro RINGS.
std::string ring_steps(const Sliding& filter, const BandTable& table, const BandTile& tile) {
  const Index& r = filter.radius;
  const bool compiled =
      r[2] < tile.levels && 2 * std::max(r[0], r[1]) < tile.patch && table.most_places <= most_compiled_places;
  const std::vector<cl_int>& places = table.places;
  std::string text;
  for (int level = tile.levels - 1, i = 0; level >= 0; --level) {
    std::string steps = compiled ? "" : fmt::format("LISTED({})", level);
    for (; compiled && i < 4 * table.ends[tile.levels - 1 - level]; i += 2) {
      const bool is_padding = i % 4 == 2 && places[i] == places[i - 1];
      if (!is_padding) steps += fmt::format("PAIR({},{})", places[i], places[i + 1]);
    }
    text += fmt::format("RING({},{})", level, steps);
  }
  return text;
}

Kernel band_kernel(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, const BandTile& tile,
                   const std::string& rings, const Step& step) {
  const PixelType type = filter.input.type;
  Defines defines = sliding_defines(filter, type, variant, task, 1);
  defines.insert(defines.end(), {{"WORD_T", size_of(type) < 4 ? PixelType::int32 : type},
                                 {"PATCH", tile.patch},
                                 {"LEVELS", tile.levels},
                                 {"RINGS", rings}});
  return library_kernel(step.context(), "engines/sliding/sliding_bands.cl", "sliding_bands", defines);
}

}  // namespace

void enqueue_bands(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step) {
  const BandTile tile = band_tile(filter, variant.items, step.device());
  const BandTable table = band_table(filter, task, tile);
  const Kernel kernel = band_kernel(filter, variant, task, tile, ring_steps(filter, table, tile), step);
  const Buffer ends = step.table(table.ends);
  const Buffer places = step.table(table.places);

  // A part is as deep as the region, since each cut along z makes the groups march through the margins again.
  LaunchCut cut = even_cut(task.region.with(2, 0, 1), {1, tile.height(), 1},
                           4 * variant.effort / ((table.most_places + 64) * task.region.size[2]));
  cut.sides[2] = task.region.size[2];
  for (std::int64_t& side : cut.sides) side = std::min<std::int64_t>(side, 1 << 16);
  const auto launch_band = [&](const SlidingBand& band, const Region& part) {
    const std::int64_t across = divide_up(part.size[0], band_tile_width);
    const std::int64_t down = divide_up(part.size[1], tile.height());
    const std::int64_t at_once = std::int64_t{step.device().cores} * 512 / variant.items;
    const std::int64_t slices = marching_length(part.size[2], tile.levels - 1, across * down, at_once);
    step.launch(kernel, {.size = {across * variant.items, down, divide_up(part.size[2], slices)}}, reads(task.in),
                view_from(part.start, task.in, task.in.region()),
                band.number == 0 ? fills(task.out, part) : updates(task.out), view_from(part.start, task.out, part),
                SlidingRule(filter), band, static_cast<int>(slices), reads(ends), reads(places));
  };
  const auto count = static_cast<double>(table.bands.size());
  for (const SlidingBand& band : table.bands) {
    step.for_each_part(task.region, cut, [&](const Region& part) { launch_band(band, part); },
                       {task.share.at(band.number / count), task.share.at((band.number + 1) / count)});
  }
}

}  // namespace clvox::detail
