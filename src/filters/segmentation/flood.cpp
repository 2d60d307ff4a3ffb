#include "filters/segmentation/flood.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "clvox/error.hpp"
#include "engines/common/pixel_range.hpp"
#include "filters/segmentation/flood_queue.hpp"
#include "filters/segmentation/trees.hpp"
#include "plan/graph.hpp"

namespace clvox::detail {
namespace {

constexpr cl_uint passes_in_group = 8;
constexpr int flood_lanes = 8;

// Axes of one pixel are left out, which changes no pixel's place in memory.
Index squeezed(const Region& region) {
  Index size{1, 1, 1};
  std::ranges::copy_if(region.size, size.begin(), [](std::int64_t length) { return length > 1; });
  return size;
}

// So many that every pixel, and the vector that it is in, has the neighbours of its slice within the arrays.
std::int64_t lead_rows(const Index& size) { return 1 + divide_up(2 * flood_lanes + 1, size[0] + 1); }

std::int64_t walled_count(const Region& region) {
  const Index size = squeezed(region);
  return (2 * lead_rows(size) + size[2] * (size[1] + 1)) * (size[0] + 1) / flood_lanes * flood_lanes;
}

FloodLayout layout_of(const Region& region, bool walled) {
  const Index size = squeezed(region);
  const auto [width, height, depth] =
      std::array{static_cast<cl_uint>(size[0]), static_cast<cl_uint>(size[1]), static_cast<cl_uint>(size[2])};
  if (!walled) return {width, height, depth, width, height, 0};
  return {width, height, depth, width + 1, height + 1, static_cast<cl_uint>(lead_rows(size))};
}

/// The kernels of flood_images.cl, on the launcher's region.
class FloodImages {
 public:
  FloodImages(const Flood& flood, LabelLauncher& launcher, bool walled)
      : flood_(flood),
        launcher_(launcher),
        layout_(layout_of(launcher.region(), walled)),
        count_(walled ? walled_count(launcher.region()) : launcher.region().count()) {}

  void make_keys(const FloodInputs& inputs, const Buffer& keys, const Buffer& seconds) const {
    const Piece& other = inputs.other.value_or(inputs.relief);
    const Kernel make = kernel("make_keys", flood_.type, inputs.relief.type(), other.type(), inputs.other.has_value());
    launcher_.launch(make, divide_up(count_, layout_.row) * divide_up(layout_.row, piece()), {keys, seconds}, layout_,
                     reads(inputs.relief), reads(other), reads(inputs.distances.value_or(other).buffer()),
                     pixel_argument("", flood_.height, flood_.type), static_cast<cl_uint>(count_));
  }

  template <class... Rest>
  void draw(std::string_view name, const Rest&... rest) const {
    const Piece& out = launcher_.output();
    const std::int64_t items = std::int64_t{layout_.height} * layout_.depth * divide_up(layout_.width, piece());
    // Labels are only copied, so their size is all that matters.
    const PixelType type = flood_.seeded ? unsigned_type(out.type()) : out.type();
    launcher_.launch(kernel(name, type, type, type, false), items, {out.buffer()}, layout_, rest...);
  }

 private:
  int piece() const { return launcher_.for_cpu() ? 256 : 1; }

  Kernel kernel(std::string_view name, PixelType type, PixelType in, PixelType other, bool has_other) const {
    return launcher_.kernel("filters/segmentation/flood_images.cl", name,
                            {{"KEY", flood_.key_type()},
                             {"SEEDED", flood_.seeded},
                             {"PIECE", piece()},
                             {"T", type},
                             {"IN_T", in},
                             {"REAL_T", is_floating(type)},
                             {"SIGNED_T", range_of(type).first < 0},
                             {"INVERTED", flood_.inverted},
                             {"OTHER_T", other},
                             {"HAS_OTHER", has_other}});
  }

  const Flood& flood_;
  LabelLauncher& launcher_;
  FloodLayout layout_;
  std::int64_t count_;
};

/// One flood on the device.
class Flooding {
 public:
  Flooding(const Flood& flood, const FloodInputs& inputs, LabelLauncher& launcher)
      : flood_(flood),
        launcher_(launcher),
        layout_(layout_of(launcher.region(), true)),
        count_(walled_count(launcher.region())),
        keys_(array_of(count_, key_bytes())),
        seconds_(array_of(count_, key_bytes())),
        trees_(launcher) {
    if (count_ >= done_bit) throw OutOfMemory("takes fewer than 2^31 pixels at once");
    FloodImages(flood, launcher, true).make_keys(inputs, keys_, seconds_);
  }

  /// The keys of the levels.
  Buffer levels() {
    if (!lift()) reconstruct_on_host(for_host(), keep_watch());
    return keys_;
  }

  /// For each pixel, DONE and one more than the index of its seed.
  Buffer seeds() {
    std::optional<Buffer> inlets = lift();
    if (!inlets) return seeds_from_host();
    Buffer parents = array_of(count_);
    over_pixels("drain", {parents}, layout_, reads(keys_), reads(seconds_), reads(*inlets));
    inlets.reset();
    trees_.number(parents, count_);
    return parents;
  }

 private:
  struct Passes {
    Buffer list, counts;
    cl_uint groups;
  };

  /// A round of joining: each basin's level, and its number in the next round.
  struct Round {
    std::int64_t basins;
    Buffer levels, numbers;
  };

  std::uint64_t key_bytes() const { return size_of(flood_.key_type()); }
  std::uint64_t level_bytes() const { return flood_.seeded ? sizeof(cl_uint) : key_bytes(); }
  std::uint64_t pass_bytes() const { return 2 * sizeof(cl_uint) + level_bytes(); }
  Buffer array_of(std::int64_t count, std::uint64_t bytes = sizeof(cl_uint)) const {
    return launcher_.step().scratch(count * bytes);
  }

  Kernel basin_kernel(std::string_view name) const {
    return launcher_.kernel("filters/segmentation/flood_basins.cl", name,
                            {{"KEY", flood_.key_type()}, {"SEEDED", flood_.seeded}});
  }

  template <class... Rest>
  void over_pixels(std::string_view name, const std::vector<Buffer>& filled, const Rest&... rest) const {
    const int lanes = launcher_.for_cpu() ? flood_lanes : 1;
    const Kernel kernel = launcher_.kernel("filters/segmentation/flood_pixels.cl", name,
                                           {{"KEY", flood_.key_type()},
                                            {"SEEDED", flood_.seeded},
                                            {"LANES", lanes},
                                            {"AXES", layout_.depth > 1 ? 3 : 2},
                                            {"FULL", flood_.fully_connected}});
    launcher_.launch(kernel, count_ / lanes, filled, rest...);
  }

  // Whether there is memory for the passes and the rounds. Only an image rougher than noise exceeds flood_scratch().
  bool has_room(std::uint64_t basins, std::uint64_t passes) const {
    const std::uint64_t array = count_ * sizeof(cl_uint);
    const std::uint64_t list = (passes + passes_in_group) * pass_bytes() + passes / passes_in_group + 1;
    const std::uint64_t rounds = (basins + 64) * 2 * (sizeof(cl_uint) + level_bytes());
    const std::uint64_t more = list + std::max(array, rounds) - array;
    const std::uint64_t held = 2 * (count_ * key_bytes() + array);
    const Context& context = launcher_.step().context();
    const MemoryStats memory = context.buffers().stats();
    return list <= context.device().largest_buffer &&
           (held + more <= flood_scratch(flood_, launcher_.region()) || memory.in_use + more <= memory.budget / 8 * 7);
  }

  // Runs the kernel `lift`, and returns what it leaves in place of the basins. Nothing if there is no room.
  std::optional<Buffer> lift() {
    Buffer basins = array_of(count_);
    std::optional<Buffer> links = array_of(count_);
    over_pixels("descend", {basins, *links}, layout_, reads(keys_), reads(seconds_), updates(trees_.counters()),
                trees_.counted()[0]);
    const auto [minima, listed] = trees_.read_counters();
    if (!has_room(minima, listed)) return {};
    const auto groups = static_cast<cl_uint>(listed / passes_in_group + 1);
    const Passes passes{array_of(std::int64_t{groups} * passes_in_group, pass_bytes()), array_of(groups, 1), groups};
    over_pixels("list_passes", {passes.list}, layout_, reads(keys_), reads(seconds_), reads(*links),
                updates(trees_.counters()), trees_.counted()[1]);
    trees_.counted()[1] += listed;
    links.reset();
    trees_.number(basins, count_);
    launcher_.launch(basin_kernel("rename_ends"), groups, {passes.counts}, updates(passes.list), groups, listed,
                     cl_int{1}, reads(basins));
    const Buffer levels = levels_of(minima, passes);
    over_pixels("lift", {}, updates(keys_), updates(seconds_), updates(basins), reads(levels));
    return basins;
  }

  Buffer lowest_passes(std::int64_t basins, const Passes& passes) const {
    constexpr cl_uint sampled = 31;
    Buffer lowest = array_of(basins);
    trees_.fill(lowest, basins, ~cl_uint{});
    const auto offer = [&](cl_uint step, const std::optional<Buffer>& known) {
      launcher_.launch(basin_kernel("offer_passes"), divide_up(passes.groups, step), {}, updates(lowest),
                       reads(known.value_or(passes.list)), reads(passes.list), reads(passes.counts), passes.groups,
                       step, cl_int{known.has_value()}, reads(keys_), reads(seconds_));
    };
    std::optional<Buffer> known;
    if (passes.groups > 4 * basins && passes.groups > 1 << 12) {
      offer(sampled, {});
      known = array_of(basins);
      launcher_.step().copy({lowest, {Grid({basins})}, {}}, {*known, {Grid({basins})}, {}});
    }
    offer(1, known);
    return lowest;
  }

  Buffer levels_of(cl_uint minima, const Passes& passes) {
    std::vector<Round> rounds;
    for (cl_uint left = minima; left > 0 || rounds.empty();) {
      const std::int64_t basins = std::int64_t{left} + 1;
      Round round{basins, array_of(basins, level_bytes()), array_of(basins)};
      launcher_.launch(basin_kernel("join_basins"), basins, {round.numbers, round.levels},
                       reads(lowest_passes(basins, passes)), reads(passes.list), updates(trees_.counters()),
                       trees_.counted()[0]);
      left = trees_.number(round.numbers, basins);
      if (left > 0) {
        launcher_.launch(basin_kernel("rename_ends"), passes.groups, {}, updates(passes.counts), updates(passes.list),
                         passes.groups, cl_uint{0}, cl_int{0}, reads(round.numbers));
      }
      rounds.push_back(round);
    }
    for (std::size_t i = rounds.size() - 1; i > 0; --i) {
      launcher_.launch(basin_kernel("inherit_levels"), rounds[i - 1].basins, {}, updates(rounds[i - 1].levels),
                       reads(rounds[i - 1].numbers), reads(rounds[i].levels), reads(keys_), reads(seconds_));
    }
    return rounds[0].levels;
  }

  FloodKeys for_host() const {
    return {keys_,
            seconds_,
            flood_.key_type(),
            {layout_.row, layout_.slice_rows, layout_.depth},
            std::int64_t{layout_.lead_rows} * layout_.row,
            flood_.fully_connected};
  }
  FloodProgress keep_watch() const {
    return [&step = launcher_.step()](double) { step.reached(0); };
  }

  Buffer seeds_from_host() const {
    Buffer seeds = array_of(count_);
    const FloodKeys arrays = for_host();
    const auto view = seeds.overwrite<cl_uint>();
    std::ranges::fill(view, done_bit);
    const auto reach = [&, numbers = view.data() + arrays.first](std::int64_t to, std::int64_t from) {
      const auto row = static_cast<cl_uint>(to / layout_.row);
      const cl_uint index = (row - row / layout_.slice_rows) * layout_.width + static_cast<cl_uint>(to % layout_.row);
      numbers[to] = to == from ? done_bit + index + 1 : numbers[from];
    };
    flood_on_host(arrays, reach, keep_watch());
    return seeds;
  }

  const Flood& flood_;
  LabelLauncher& launcher_;
  FloodLayout layout_;
  std::int64_t count_;
  Buffer keys_, seconds_;
  Trees trees_;
};

Plan piece_plan(const Flood& flood, const ImageInfo& input, PixelType type,
                std::function<void(LabelLauncher&)> enqueue) {
  return piecewise_plan(
      {flood.name, input, type, [](const Region&) { return std::uint64_t{0}; }, 1, std::move(enqueue)});
}

// The keys and the second values, as two images with no walls around them.
FloodKeys keys_in_passes(const Flood& flood, const std::vector<AnyImage>& inputs, const Call& call) {
  const auto enqueue = [flood](LabelLauncher& launcher) {
    const std::vector<Piece>& in = launcher.step().inputs();
    FloodInputs given{in[0]};
    if (flood.seeded) given.distances = in[1];
    if (in.size() > (flood.seeded ? 2 : 1)) given.other = in.back();
    FloodImages(flood, launcher, false)
        .make_keys(given, launcher.output().buffer(), launcher.step().outputs()[1].buffer());
  };
  Plan plan = piece_plan(flood, inputs[0].info(), flood.key_type(), enqueue);
  plan.outputs.push_back(plan.outputs[0]);
  const AnyImage keys(inputs[0].context(), plan.outputs[0]);
  const AnyImage seconds(inputs[0].context(), plan.outputs[0]);
  execute_into(plan, inputs, {keys, seconds}, call);
  return {keys.buffer(), seconds.buffer(), keys.type(), whole(keys.grid()).size, 0, flood.fully_connected};
}

FloodProgress progress_of(const Call& call) {
  return [&](double fraction) {
    if (call.progress && !call.progress(fraction)) throw Cancelled("cancelled by the progress callback");
  };
}

}  // namespace

std::uint64_t flood_scratch(const Flood& flood, const Region& region) {
  const std::uint64_t key = size_of(flood.key_type());
  const auto count = static_cast<std::uint64_t>(walled_count(region));
  // White noise has about half a pass for each pixel.
  const std::uint64_t passes = static_cast<std::uint64_t>(region.count()) * key * 15 / 8 + 4096;
  return count < done_bit ? count * 2 * (key + sizeof(cl_uint)) + passes : std::uint64_t{1} << 50;
}

void reconstruct(const Flood& flood, const FloodInputs& inputs, LabelLauncher& launcher) {
  FloodImages(flood, launcher, true).draw("draw_levels", reads(Flooding(flood, inputs, launcher).levels()));
}

void flood_from_markers(const Flood& flood, FloodInputs inputs, const Piece& markers, LabelLauncher& launcher) {
  Flooding flooding(flood, inputs, launcher);
  inputs.distances.reset();
  FloodImages(flood, launcher, true).draw("draw_basins", reads(flooding.seeds()), reads(markers.buffer()));
}

Graph reconstruct_in_passes(const Flood& flood, const std::vector<AnyImage>& inputs, const Call& call) {
  const FloodKeys arrays = keys_in_passes(flood, inputs, call);
  reconstruct_on_host(arrays, progress_of(call));
  const AnyImage levels(arrays.keys, {inputs[0].grid(), arrays.type});
  const auto enqueue = [flood](LabelLauncher& launcher) {
    FloodImages(flood, launcher, false).draw("draw_levels", reads(launcher.input()));
  };
  return {piece_plan(flood, levels.info(), flood.type, enqueue), {levels}};
}

Graph flood_from_markers_in_passes(const Flood& flood, const std::vector<AnyImage>& inputs, const AnyImage& markers,
                                   const Call& call) {
  const FloodKeys arrays = keys_in_passes(flood, inputs, call);
  const AnyImage labels(markers.context(), {inputs[0].grid(), markers.type()});
  const auto given = markers.buffer().read();
  const auto found = labels.buffer().overwrite();
  std::ranges::fill(found, std::byte{});
  const auto reach = [&, bytes = size_of(markers.type())](std::int64_t to, std::int64_t from) {
    std::copy_n((to == from ? given.data() : found.data()) + from * bytes, bytes, found.data() + to * bytes);
  };
  flood_on_host(arrays, reach, progress_of(call));
  return {copy_plan(labels.info()), {labels}};
}

}  // namespace clvox::detail
