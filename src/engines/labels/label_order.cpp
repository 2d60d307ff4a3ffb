#include "engines/labels/label_order.hpp"

#include <algorithm>
#include <bit>

#include "engines/labels/running_sum.hpp"

namespace clvox::detail {
namespace {

constexpr int slots_per_chunk = 512;

/// One for each digit and chunk.
std::int64_t counts_for(std::int64_t slots) { return 256 * divide_up(slots, slots_per_chunk); }

class SlotSorter {
 public:
  SlotSorter(const LabelSlots& slots, cl_uint minimum_size)
      : slots_(slots),
        launcher_(slots.launcher()),
        pass_{
            .count = slots.size(), .chunks = 0, .minimum_size = minimum_size, .is_first = 1, .by_size = 0, .shift = 0},
        order_(slots.buffer()) {}

  /// Sorts by rising label.
  void sort_by_label() {
    if (slots_.is_dense()) return close_gaps();
    for (int shift = 0; shift < (size_of(launcher_.input().type()) == 8 ? 64 : 32); shift += 8) sort(false, shift);
  }

  /// Sorts by the byte at `shift`. The first pass drops the slots that are empty or too small.
  void sort(bool by_size, int shift) {
    if (pass_.count == 0) return;
    pass_.chunks = static_cast<cl_uint>(divide_up(pass_.count, slots_per_chunk));
    pass_.by_size = by_size ? 1 : 0;
    pass_.shift = shift;
    const Arguments table = arguments(pass_, reads(slots_.buffer()), reads(launcher_.input()), reads(order_));
    const auto length = static_cast<cl_uint>(counts_for(pass_.count));
    const Buffer counts = launcher_.step().scratch(running_sum_bytes(length));
    launcher_.launch(kernel("count_digits"), pass_.chunks, {counts}, table);
    const Buffer total = run_sums(launcher_, kernel("sum_level"), counts, length);
    if (pass_.is_first != 0) pass_.count = kept(total);
    if (pass_.count == 0) return;
    const Buffer sorted = spare_ ? *spare_ : words(pass_.count);
    launcher_.launch(kernel("place_slots"), pass_.chunks, {sorted}, updates(counts), table);
    if (pass_.is_first == 0) spare_ = order_;
    order_ = sorted;
    pass_.is_first = 0;
  }

  std::size_t number() const {
    launcher_.launch(kernel("clear_values"), slots_.size(), {}, updates(slots_.buffer()));
    if (pass_.count > 0)
      launcher_.launch(kernel("number_slots"), pass_.count, {}, updates(slots_.buffer()), reads(order_));
    return pass_.count;
  }

  const Buffer& order() const { return order_; }

 private:
  Buffer words(std::int64_t count) const { return launcher_.step().scratch(count * sizeof(cl_uint)); }

  Kernel kernel(std::string_view name) const {
    return slots_.kernel("engines/labels/label_order.cl", name, {{"CHUNK", slots_per_chunk}});
  }

  cl_uint kept(const Buffer& total) const { return pass_.minimum_size > 1 ? total.read<cl_uint>()[0] : slots_.count(); }

  void close_gaps() {
    const auto length = static_cast<cl_uint>(divide_up(pass_.count, 32));
    const Buffer bits = words(length);
    const Buffer counts = launcher_.step().scratch(running_sum_bytes(length));
    launcher_.launch(kernel("mark_slots"), length, {bits, counts}, pass_, reads(slots_.buffer()));
    pass_.count = kept(run_sums(launcher_, kernel("sum_level"), counts, length));
    pass_.is_first = 0;
    if (pass_.count == 0) return;
    order_ = words(pass_.count);
    launcher_.launch(kernel("list_marked"), slots_.size(), {order_}, reads(bits), reads(counts), length);
  }

  const LabelSlots& slots_;
  LabelLauncher& launcher_;
  SortPass pass_;
  Buffer order_;  ///< Before the first pass it is not read, and any buffer will do.
  std::optional<Buffer> spare_;
};

}  // namespace

std::size_t number_in_order(const LabelSlots& slots, cl_uint minimum_size, bool by_size) {
  SlotSorter sorter(slots, minimum_size);
  const Piece& labels = slots.launcher().input();
  if (!slots.is_dense() || !by_size) sorter.sort_by_label();
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(labels.region().count())));
  for (int shift = 0; by_size && shift < bits; shift += 8) sorter.sort(true, shift);
  return sorter.number();
}

Buffer slots_in_order(LabelSlots& slots) {
  if (slots.is_dense() || slots.size() > LabelSlots::first_slots) {
    SlotSorter sorter(slots, 0);
    sorter.sort_by_label();
    return sorter.order();
  }
  std::vector<CountedLabel>& labels = slots.labels();
  std::ranges::sort(labels, {}, &CountedLabel::label);
  Buffer order = slots.launcher().step().scratch(labels.size() * sizeof(cl_uint));
  std::ranges::transform(labels, order.overwrite<cl_uint>().begin(), &CountedLabel::slot);
  return order;
}

std::uint64_t label_order_scratch(PixelType type, const Region& region) {
  return 2 * LabelSlots::most_labels(type, region) * sizeof(cl_uint) +
         running_sum_bytes(counts_for(static_cast<std::int64_t>(LabelSlots::most_slots(type, region))));
}

}  // namespace clvox::detail
