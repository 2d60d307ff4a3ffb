#pragma once

// Sorting a table of labels on the device, which pays once they are many. The table must count all pixels.

#include "engines/labels/label_slots.hpp"

namespace clvox::detail {

/// Gives each label of at least `minimum_size` pixels its place as its value, from 1, and the others 0. The order is
/// by falling size if `by_size`, and then by rising label. Returns how many have a place, for which it waits.
std::size_t number_in_order(const LabelSlots& slots, cl_uint minimum_size, bool by_size);

/// The numbers of the slots, by rising label. There must be a label.
Buffer slots_in_order(LabelSlots& slots);

/// The most scratch that either takes.
std::uint64_t label_order_scratch(PixelType type, const Region& region);

}  // namespace clvox::detail
