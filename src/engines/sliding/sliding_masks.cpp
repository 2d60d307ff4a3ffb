// Large balls over images that have two values.

#include <algorithm>
#include <functional>
#include <vector>

#include "engines/common/part_view.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/sliding/sliding.hpp"
#include "engines/sliding/structs.h"
#include "runtime/programs/library_kernels.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

constexpr int seen_copies = 256;  ///< As find_object in sliding_masks.cl describes them.

/// The arrays between the passes, for a region of the output.
struct MaskArrays {
  MaskArrays(const Sliding& filter, const Region& out)
      : needed(grown(out, filter.radius, filter.bounds)),
        near_type(std::ranges::max(filter.radius) < UINT8_MAX ? PixelType::uint8 : PixelType::uint16),
        margin(divide_up(filter.radius[0], 32)),
        words(divide_up(out.size[0], 32) + 2 * margin),
        // Odd strides keep a column's values out of each other's way in a cache.
        pitch((divide_up(out.size[0], 32) | 1) * 32),
        slice((std::max(needed.size[1], out.size[1]) | 1) * pitch) {}

  std::int64_t rows() const { return needed.size[1] * needed.size[2]; }
  std::uint64_t bit_bytes() const { return rows() * words * sizeof(cl_uint); }
  std::uint64_t near_bytes() const { return slice * needed.size[2] * size_of(near_type); }

  Region needed;
  PixelType near_type;
  std::int64_t margin, words, pitch, slice;
};

MaskBall mask_ball(const Element& ball, const MaskArrays& arrays, const Region& out) {
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  return {.weight_x = ball.weights()[0],
          .weight_y = ball.weights()[1],
          .weight_z = ball.weights()[2],
          .limit = ball.limit(),
          .slice = arrays.slice,
          .pitch = narrow(arrays.pitch),
          .radius_x = narrow(ball.radius()[0]),
          .radius_y = narrow(ball.radius()[1]),
          .radius_z = narrow(ball.radius()[2]),
          .first_y = narrow(arrays.needed.start[1] - out.start[1]),
          .last_y = narrow(arrays.needed.end(1) - 1 - out.start[1]),
          .first_z = narrow(arrays.needed.start[2] - out.start[2]),
          .last_z = narrow(arrays.needed.end(2) - 1 - out.start[2]),
          .width = narrow(out.size[0]),
          .height = narrow(out.size[1]),
          .depth = narrow(out.size[2]),
          .words = narrow(arrays.words),
          .margin = narrow(arrays.margin),
          .items_per_line = 1};
}

class MaskPasses {
 public:
  MaskPasses(const Sliding& filter, const SlidingVariant& variant, Step& step)
      : variant_(variant),
        step_(step),
        in_(step.inputs()[0]),
        out_(step.outputs()[0]),
        arrays_(filter, out_.region()),
        ball_(mask_ball(filter.window(), arrays_, out_.region())),
        from_(view_from(out_.region().start, in_, arrays_.needed)),
        lanes_(variant.items == 1 ? 16 : 1),
        block_(variant.items == 1 || has_few_registers(step.device()) ? 8 : 16),
        bits_(step.scratch(arrays_.bit_bytes())) {}

  /// Returns the buffer that gets the bits which the object's values have set, and have clear.
  Buffer find_object(std::uint64_t background) const {
    Buffer seen = step_.scratch(2 * seen_copies * sizeof(cl_ulong));
    const Buffer zeros = step_.table(std::vector<cl_ulong>(2 * seen_copies));
    const ImageInfo info{Grid({2 * seen_copies}), PixelType::uint64};
    step_.copy({zeros, info, whole(info.grid)}, {seen, info, whole(info.grid)});
    launch("find_object", arrays_.rows(), arrays_.words, {0, 0.25}, bits_, [&](const Arguments& bits) {
      return arguments(reads(in_.buffer()), from_, pixel(background), bits, updates(seen), cl_uint{seen_copies});
    });
    return seen;
  }

  void spread(bool from_background, std::uint64_t winner, std::uint64_t loser) const {
    const Index& size = out_.region().size;
    const std::int64_t strips = divide_up(size[0], lanes_);
    const Buffer nearest = step_.scratch(arrays_.near_bytes());
    const Buffer reaches = step_.scratch(arrays_.near_bytes());
    const cl_uint flip = from_background ? ~0U : 0U;
    launch("find_nearest", arrays_.rows(), arrays_.words - 2 * arrays_.margin, {0.25, 0.5}, nearest,
           [&](const Arguments& target) { return arguments(reads(bits_), from_, flip, target); });
    launch("find_reaches", divide_up(size[1], block_) * arrays_.needed.size[2], strips, {0.5, 0.75}, reaches,
           [&](const Arguments& target) { return arguments(reads(nearest), target); });
    const PartView to = view_from(out_.region().start, out_, out_.region());
    launch("cover_slices", divide_up(size[2], 2 * block_) * size[1], strips, {0.75, 1}, out_.buffer(),
           [&](const Arguments& target) { return arguments(reads(reaches), target, to, pixel(winner), pixel(loser)); });
  }

 private:
  Argument pixel(const std::uint64_t& bits) const {
    return Argument::value(&bits, size_of(in_.type()), unsigned_type(in_.type()));
  }

  Kernel kernel(std::string_view name) const {
    const auto squared = [](std::int64_t value) { return static_cast<double>(value * value); };
    const double greatest = static_cast<double>(ball_.weight_x) * squared(ball_.radius_x + 1) +
                            static_cast<double>(ball_.weight_y) * squared(ball_.radius_y + 2 * block_) +
                            static_cast<double>(ball_.weight_z) * squared(ball_.radius_z + 1);
    return library_kernel(step_.context(), "engines/sliding/sliding_masks.cl", name,
                          {{"PIXEL_T", unsigned_type(in_.type())},
                           {"NEAR_T", arrays_.near_type},
                           {"SQUARE_T", greatest < 0x1p24 ? PixelType::float32 : PixelType::int64},
                           {"LANES", lanes_},
                           {"ITEMS", variant_.items},
                           {"BLOCK", block_}});
  }

  /// Fills `target` in lines of `length` pieces of work. `list` makes the kernel's own arguments around the target's.
  void launch(std::string_view name, std::int64_t lines, std::int64_t length, Share share, const Buffer& target,
              const std::function<Arguments(const Arguments&)>& list) const {
    const Kernel pass = kernel(name);
    MaskBall ball = ball_;
    ball.items_per_line = variant_.items == 1 ? 1 : static_cast<int>(length);
    const std::int64_t work = length * 16 * (16 + std::max(ball.radius_y, ball.radius_z) / 4);
    const std::int64_t each = std::clamp<std::int64_t>(variant_.effort / work, 1, largest_sliding_index / length);
    const auto launch_lines = [&](std::int64_t first, std::int64_t end) {
      step_.launch(pass, {.size = {(end - first) * ball.items_per_line}},
                   list(first == 0 ? overwrites(target) : updates(target)), ball, cl_long2{{first, end}});
    };
    step_.for_each_range(lines, each, launch_lines, share);
  }

  const SlidingVariant& variant_;
  Step& step_;
  const Piece& in_;
  const Piece& out_;
  MaskArrays arrays_;
  MaskBall ball_;
  PartView from_;
  int lanes_;
  int block_;
  Buffer bits_;
};

// The bits of the least value of a type.
std::uint64_t least_bits(PixelType type) {
  if (type == PixelType::float32) return 0xFF800000;
  if (type == PixelType::float64) return 0xFFF0000000000000;
  return range_of(type).first < 0 ? std::uint64_t{1} << (8 * size_of(type) - 1) : 0;
}

}  // namespace

bool suits_masks(const Sliding& filter, bool in_vectors) {
  // A smaller ball costs less as one of any values.
  const Index& r = filter.radius;
  const bool large = std::ranges::max(r) >= 8 && (!in_vectors || (2 * r[1] + 1) * (2 * r[2] + 1) + 8 * r[0] >= 500);
  return large && filter.values != SlidingValues::any && filter.element == StructuringElement::ball &&
         std::ranges::max(filter.bounds.size) < largest_sliding_index / 2;
}

std::uint64_t masks_scratch(const Sliding& filter, const Region& out) {
  if (!suits_masks(filter, false)) return 0;
  const MaskArrays arrays(filter, out);
  return arrays.bit_bytes() + 2 * arrays.near_bytes() + 2 * seen_copies * sizeof(cl_ulong);
}

bool enqueue_masks(const Sliding& filter, const SlidingVariant& variant, Step& step) {
  const MaskPasses passes(filter, variant, step);
  const std::uint64_t background = least_bits(filter.input.type);
  const Buffer seen = passes.find_object(background);
  std::uint64_t object = 1;
  if (filter.values == SlidingValues::perhaps_two) {
    const auto copies = seen.read<cl_ulong>();
    std::array<cl_ulong, 2> bits{};
    for (std::size_t i = 0; i < copies.size(); ++i) bits.at(i % 2) |= copies[i];
    if ((bits[0] & bits[1]) != 0) return false;
    object = bits[0];
  }
  const bool shrinks = filter.statistic == Statistic::least;
  passes.spread(shrinks, shrinks ? background : object, shrinks ? object : background);
  return true;
}

}  // namespace clvox::detail
