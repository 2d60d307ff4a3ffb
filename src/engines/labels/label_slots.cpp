#include "engines/labels/label_slots.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "common/ordered.h"
#include "engines/common/pixel_range.hpp"
#include "engines/labels/structs.h"
#include "image/checks.hpp"

namespace clvox::detail {
namespace {

// On a GPU a brick is one pixel wide, so that neighbouring work-items read neighbouring pixels; on a CPU one vector.
// A GPU's large bricks save atomics, but a small image needs small ones to keep it busy: it gets about `gpu_rows`.
Bricks bricks_for(const Region& region, bool for_cpu, std::int64_t gpu_rows) {
  const auto size = [&](int axis) { return static_cast<cl_int>(region.size.at(axis)); };
  const cl_int rows = for_cpu ? 64 : static_cast<cl_int>(std::min<std::int64_t>(gpu_rows, size(2) > 1 ? 512 : 64));
  const cl_int deep = std::min({size(2), 8, std::max(rows / 4, 1)});
  const std::array side{for_cpu ? 16 : 1, rows / deep, deep};
  const auto across = [&](int axis) { return static_cast<cl_uint>(divide_up(size(axis), side.at(axis))); };
  return {{size(0), size(1), size(2)}, side, {across(0), across(1)}, 0, 0};
}

constexpr std::uint64_t sign_of_label = std::uint64_t{1} << 63;

}  // namespace

LabelCode code_of(std::uint64_t key, PixelType type) {
  const auto low = static_cast<cl_uint>(key);
  const bool is_signed = range_of(type).first < 0;
  if (type == PixelType::float32)
    key = std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(low)});
  else if (is_signed && size_of(type) < 8)
    key = static_cast<std::uint64_t>(std::int64_t{static_cast<cl_int>(low)});
  return ORDERED_BITS(key, sign_of_label, is_floating(type), is_signed);
}

PixelValue label_of(LabelCode code, PixelType type) {
  if (is_floating(type)) return std::bit_cast<double>(UNORDERED_BITS(code, sign_of_label, true, true));
  if (range_of(type).first == 0) return code;
  return static_cast<std::int64_t>(code ^ sign_of_label);
}

// The most labels that a region can have, as far as 32 bits can index them.
std::uint64_t LabelSlots::most_labels(PixelType type, const Region& region) {
  return std::min<std::uint64_t>(region.count(), std::uint64_t{1} << std::min<std::size_t>(8 * size_of(type), 30));
}

// Twice the most labels.
std::uint64_t LabelSlots::most_slots(PixelType type, const Region& region) {
  return 2 * std::bit_ceil(most_labels(type, region));
}

std::uint64_t LabelSlots::scratch(PixelType type, const Region& region) {
  const std::uint64_t wide_keys = size_of(type) == 8 ? most_labels(type, region) * sizeof(cl_ulong) : 0;
  return most_slots(type, region) * sizeof(Slot) + sizeof(Census) + wide_keys;
}

LabelSlots::LabelSlots(std::string_view caller, LabelLauncher& launcher, Count count)
    : launcher_(launcher),
      bricks_(bricks_for(launcher.region(), launcher.for_cpu(),
                         std::clamp<std::int64_t>(launcher.region().count() >> 16, 8, 256))),
      slots_(launcher.step().scratch(sizeof(Slot))) {
  find_labels(caller, count);
  if (count != Count::all_pixels || census_.labels == 0) return;
  // Later passes have more atomics, at which a few large labels would queue. Tiny labels gain nothing from large
  // bricks.
  const std::int64_t pixels = launcher.region().count();
  const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(pixels) / census_.labels));
  const std::int64_t busy = side < 256 ? std::min<std::int64_t>(pixels >> 17, 256) : pixels >> 15;
  const Bricks suited =
      bricks_for(launcher.region(), launcher.for_cpu(), std::max(busy, std::clamp<std::int64_t>(side / 2, 2, 32)));
  bricks_ = {suited.size, suited.side, suited.across, bricks_.last_slot, bricks_.dense};
}

void LabelSlots::find_labels(std::string_view caller, Count count) {
  const PixelType type = launcher_.input().type();
  const std::uint64_t most = most_slots(type, launcher_.region());
  std::uint64_t slots = std::min<std::uint64_t>(most, first_slots);
  if (!is_floating(type)) {
    const Census beyond = count_into(slots, true, count);
    if (beyond.misses == 0) return;
    // A miss costs more than clearing and reading a few empty slots.
    if (beyond.greatest < std::min(most, 2 * slots + std::uint64_t{4} * beyond.misses)) {
      count_into(beyond.greatest + std::uint64_t{1}, true, count);
      return;
    }
  }
  while (count_into(slots, false, count).labels > slots / 2) {
    require(slots < most, fmt::format("{}: the number of labels", caller), "above 2^30", "at most that");
    slots = std::min(slots * 8, most);
  }
}

Census LabelSlots::count_into(std::uint64_t slots, bool dense, Count count) {
  const Defines defines{{"OUT_T", PixelType::uint32}};
  bricks_.last_slot = static_cast<cl_uint>(slots - 1);
  bricks_.dense = dense ? 1 : 0;
  const Buffer census = launcher_.step().scratch(sizeof(Census));
  slots_ = launcher_.step().scratch(slots * sizeof(Slot));
  launcher_.launch(kernel("engines/labels/label_slots.cl", "clear_slots", defines), static_cast<std::int64_t>(slots),
                   {slots_, census});
  over_bricks(
      "engines/labels/label_slots.cl", "count_labels", defines, {}, updates(slots_), updates(census),
      count == Count::all_pixels ? -1 : border_faces(launcher_.input(), count == Count::border_and_thin_pixels));
  return census_ = census.read<Census>()[0];
}

std::vector<CountedLabel>& LabelSlots::labels() {
  if (!std::exchange(listed_, true)) list_labels();
  return labels_;
}

void LabelSlots::list_labels() {
  const auto slots = slots_.read<Slot>();
  labels_.reserve(std::ranges::count_if(slots, [](const Slot& slot) { return slot.tag != 0; }));
  for (cl_uint i = 0; i < slots.size(); ++i) {
    if (slots[i].tag != 0) labels_.push_back({is_dense() ? i : slots[i].tag, slots[i].value, i});
  }
  const PixelType type = launcher_.input().type();
  if (size_of(type) == 8 && !is_dense() && !labels_.empty()) {
    const Buffer tags = launcher_.step().scratch(labels_.size() * sizeof(cl_ulong));
    std::ranges::transform(labels_, tags.overwrite<cl_ulong>().begin(), &CountedLabel::label);
    launcher_.launch(kernel("engines/labels/label_slots.cl", "keys_of_tags", {{"OUT_T", PixelType::uint32}}),
                     std::ssize(labels_), {}, updates(tags), reads(launcher_.input()));
    const auto keys = tags.read<cl_ulong>();
    for (std::size_t i = 0; i < labels_.size(); ++i) labels_[i].label = keys[i];
  }
  for (CountedLabel& counted : labels_) counted.label = code_of(counted.label, type);
}

void LabelSlots::assign(const std::function<cl_uint(std::size_t)>& value) {
  const std::vector<CountedLabel>& all = labels();
  const auto slots = slots_.write<Slot>();
  for (std::size_t i = 0; i < all.size(); ++i) slots[all[i].slot].value = value(i);
}

Kernel LabelSlots::kernel(const std::string& file, std::string_view name, Defines defines) const {
  const PixelType type = launcher_.input().type();
  defines.insert(defines.end(),
                 {{"LABEL_T", type}, {"LABEL_IS_REAL", is_floating(type)}, {"LABEL_IS_WIDE", size_of(type) == 8}});
  return launcher_.kernel(file, name, std::move(defines));
}

std::int64_t LabelSlots::brick_count() const {
  return std::int64_t{bricks_.across[0]} * bricks_.across[1] * divide_up(bricks_.size[2], bricks_.side[2]);
}

void LabelSlots::draw(bool keeps_labels) const {
  const Piece& out = launcher_.output();
  over_bricks("engines/labels/label_slots.cl", "map_labels", {{"OUT_T", out.type()}}, {out.buffer()}, reads(slots_),
              cl_int{keeps_labels});
}

}  // namespace clvox::detail
