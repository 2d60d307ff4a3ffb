#include "engines/labels/label_order.hpp"

#include <bit>

namespace clvox::detail {
namespace {

constexpr int slots_per_chunk = 512;
constexpr int counts_per_span = 32;

/// One for each digit and chunk.
std::int64_t counts_for(std::int64_t slots) { return 256 * divide_up(slots, slots_per_chunk); }

class SlotSorter {
 public:
  SlotSorter(const LabelSlots& slots, cl_uint minimum_size)
      : slots_(slots),
        launcher_(slots.launcher()),
        pass_{
            .count = slots.size(), .chunks = 0, .minimum_size = minimum_size, .is_first = 1, .by_size = 0, .shift = 0},
        order_(slots.buffer()),
        total_(words(1)) {
    for (std::int64_t length = counts_for(slots.size()); length > 1; length = divide_up(length, counts_per_span))
      levels_.push_back(words(length));
  }

  /// Sorts by the byte at `shift`. With a negative one it only drops the slots that are empty or too small.
  void sort(bool by_size, int shift) {
    if (pass_.count == 0) return;
    pass_.chunks = static_cast<cl_uint>(divide_up(pass_.count, slots_per_chunk));
    pass_.by_size = by_size ? 1 : 0;
    pass_.shift = shift;
    const Arguments table = arguments(pass_, reads(slots_.buffer()), reads(launcher_.input()), reads(order_));
    const Buffer& counts = levels_.front();
    const std::int64_t length = counts_for(pass_.count);
    launcher_.launch(kernel("count_digits"), pass_.chunks, {counts}, table);
    run_sums(0, length);
    if (pass_.is_first != 0) pass_.count = total_.read<cl_uint>()[0];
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

 private:
  Buffer words(std::int64_t count) const { return launcher_.step().scratch(count * sizeof(cl_uint)); }

  Kernel kernel(std::string_view name) const {
    return slots_.kernel("engines/labels/label_order.cl", name,
                         {{"CHUNK", slots_per_chunk}, {"SPAN", counts_per_span}});
  }

  void run_sums(std::size_t level, std::int64_t length) const {
    const std::int64_t spans = divide_up(length, counts_per_span);
    const Buffer& counts = levels_[level];
    const auto count = static_cast<cl_uint>(length);
    if (spans == 1) return launcher_.launch(kernel("run_sums"), 1, {}, updates(counts), overwrites(total_), count);
    const Buffer& starts = levels_[level + 1];
    launcher_.launch(kernel("sum_spans"), spans, {starts}, reads(counts), count);
    run_sums(level + 1, spans);
    launcher_.launch(kernel("run_sums"), spans, {}, updates(counts), updates(starts), count);
  }

  const LabelSlots& slots_;
  LabelLauncher& launcher_;
  SortPass pass_;
  Buffer order_;  ///< Before the first pass it is not read, and any buffer will do.
  Buffer total_;
  std::optional<Buffer> spare_;
  std::vector<Buffer> levels_;
};

}  // namespace

std::size_t number_in_order(const LabelSlots& slots, cl_uint minimum_size, bool by_size) {
  SlotSorter sorter(slots, minimum_size);
  const Piece& labels = slots.launcher().input();
  if (!slots.is_dense()) {
    for (int shift = 0; shift < (size_of(labels.type()) == 8 ? 64 : 32); shift += 8) sorter.sort(false, shift);
  } else if (!by_size) {
    sorter.sort(false, -1);
  }
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(labels.region().count())));
  for (int shift = 0; by_size && shift < bits; shift += 8) sorter.sort(true, shift);
  return sorter.number();
}

std::uint64_t label_order_scratch(PixelType type, const Region& region) {
  const auto counts =
      static_cast<std::uint64_t>(counts_for(static_cast<std::int64_t>(LabelSlots::most_slots(type, region))));
  const std::uint64_t levels = counts + counts / (counts_per_span - 1) + 8;
  return (2 * LabelSlots::most_labels(type, region) + levels) * sizeof(cl_uint);
}

}  // namespace clvox::detail
