#include "filters/label_slots.hpp"

#include <algorithm>
#include <bit>

#include "image/checks.hpp"

namespace clvox::detail {
namespace {

/// It mirrors Census in kernels/filters/label_slots.cl.
struct Census {
  cl_uint labels, unfit;
};

// Twice as many as there can be labels.
std::uint64_t most_slots(PixelType type, const Region& region) {
  return 2 * std::bit_ceil(LabelSlots::most_labels(type, region));
}

// The faces of the piece that are the image's, as count_labels takes them.
cl_int border_faces(const Piece& piece) {
  const Grid& grid = piece.info().grid;
  cl_int faces = 0;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    if (piece.region().start.at(axis) == 0) faces |= 1 << 2 * axis;
    if (piece.region().end(axis) == grid.size(axis)) faces |= 2 << 2 * axis;
  }
  return faces;
}

// On a GPU a brick is one pixel wide, so that neighbouring work-items read neighbouring pixels; on a CPU one vector.
Bricks bricks_for(const Region& region, bool for_cpu) {
  const auto size = [&](int axis) { return static_cast<cl_int>(region.size.at(axis)); };
  const cl_int deep = std::min(size(2), 8);
  const std::array side{for_cpu ? 16 : 1, (for_cpu ? 64 : deep > 1 ? 256 : 64) / deep, deep};
  const auto across = [&](int axis) { return static_cast<cl_uint>(divide_up(size(axis), side.at(axis))); };
  return {{size(0), size(1), size(2)}, side, {across(0), across(1)}, 0};
}

double label_of(cl_uint key, PixelType type) {
  if (type == PixelType::float32) return std::bit_cast<float>(key);
  const bool has_sign = type == PixelType::int8 || type == PixelType::int16 || type == PixelType::int32;
  return has_sign ? static_cast<double>(static_cast<cl_int>(key)) : key;
}

}  // namespace

// Within what 32 bits can index.
std::uint64_t LabelSlots::most_labels(PixelType type, const Region& region) {
  return std::min<std::uint64_t>(region.count(), std::uint64_t{1} << std::min<std::size_t>(8 * size_of(type), 30));
}

std::uint64_t LabelSlots::scratch(PixelType type, const Region& region) {
  return most_slots(type, region) * sizeof(Slot) + sizeof(Census);
}

LabelSlots::LabelSlots(std::string_view caller, Sweeps& sweeps, Count count)
    : sweeps_(sweeps),
      bricks_(bricks_for(sweeps.region(), sweeps.for_cpu())),
      slots_(sweeps.step().scratch(sizeof(Slot))) {
  const ImageInfo& image = sweeps.input().info();
  const Defines defines{{"OUT_T", PixelType::uint32}};
  const Buffer census = sweeps.step().scratch(sizeof(Census));
  const std::uint64_t most = most_slots(image.type, sweeps.region());
  for (std::uint64_t slots = std::min<std::uint64_t>(most, 1 << 15);; slots = std::min(slots * 8, most)) {
    bricks_.last_slot = static_cast<cl_uint>(slots - 1);
    slots_ = sweeps.step().scratch(slots * sizeof(Slot));
    sweeps.launch(kernel("label_slots.cl", "clear_slots", defines), static_cast<std::int64_t>(slots), {slots_, census});
    over_bricks("label_slots.cl", "count_labels", defines, {}, updates(slots_), updates(census),
                count == Count::border_pixels ? border_faces(sweeps.input()) : -1);
    const Census found = census.read<Census>()[0];
    if (found.unfit != 0) {
      throw InvalidArgument(fmt::format("{}: a label is no whole number from 0 to 4294967295, as those of {} must be",
                                        caller, name_of(image.type)));
    }
    if (found.labels <= slots / 2) break;
    require(slots < most, fmt::format("{}: the number of labels", caller), "above 2^30", "at most that");
  }
  const auto slots = slots_.read<Slot>();
  for (cl_uint i = 0; i < slots.size(); ++i) {
    if (slots[i].key != 0) labels_.push_back({label_of(slots[i].key, image.type), slots[i].value, i});
  }
}

void LabelSlots::assign(const std::function<cl_uint(std::size_t)>& value) const {
  const auto slots = slots_.write<Slot>();
  for (std::size_t i = 0; i < labels_.size(); ++i) slots[labels_[i].slot].value = value(i);
}

Kernel LabelSlots::kernel(const std::string& file, std::string_view name, Defines defines) const {
  const PixelType type = sweeps_.input().type();
  defines.insert(defines.end(), {{"LABEL_T", type}, {"LABEL_IS_FLOAT", type == PixelType::float32}});
  return sweeps_.kernel(file, name, std::move(defines));
}

std::int64_t LabelSlots::brick_count() const {
  return std::int64_t{bricks_.across[0]} * bricks_.across[1] * divide_up(bricks_.size[2], bricks_.side[2]);
}

void LabelSlots::draw(bool keeps_labels) const {
  const Piece& out = sweeps_.output();
  over_bricks("label_slots.cl", "map_labels", {{"OUT_T", out.type()}}, {out.buffer()}, reads(slots_),
              cl_int{keeps_labels});
}

}  // namespace clvox::detail
