#include "filters/masks.hpp"

#include <algorithm>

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
  // CPUs load from any address as fast, and so need only one build.
  const bool aligned = !sweeps_.for_cpu() && layout_.width % lanes() == 0;
  defines.insert(defines.end(), {{"T", type}, {"FLAG_T", flag}, {"LANES", lanes()}, {"ALIGNED", aligned}});
  return sweeps_.kernel(file, name, std::move(defines));
}

Buffer Masks::where_not(const Argument& value) const {
  Buffer bits = allocate();
  over_pieces(piece_kernel("masks.cl", "mask_where_not", sweeps_.input().type()), {bits}, reads(sweeps_.input()),
              value);
  return bits;
}

Buffer Masks::border() const {
  Buffer bits = allocate();
  over_words(sweeps_.kernel("forest.cl", "mask_border"), {bits}, sweeps_.input().info().grid.axes());
  return bits;
}

void Masks::replace(const Buffer& mask, const Argument& value) const {
  const Piece& out = sweeps_.output();
  over_pieces(piece_kernel("masks.cl", "replace_masked", out.type()), {out.buffer()}, reads(mask),
              reads(sweeps_.input()), value);
}

void Masks::draw(const Buffer& mask, const Argument& inside, const Argument& outside) const {
  const Piece& out = sweeps_.output();
  over_pieces(piece_kernel("masks.cl", "draw_mask", out.type()), {out.buffer()}, reads(mask), inside, outside);
}

std::uint64_t Forest::scratch(const Region& region, int masks) {
  const std::int64_t runs_in_a_word = std::min<std::int64_t>(16, divide_up(region.size[0], 2));
  return (runs_in_a_word + masks) * MaskLayout(region).bytes();
}

Forest::Forest(const Masks& masks, Buffer bits, bool fully_connected)
    : masks_(masks),
      bits_(std::move(bits)),
      parents_(masks.sweeps().step().scratch(scratch(masks.sweeps().region(), 0))) {
  masks_.over_words(kernel("plant_forest"), {parents_}, reads(bits_));
  masks_.over_words(kernel("join_faces"), {}, reads(bits_), updates(parents_));
  if (fully_connected) masks_.over_words(kernel("join_corners"), {}, reads(bits_), updates(parents_));
}

Buffer Forest::number() const {
  std::vector<cl_uint> levels{masks_.layout().words};
  std::uint64_t all = levels.back();
  while (levels.back() > 1) all += levels.emplace_back((levels.back() + 31) / 32);

  Sweeps& sweeps = masks_.sweeps();
  const Buffer sums = sweeps.step().scratch(all * sizeof(cl_uint));
  masks_.over_words(kernel("count_roots"), {sums}, reads(bits_), updates(parents_));
  cl_uint start = 0;
  for (std::size_t level = 0; level + 1 < levels.size(); start += levels[level++]) {
    sweeps.launch(kernel("sum_level"), levels[level + 1], {}, updates(sums), start, levels[level]);
  }
  Buffer objects = sweeps.step().scratch(sizeof(cl_uint));
  masks_.over_words(kernel("number_roots"), {objects}, reads(bits_), updates(parents_), reads(sums));
  return objects;
}

void Forest::draw() const {
  const Piece& out = masks_.sweeps().output();
  masks_.over_pieces(masks_.piece_kernel("draw_labels.cl", "draw_labels", out.type()), {out.buffer()}, reads(bits_),
                     reads(parents_));
}

Buffer Forest::select(int enough, const Buffer& counted, bool with_enough) const {
  const auto limit = static_cast<cl_uint>(enough);
  masks_.over_words(kernel("count_pixels"), {}, reads(bits_), updates(parents_), reads(counted), limit);
  Buffer selected = masks_.allocate();
  masks_.over_words(kernel("select_objects"), {selected}, reads(bits_), reads(parents_), limit, cl_int{with_enough});
  return selected;
}

}  // namespace clvox::detail
