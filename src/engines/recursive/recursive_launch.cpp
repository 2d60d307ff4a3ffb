// Fits one recursive pass to the device, and launches it.

#include <algorithm>
#include <bit>

#include "engines/recursive/recursive.hpp"
#include "engines/recursive/structs.h"
#include "engines/separable/separable.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr int lanes = 16;
constexpr int least_segment = 16;  // What any variant holds in 32 KiB.
constexpr int most_sources = 6;
constexpr int most_targets = 3;

/// What a work-group takes at once.
struct GroupLayout {
  int width{};  ///< Lines.
  int segment{};
  int items{1};
  int chunk{1};
  std::int64_t room{};  ///< Vectors of local memory.
};

int power_below(std::int64_t value) { return static_cast<int>(std::bit_floor<std::uint64_t>(value)); }

int tiles_of(const Recursive& filter) {
  return static_cast<int>(filter.terms.size()) + (filter.combination.kind == Combination::unsharp ? 1 : 0);
}

GroupLayout layout_for_vectors(const Recursive& filter, const RecursiveVariant& variant, int axis) {
  const auto vectors = static_cast<std::int64_t>(variant.local_memory / (lanes * size_of(filter.real_type())));
  const int copies = axis == 0 ? tiles_of(filter) + 1 + filter.combination.components : 2;
  const std::int64_t longest = std::max<std::int64_t>((vectors - 1) / copies / lanes * lanes, least_segment);
  const std::int64_t segment = std::min(round_up(filter.input.grid.size(axis), lanes), longest);
  const std::int64_t pitch = copies * segment + 1;
  const int abreast =
      axis == 0 ? 1 : power_below(std::clamp<std::int64_t>(vectors / pitch, 1, variant.most_lines / lanes));
  return {.width = abreast * lanes, .segment = static_cast<int>(segment), .room = abreast * pitch};
}

GroupLayout layout_for_groups(const Recursive& filter, const RecursiveVariant& variant, int axis) {
  const int chunk = axis == 0 ? variant.chunk_along : variant.chunk_across;
  const int reals_each = 8 + (axis == 0 ? tiles_of(filter) * (chunk + 1) : 0);
  const int items = std::min(axis == 0 ? variant.items_along : variant.items_across,
                             power_below(variant.local_memory / (reals_each * size_of(filter.real_type()))));
  const int wanted = 2 * power_below(divide_up(filter.input.grid.size(axis), chunk) - 1);
  const int chunks = std::clamp(wanted, 1, axis == 0 ? items : items / variant.least_lines);
  return {.width = items / chunks, .segment = chunks * chunk, .items = items, .chunk = chunk};
}

GroupLayout group_layout(const Recursive& filter, const RecursiveVariant& variant, int axis) {
  return variant.vectors ? layout_for_vectors(filter, variant, axis) : layout_for_groups(filter, variant, axis);
}

int axis_a(int axis) { return axis == 0 ? 1 : 0; }
int axis_b(int axis) { return axis == 2 ? 1 : 2; }

LinePlace place_in(const Piece& piece, int axis, const Region& made) {
  const Region& held = piece.region();
  return {held.offset(made.with(axis, 0, 1).start), held.stride(axis), held.stride(axis_a(axis)),
          held.stride(axis_b(axis))};
}

FormulaSpec formula_spec(const Recursive& filter) {
  return {filter.combination.kind, tiles_of(filter), filter.combination.components};
}

// Whether the last two terms can be added before the pass along x, which saves the Laplacian one of its three filters.
bool merges_last(const Recursive& filter, const RecursiveVariant& variant, int axis) {
  const Combination& sum = filter.combination;
  return axis == 0 && !variant.vectors && filter.terms.size() == 3 && sum.kind == Combination::linear &&
         sum.components == 1 && sum.numbers[1] == sum.numbers[2] && filter.terms[1][0] == filter.terms[2][0];
}

Kernel kernel_for(const Recursive& filter, const RecursiveVariant& variant, const RecursivePass& pass,
                  const GroupLayout& layout, const Context& context) {
  const FormulaSpec spec = formula_spec(filter);
  Defines defines = pixel_defines(pass.sources[0].type(), filter.real_type(), pass.targets[0].type());
  defines.insert(defines.end(), {{"LANES", variant.vectors ? lanes : 1},
                                 {"MOST_VECTORS", variant.most_lines / lanes},
                                 {"ITEMS", layout.items},
                                 {"CHUNK", layout.chunk},
                                 {"ALONG_X", pass.axis == 0}});
  if (pass.axis == 0) {
    defines.emplace_back("AXES", spec.formula >= Combination::eigenvalues ? filter.input.grid.axes() : 0);
    defines.emplace_back("ORIGINAL_T",
                         spec.formula == Combination::unsharp ? filter.input.type : pass.sources[0].type());
  }
  if (pass.axis == 0 && !variant.vectors) {
    const int merged = merges_last(filter, variant, 0) ? 1 : 0;
    defines.insert(defines.end(), {{"FORMULA", spec.formula},
                                   {"TERMS", spec.terms - merged},
                                   {"MERGES", merged},
                                   {"COMPONENTS", spec.components}});
  }
  std::string name = pass.axis == 0 ? "recursive_along" : "recursive_across";
  if (!variant.vectors) {
    const bool long_lines = filter.input.grid.size(pass.axis) > layout.segment;
    defines.emplace_back("LONG_LINES", long_lines);
    if (!long_lines) name += "_short";
  }
  return library_kernel(
      context, variant.vectors ? "engines/recursive/recursive_vectors.cl" : "engines/recursive/recursive_groups.cl",
      name, defines);
}

// The kernel's parameters from its sources on.
Arguments buffers_for(const Recursive& filter, const RecursivePass& pass, const Piece& original, bool begins,
                      Step& step) {
  const auto nth = [](const std::vector<Piece>& pieces, std::size_t k) { return pieces[k < pieces.size() ? k : 0]; };
  Arguments list;
  for (int k = 0; k < (pass.axis == 0 ? most_sources : 1); ++k) list = arguments(list, reads(nth(pass.sources, k)));
  if (pass.axis == 0) {
    list = arguments(list, reads(original), reads(real_table(step, filter.real_type(), filter.combination.numbers)));
  }
  for (int k = 0; k < (pass.axis == 0 ? 1 : most_targets); ++k) {
    const Piece target = nth(pass.targets, k);
    const bool is_source = std::any_of(pass.sources.begin(), pass.sources.end(),
                                       [&](const Piece& source) { return source.buffer() == target.buffer(); });
    list = arguments(list, begins && !is_source ? fills(target, pass.made) : updates(target));
  }
  return list;
}

}  // namespace

std::uint64_t pass_scratch(const Recursive& filter, const std::optional<RecursiveVariant>& variant, int axis,
                           const Region& made) {
  const int segment = variant ? group_layout(filter, *variant, axis).segment : least_segment;
  const std::int64_t slots = (filter.input.grid.size(axis) - 1) / segment * (axis == 0 ? std::ssize(filter.terms) : 1);
  const std::int64_t lines = round_up(made.size.at(axis_a(axis)), lanes) * made.size.at(axis_b(axis));
  return slots * lines * 4 * size_of(filter.real_type());
}

void launch_pass(const Recursive& filter, const RecursiveVariant& variant, const RecursivePass& pass, Step& step,
                 double from, double to) {
  const int axis = pass.axis;
  const GroupLayout layout = group_layout(filter, variant, axis);
  const Kernel kernel = kernel_for(filter, variant, pass, layout, step.context());
  const Piece& original = filter.combination.kind == Combination::unsharp ? step.inputs().back() : pass.sources[0];
  const Buffer filters =
      real_table(step, filter.real_type(), filter_table(pass.responses, filter.real_type(), layout.chunk));
  const std::uint64_t saved_bytes = pass_scratch(filter, variant, axis, pass.made);
  const Buffer saved = step.scratch(std::max<std::uint64_t>(saved_bytes, 1));
  Arguments room;
  if (variant.vectors) room = arguments(local<std::byte>(layout.room * lanes * size_of(filter.real_type())));
  if (variant.vectors && axis == 0) room = arguments(room, formula_spec(filter));
  const bool idle = std::all_of(pass.responses.begin(), pass.responses.end(),
                                [](const Response& response) { return response == Response{}; });
  const std::size_t jobs = pass.responses.size() - (merges_last(filter, variant, axis) ? 1 : 0);

  const std::int64_t length = filter.input.grid.size(axis);
  const std::int64_t count_a = pass.made.size.at(axis_a(axis));
  const std::int64_t lines_each =
      std::max<std::int64_t>(variant.pixels_per_launch / round_up(length, layout.segment), 1);
  const std::int64_t most_a = round_up(std::min(count_a, lines_each), layout.width);
  LaunchCut cut{pass.made.size};
  cut.sides.at(axis_a(axis)) = most_a;
  cut.sides.at(axis_b(axis)) = std::clamp<std::int64_t>(lines_each / most_a, 1, 65535);
  const auto launch = [&](const Region& part) {
    const std::int64_t now_a = part.size.at(axis_a(axis));
    const std::int64_t now_b = part.size.at(axis_b(axis));
    const RecursiveLines lines{.in = place_in(pass.sources[0], axis, part),
                               .out = place_in(pass.targets[0], axis, part),
                               .original = place_in(original, axis, part),
                               .count = now_a,
                               .saved_lines = round_up(now_a, lanes),
                               .length = static_cast<std::int32_t>(length),
                               .first = static_cast<std::int32_t>(part.start.at(axis)),
                               .end = static_cast<std::int32_t>(part.end(axis)),
                               .width = layout.width,
                               .segment = layout.segment,
                               .jobs = axis == 0 && idle ? 0 : static_cast<std::int32_t>(jobs)};
    step.launch(kernel, {.size = {divide_up(now_a, layout.width) * layout.items, now_b}}, lines, reads(filters),
                overwrites(saved), buffers_for(filter, pass, original, part.start == pass.made.start, step), room);
  };
  step.for_each_part(pass.made, cut, launch, {from, to});
}

}  // namespace clvox::detail
