#include "engines/reduction/percentiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "common/ordered.h"
#include "engines/common/pixel_range.hpp"
#include "engines/reduction/reduction.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr int digit_bits = 11;
constexpr std::int64_t digit_values = 1 << digit_bits;

/// For each prefix, how many keys have each digit after it.
using DigitCounts = std::map<std::uint64_t, std::vector<std::int64_t>>;

DigitCounts count_digits(Step& step, DigitCounts counts, int shift, int width) {
  const Piece& in = step.inputs()[0];
  const ReductionVariant variant = reduction_variant(ReductionKind::histogram, step);
  const auto kernel = [&](std::string_view name) {
    return library_kernel(step.context(), "engines/reduction/percentiles.cl", name,
                          {{"IN_T", in.type()},
                           {"BITS_T", unsigned_type(in.type())},
                           {"IS_SIGNED", range_of(in.type()).first < 0},
                           {"MASK_T", step.inputs().back().type()},
                           {"HAS_MASK", step.inputs().size() > 1},
                           {"ITEMS", variant.items},
                           {"DIGIT", digit_bits}});
  };
  const Buffer found = step.scratch(2 * digit_values * sizeof(cl_uint));
  for (auto first = counts.begin(); first != counts.end();) {
    const auto second = std::next(first) == counts.end() ? first : std::next(first);
    const auto count = [&](std::int64_t from, std::int64_t to) {
      step.launch(kernel("clear_digits"), {.size = {2 * digit_values}}, overwrites(found));
      step.launch(kernel("count_digits"), {.size = {variant.groups(to - from) * variant.items}}, reads(in),
                  reads(step.inputs().back()), from, to - from, first->first, second->first, shift, width,
                  updates(found));
      const auto view = found.read<cl_uint>();
      for (std::int64_t digit = 0; digit < digit_values; ++digit) {
        first->second[digit] += view[digit];
        second->second[digit] += view[digit_values + digit];
      }
    };
    step.for_each_range(in.region().count() * in.info().components,
                        std::min<std::int64_t>(reduced_at_once(step.device()), 1 << 30), count, no_share);
    first = std::next(second);
  }
  return counts;
}

/// A value that is looked for: the known bits of its key, and its rank among the keys that begin so.
struct Sought {
  std::uint64_t prefix;
  std::int64_t rank;
};

DigitCounts count_after(const std::string& caller, const std::vector<AnyImage>& inputs,
                        const std::vector<Sought>& sought, int shift, int width, const Call& call) {
  DigitCounts none;
  for (const Sought& each : sought) none[each.prefix].resize(digit_values);
  DigitCounts all = none;
  std::mutex mutex;
  const auto visit = [&](Step& step) {
    const DigitCounts part = count_digits(step, none, shift, width);
    const std::scoped_lock lock(mutex);
    for (auto& [prefix, counts] : all) std::ranges::transform(counts, part.at(prefix), counts.begin(), std::plus());
  };
  const auto scratch = [](const Region&) { return 2 * digit_values * sizeof(cl_uint); };
  run_reduction({caller, scratch, visit}, inputs[0].context(), {inputs.begin(), inputs.end()},
                {.queue = call.queue, .after = call.after});
  return all;
}

double value_of_key(std::uint64_t key, PixelType type) {
  const std::uint64_t top = std::uint64_t{1} << (8 * size_of(type) - 1);
  const std::uint64_t bits = UNORDERED_BITS(key, top, true, true);
  if (type == PixelType::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == PixelType::float64) return std::bit_cast<double>(bits);
  return range_of(type).first < 0 ? static_cast<double>(static_cast<std::int64_t>(key - top))
                                  : static_cast<double>(key);
}

}  // namespace

void require_mask_for(const std::string& caller, const ImageInfo& image, const std::optional<AnyImage>& mask) {
  if (!mask) return;
  require_scalar(caller, image);
  require_scalar(caller, mask->info());
  require_same_grid(caller, "the image", image.grid, "the mask", mask->grid());
}

std::vector<std::int64_t> count_bytes(const std::string& caller, const AnyImage& image,
                                      const std::optional<AnyImage>& mask, const Call& call) {
  std::vector<AnyImage> inputs{image};
  if (mask) inputs.push_back(*mask);
  std::vector<std::int64_t> counts = count_after(caller, inputs, {{0, 0}}, 0, 8, call).at(0);
  counts.resize(256);
  return counts;
}

std::vector<double> percentiles_of(const std::string& caller, const AnyImage& image,
                                   const std::vector<double>& percents, const std::optional<AnyImage>& mask,
                                   const Call& call) {
  require_mask_for(caller, image.info(), mask);
  std::vector<AnyImage> inputs{image};
  if (mask) inputs.push_back(*mask);
  narrow_doubles(inputs, PixelType::float32, call);
  const int bits = 8 * static_cast<int>(size_of(inputs[0].type()));
  std::vector<Sought> sought{{0, 0}};
  std::vector<double> places;  // Of the percentiles among the sorted values.
  for (int known = 0; known < bits; known += digit_bits) {
    const int width = std::min(digit_bits, bits - known);
    const DigitCounts counts = count_after(caller, inputs, sought, bits - known - width, width, call);
    if (known == 0) {
      const std::int64_t all = std::accumulate(counts.at(0).begin(), counts.at(0).end(), std::int64_t{0});
      if (all == 0) return std::vector<double>(percents.size(), NAN);  // NOLINT(modernize-return-braced-init-list)
      sought.clear();
      for (const double percent : percents) {
        const double place = places.emplace_back(percent / 100 * static_cast<double>(all - 1));
        sought.insert(sought.end(), {{0, std::llround(std::floor(place))}, {0, std::llround(std::ceil(place))}});
      }
    }
    for (Sought& each : sought) {
      const std::vector<std::int64_t>& digits = counts.at(each.prefix);
      std::uint64_t digit = 0;
      while (each.rank >= digits.at(digit)) each.rank -= digits[digit++];
      each.prefix = each.prefix << width | digit;
    }
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double below = value_of_key(sought[2 * i].prefix, inputs[0].type());
    const double above = value_of_key(sought[2 * i + 1].prefix, inputs[0].type());
    const double share = places[i] - std::floor(places[i]);
    places[i] = below == above ? below : below * (1 - share) + above * share;
  }
  return places;
}

}  // namespace clvox::detail
