#include <algorithm>
#include <cmath>

#include "engines/sliding/sliding.hpp"
#include "engines/sliding/structs.h"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

/// Result i is made of `length` values along the axis, from i + offset on.
struct Slide {
  int axis;
  std::int64_t offset;
  std::int64_t length;
  std::int64_t beyond{};
};

// A box's passes along y and x go slab by slab, so that what lies between them is a fraction of the volume.
constexpr int slabs = 4;
// Smaller slabs would take less time than their launches.
constexpr std::int64_t least_slab_pixels = 1 << 23;

// A work-item combines up to this many totals itself.
constexpr int most_totals = 16;

// How many totals stand for the middle of a window. For fewer than three, the trip that makes them does not pay.
std::int64_t totals_in(std::int64_t length, int chunk) { return length < 4 * chunk ? 0 : length / chunk - 1; }

// Chunks count from the whole image's first pixel, so sums round alike however the image is cut.
Region chunks_of(const Region& region, int axis, int chunk) {
  const auto chunk_at = [&](std::int64_t i) { return i >= 0 ? i / chunk : -divide_up(-i, chunk); };
  const std::int64_t first = chunk_at(region.start.at(axis));
  return region.with(axis, first, chunk_at(region.end(axis) - 1) + 1 - first);
}

// The totals that the middles of these chunks' windows are made of, if there are `count` in each.
Region totals_for(const Region& chunks, int axis, std::int64_t count) {
  return chunks.with(axis, chunks.start.at(axis) + 1, chunks.size.at(axis) + count - 1);
}

SlidingStrides strides_of(const Piece& piece, const Region& part, int axis, std::int64_t first) {
  const Region& held = piece.region();
  const int components = piece.info().components;
  return {held.offset(part.with(axis, first, 1).start) * components, held.stride(axis) * components,
          axis == 0 ? held.stride(1) * components : 0, held.stride(axis == 2 ? 1 : 2) * components};
}

class SlidingPasses {
 public:
  SlidingPasses(const Sliding& filter, const SlidingVariant& variant, Step& step)
      : filter_(filter), variant_(variant), step_(step) {}

  Piece scratch(const Region& region) const {
    return step_.scratch({filter_.input.grid, filter_.working_type(), filter_.input.components}, region);
  }

  void along(int axis, const SlidingTask& task) const {
    const std::int64_t radius = filter_.radius.at(axis);
    if (axis == 0 && radius <= variant_.runs_radius && filter_.input.components == 1) {
      enqueue_runs(filter_, variant_, task, true, step_);
      return;
    }
    // From every pixel, the rest of a longer window lies beyond both edges.
    const std::int64_t inside = filter_.repeats ? std::min(radius, filter_.bounds.size.at(axis) - 1) : radius;
    slide({axis, -inside, 2 * inside + 1, radius - inside}, task);
  }

 private:
  // The totals of many chunks are themselves combined by sliding a window over them.
  void slide(const Slide& window, const SlidingTask& task) const {
    const int axis = window.axis;
    const int chunk = variant_.chunk.at(axis);
    const std::int64_t count = totals_in(window.length, chunk);
    const Region chunks = chunks_of(task.region, axis, chunk);
    const bool nested = count > most_totals;
    Piece middles = task.in;
    if (count > 0) {
      const Piece totals = scratch(totals_for(chunks, axis, count));
      add_up(window, {task.in, totals, totals.region(), false, {task.share.from, task.share.from}});
      middles = nested ? scratch(chunks) : totals;
      if (nested) slide({axis, 1, count}, {totals, middles, chunks, false, {task.share.from, task.share.from}});
    }

    const auto launch_part = [&](const Region& part) {
      const Region own = chunks_of(part, axis, chunk);
      const std::int64_t first = own.start.at(axis) * chunk;
      SlidingPass pass = pass_over(own, window, task.in);
      pass.out = strides_of(task.out, part, axis, first);
      pass.totals = strides_of(middles, part, axis, own.start.at(axis) + (nested ? 0 : 1));
      pass.first = part.with(axis, first, 1).start;
      pass.begin = static_cast<int>(part.start.at(axis) - first);
      pass.end = static_cast<int>(part.end(axis) - first);
      pass.length = static_cast<int>(window.length);
      pass.covered = static_cast<int>(count * chunk);
      pass.total_count = nested ? 1 : static_cast<int>(count);
      pass.beyond = static_cast<int>(window.beyond);
      launch(
          "sliding_chunks", task, own, pass,
          arguments(reads(task.in), reads(middles.buffer()), task.joins ? updates(task.out) : fills(task.out, part)));
    };
    step_.for_each_part(task.region, sliding_cut(task, variant_, 16), launch_part, task.share);
  }

  void add_up(const Slide& window, const SlidingTask& task) const {
    const auto launch_part = [&](const Region& part) {
      SlidingPass pass = pass_over(part, window, task.in);
      pass.out = strides_of(task.out, part, window.axis, part.start.at(window.axis));
      launch("chunk_totals", task, part, pass, arguments(reads(task.in), fills(task.out, part)));
    };
    step_.for_each_part(task.region, sliding_cut(task, variant_, 4 * std::int64_t{variant_.chunk.at(window.axis)}),
                        launch_part, task.share);
  }

  SlidingPass pass_over(const Region& chunks, const Slide& window, const Piece& in) const {
    const int axis = window.axis;
    const std::int64_t first = chunks.start.at(axis) * variant_.chunk.at(axis) + window.offset;
    const auto place = [&](std::int64_t index) {
      return static_cast<int>(std::clamp<std::int64_t>(index - first, -(1 << 30), 1 << 30));
    };
    SlidingPass pass{};
    pass.in = strides_of(in, chunks, axis, first);
    pass.axis = axis;
    pass.components = filter_.input.components;
    pass.across = static_cast<int>(chunks.size[0] * pass.components);
    pass.low = place(in.region().start.at(axis));
    pass.high = place(in.region().end(axis) - 1);
    return pass;
  }

  void launch(std::string_view name, const SlidingTask& task, const Region& chunks, const SlidingPass& pass,
              const Arguments& buffers) const {
    SlidingVariant group = variant_;
    if (pass.axis == 0) group.items = std::min(group.items, 64);  // A row has few chunks.
    Defines defines = sliding_defines(filter_, filter_.working_type(), group, task, pass.axis == 0 ? 1 : pass.across);
    defines.insert(defines.end(), {{"CHUNK", variant_.chunk.at(pass.axis)}, {"JOINS", task.joins}});
    const std::int64_t across = group.items == 1 ? divide_up(pass.across, 1 << 16) : pass.across;
    step_.launch(library_kernel(step_.context(), "engines/sliding/sliding_chunks.cl", name, defines),
                 {.size = {across, chunks.size[pass.axis == 2 ? 2 : 1], chunks.size[pass.axis == 2 ? 1 : 2]}}, buffers,
                 pass, SlidingRule(filter_));
  }

  const Sliding& filter_;
  const SlidingVariant& variant_;
  Step& step_;
};

// A whole volume between the passes would leave no room for totals within two volumes of scratch.
std::int64_t slabs_for(const Sliding& filter, const Region& planes) {
  const bool has_totals = totals_in(2 * std::ranges::max(filter.radius) + 1, SlidingVariant().chunk[0]) > 0;
  return std::clamp<std::int64_t>(planes.count() / least_slab_pixels, has_totals ? 2 : 1, slabs);
}

/// The passes run along y, x and z. These are the regions that they fill.
struct Stages {
  Stages(const Sliding& filter, const Region& out)
      : has_y(filter.radius[1] > 0),
        has_z(filter.radius[2] > 0),
        has_x(filter.radius[0] > 0 || (!has_y && !has_z)),
        planes(grown(out, {0, 0, filter.radius[2]}, out.with(2, filter.bounds.start[2], filter.bounds.size[2]))),
        rows(grown(planes, {filter.radius[0], 0, 0}, planes.with(0, filter.bounds.start[0], filter.bounds.size[0]))),
        thickness(divide_up(planes.size[2], has_x && has_y ? slabs_for(filter, planes) : 1)) {}

  bool has_y, has_z, has_x;
  Region planes;  ///< Before z.
  Region rows;    ///< Before x.
  std::int64_t thickness;
};

std::int64_t totals_held(const Region& out, int axis, std::int64_t length) {
  const int chunk = SlidingVariant().chunk.at(axis);
  const std::int64_t count = totals_in(length, chunk);
  if (count == 0) return 0;
  const Region chunks = chunks_of(out, axis, chunk);
  return totals_for(chunks, axis, count).count() +
         (count > most_totals ? chunks.count() + totals_held(chunks, axis, count) : 0);
}

// Shorter arms are faster in one trip.
bool is_long_cross(const Sliding& filter) {
  return filter.element == StructuringElement::cross && filter.radius[1] + filter.radius[2] > 16;
}

}  // namespace

bool suits_arms(const Sliding& filter, const SlidingTask& task) {
  return is_long_cross(filter) && grown(task.region, {}, filter.bounds) == task.region;
}

void enqueue_arms(const Sliding& filter, const SlidingVariant& variant, Step& step) {
  const SlidingPasses passes(filter, variant, step);
  const Piece& out = step.outputs()[0];
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == 0 || filter.radius.at(axis) > 0)
      passes.along(axis, {step.inputs()[0], out, out.region(), true, {axis / 3.0, (axis + 1) / 3.0}, axis > 0});
  }
}

void enqueue_passes(const Sliding& filter, const SlidingVariant& variant, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  const SlidingPasses passes(filter, variant, step);
  const Stages stages(filter, out.region());
  if (!stages.has_x && !stages.has_y) return passes.along(2, {in, out, out.region()});

  const Region& all = stages.planes;
  const Piece planes = stages.has_z ? passes.scratch(all) : out;
  const double share = stages.has_z ? 2.0 / 3 : 1;
  for (std::int64_t z = all.start[2]; z < all.end(2); z += stages.thickness) {
    const Region slab = all.with(2, z, std::min(stages.thickness, all.end(2) - z));
    const double from = share * static_cast<double>(z - all.start[2]) / static_cast<double>(all.size[2]);
    const double to = from + share * static_cast<double>(slab.size[2]) / static_cast<double>(all.size[2]);
    Piece rows = in;
    if (stages.has_x && stages.has_y) {
      rows = passes.scratch(stages.rows.with(2, z, stages.thickness));
      passes.along(1, {in, rows, rows.region().with(2, z, slab.size[2]), false, {from, from}});
    }
    passes.along(stages.has_x ? 0 : 1, {rows, planes, slab, !stages.has_z, {from, to}});
  }
  if (stages.has_z) passes.along(2, {planes, out, out.region(), true, {share, 1}});
}

std::uint64_t passes_scratch(const Sliding& filter, const Region& out) {
  if (filter.element != StructuringElement::box && !is_long_cross(filter)) return 0;
  const Stages stages(filter, out);
  const auto totals = [&](const Region& region, int axis) {
    return totals_held(region, axis, 2 * filter.radius.at(axis) + 1);
  };
  const std::uint64_t bytes = filter.input.components * size_of(filter.working_type());
  if (is_long_cross(filter)) return std::max({totals(out, 0), totals(out, 1), totals(out, 2)}) * bytes;
  const Region rows = stages.rows.with(2, 0, stages.thickness);
  const std::int64_t in_slab = (stages.has_x && stages.has_y ? rows.count() : 0) +
                               std::max(totals(rows, 1), totals(stages.planes.with(2, 0, stages.thickness), 0));
  const std::int64_t planes = stages.has_z && (stages.has_x || stages.has_y) ? stages.planes.count() : 0;
  return (planes + std::max(in_slab, totals(out, 2))) * bytes;
}

}  // namespace clvox::detail
