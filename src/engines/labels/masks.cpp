#include "engines/labels/masks.hpp"

#include <algorithm>

#include "engines/labels/running_sum.hpp"

namespace clvox::detail {

MaskLayout::MaskLayout(const Region& region)
    : width(static_cast<cl_int>(region.size[0])),
      height(static_cast<cl_int>(region.size[1])),
      depth(static_cast<cl_int>(region.size[2])),
      row_words(static_cast<cl_int>(divide_up(region.size[0], 32))),
      words(static_cast<cl_uint>(row_words * region.size[1] * region.size[2])) {}

Kernel Masks::piece_kernel(const std::string& file, std::string_view name, PixelType type, Defines defines) const {
  const std::size_t size = size_of(type);
  const std::string_view flag = size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long";
  defines.insert(defines.end(), {{"T", type}, {"FLAG_T", flag}, {"LANES", lanes()}});
  return launcher_.kernel(file, name, std::move(defines));
}

Buffer Masks::compared(const Argument& value, bool equal) const {
  Buffer bits = allocate();
  over_pieces(piece_kernel("engines/labels/masks.cl", "mask_where_not", launcher_.input().type()), {bits},
              reads(launcher_.input()), value, equal ? ~cl_uint{} : cl_uint{});
  return bits;
}

Buffer Masks::border(bool thin_is_border) const {
  Buffer bits = allocate();
  over_words(launcher_.kernel("engines/labels/forest.cl", "mask_border"), {bits},
             border_faces(launcher_.input(), thin_is_border));
  return bits;
}

void Masks::replace(const Buffer& mask, const Argument& value) const {
  const Piece& out = launcher_.output();
  over_pieces(piece_kernel("engines/labels/masks.cl", "replace_masked", out.type()), {out.buffer()}, reads(mask),
              reads(launcher_.input()), value);
}

void Masks::draw(const Buffer& mask, const Argument& inside, const Argument& outside) const {
  const Piece& out = launcher_.output();
  over_pieces(piece_kernel("engines/labels/masks.cl", "draw_mask", out.type()), {out.buffer()}, reads(mask), inside,
              outside);
}

std::uint64_t Forest::scratch(const Region& region, int masks) {
  const std::int64_t runs_in_a_word = std::min<std::int64_t>(16, divide_up(region.size[0], 2));
  return (runs_in_a_word + masks) * MaskLayout(region).bytes() + running_sum_bytes(MaskLayout(region).words);
}

Forest::Forest(const Masks& masks, Buffer bits, bool fully_connected)
    : masks_(masks),
      bits_(std::move(bits)),
      parents_(masks.launcher().step().scratch(scratch(masks.launcher().region(), 0) -
                                               running_sum_bytes(masks.layout().words))),
      roots_(masks.launcher().step().scratch(running_sum_bytes(masks.layout().words))) {
  constexpr cl_uint rows = 16;
  const MaskLayout& layout = masks_.layout();
  masks_.launcher().launch(kernel("plant_forest"), layout.row_words * divide_up(layout.words / layout.row_words, rows),
                           {parents_, roots_}, layout, reads(bits_), rows);
  masks_.over_words(kernel("join_faces"), {}, reads(bits_), updates(parents_));
  if (fully_connected) masks_.over_words(kernel("join_corners"), {}, reads(bits_), updates(parents_));
  masks_.over_words(kernel("find_roots"), {}, updates(roots_), reads(parents_));
  masks_.over_words(kernel("flatten_forest"), {}, reads(roots_), updates(parents_));
}

Buffer Forest::number() const {
  Buffer objects = run_sums(masks_.launcher(), kernel("sum_level"), roots_, masks_.layout().words, true);
  masks_.over_words(kernel("number_roots"), {}, reads(bits_), updates(parents_), reads(roots_));
  return objects;
}

void Forest::draw() const {
  const Piece& out = masks_.launcher().output();
  masks_.over_pieces(masks_.piece_kernel("engines/labels/draw_labels.cl", "draw_labels", out.type()), {out.buffer()},
                     reads(bits_), reads(parents_));
}

void Forest::fill_from_before(const Buffer& holes) const {
  const Piece& out = masks_.launcher().output();
  masks_.over_pieces(masks_.piece_kernel("engines/labels/draw_labels.cl", "fill_from_before", out.type()),
                     {out.buffer()}, reads(bits_), reads(parents_), reads(holes), reads(masks_.launcher().input()));
}

Buffer Forest::select(int enough, const Buffer& counted, bool with_enough) const {
  const auto limit = static_cast<cl_uint>(enough);
  const auto count = [&](bool goes_first) {
    constexpr cl_uint step = 251;  // A prime, so that it meets every column of words.
    const MaskLayout& layout = masks_.layout();
    masks_.launcher().launch(kernel("count_pixels"), divide_up(layout.words, goes_first ? step : 1), {}, layout,
                             reads(bits_), reads(roots_), updates(parents_), reads(counted), step, cl_int{goes_first});
  };
  count(true);
  masks_.over_words(kernel("mark_enough"), {}, updates(roots_), reads(parents_), limit);
  count(false);
  Buffer selected = masks_.allocate();
  masks_.over_words(kernel("select_objects"), {selected}, reads(bits_), reads(parents_), limit, cl_int{with_enough});
  return selected;
}

}  // namespace clvox::detail
