// Connected components that keep labels apart.

#include <algorithm>
#include <cstring>
#include <deque>

#include "engines/labels/running_sum.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "filters/segmentation/box_neighbours.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "filters/segmentation/trees.hpp"
#include "plan/graph.hpp"

namespace clvox::detail {
namespace {

using PartCheck = std::function<void(std::uint64_t parts)>;

constexpr std::int64_t pixels_in_count = 32;

void find_parts(bool fully_connected, const PartCheck& check, LabelLauncher& launcher) {
  Step& step = launcher.step();
  const Region& region = launcher.region();
  if (region.count() >= done_bit) throw OutOfMemory("takes fewer than 2^31 pixels at once");
  const auto count = static_cast<cl_uint>(region.count());
  const cl_uint4 size{{static_cast<cl_uint>(region.size[0]), static_cast<cl_uint>(region.size[1]),
                       static_cast<cl_uint>(region.size[2]), 0}};
  const int piece = launcher.for_cpu() ? 256 : 4;
  const auto kernel = [&](std::string_view name) {
    return launcher.kernel("filters/segmentation/label_parts.cl", name,
                           {{"T", launcher.input().type()},
                            {"OUT_T", launcher.output().type()},
                            {"PIECE", piece},
                            {"FULL", fully_connected}});
  };
  Buffer parents = step.scratch(std::uint64_t{count} * sizeof(cl_uint));
  launcher.launch(kernel("plant_parts"), divide_up(count, piece), {parents}, reads(launcher.input()), count, size);
  launcher.launch(kernel("join_parts"), divide_up(count, piece), {}, updates(parents), reads(launcher.input()), count,
                  size);
  const auto items = static_cast<cl_uint>(divide_up(count, pixels_in_count));
  const Buffer counts = step.scratch(items * sizeof(cl_uint));
  const Buffer sums = step.scratch(running_sum_bytes(items));
  launcher.launch(kernel("count_roots"), items, {counts, sums}, reads(parents), count);
  const Buffer total = run_sums(launcher, kernel("sum_level"), sums, items);
  launcher.launch(kernel("number_parts"), items, {}, updates(parents), reads(counts), reads(sums), items);
  Trees trees(launcher);
  const auto draw = [&] {
    launcher.launch(kernel("draw_parts"), divide_up(count, piece), {launcher.output().buffer()}, reads(parents), count,
                    updates(trees.counters()));
    return trees.read_counters()[1] == 0;
  };
  if (launcher.for_cpu() || !draw()) {
    trees.number(parents, count);
    draw();
  }
  check(total.read<cl_uint>()[0]);
}

// The host fills each part from its first pixel.
Graph parts_on_host(bool fully_connected, const PartCheck& check, PixelType type, const AnyImage& given,
                    const Call& call) {
  const auto cleaned = [](const auto& in) { return where(in[0] == in[0] && in[0] != 0, in[0], cast(0, in[0].type())); };
  const AnyImage labels = execute(pointwise_plan("connected_components", {given.info()}, given.type(), cleaned),
                                  given.context(), {given}, call);
  const AnyImage parts(given.context(), {given.grid(), PixelType::uint32});
  const auto values = labels.buffer().read();
  const auto numbers = parts.buffer().overwrite<cl_uint>();
  std::ranges::fill(numbers, 0U);
  const auto has = [&, bytes = size_of(given.type())](std::int64_t pixel, const void* label) {
    return std::memcmp(values.data() + pixel * bytes, label, bytes) == 0;
  };
  const BoxNeighbours box(whole(given.grid()).size, fully_connected);
  constexpr std::uint64_t background = 0;
  std::uint64_t found = 0;
  for (std::int64_t first = 0; first < box.count(); ++first) {
    if (numbers[first] != 0 || has(first, &background)) continue;
    require(++found <= UINT32_MAX, "connected_components: the number of objects", "above 2^32 - 1", "at most that");
    numbers[first] = static_cast<cl_uint>(found);
    for (std::deque<std::int64_t> front{first}; !front.empty(); front.pop_front()) {
      box.around(front.front(), [&](std::int64_t pixel) {
        if (numbers[pixel] != 0 || !has(pixel, values.data() + first * size_of(given.type()))) return;
        numbers[pixel] = numbers[first];
        front.push_back(pixel);
      });
    }
  }
  check(found);
  return {converted(copy_plan(parts.info()), type), {parts}};
}

}  // namespace

Plan label_parts_plan(bool fully_connected, const ImageInfo& input, PixelType type, const PartCheck& check) {
  const auto scratch = [](const Region& region) {
    const auto count = static_cast<std::uint64_t>(region.count());
    return count < done_bit ? (2 * count + 3 * count / pixels_in_count + 16) * sizeof(cl_uint) : std::uint64_t{1} << 50;
  };
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    return parts_on_host(fully_connected, check, type, inputs[0], call);
  };
  return whole_image_plan(
      {"connected_components", input, type, scratch, 10, std::bind_front(find_parts, fully_connected, check)}, passes,
      type);
}

}  // namespace clvox::detail
