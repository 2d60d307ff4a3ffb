#include "filters/intensity/levels.hpp"

#include <algorithm>
#include <cmath>

#include "engines/common/pixel_range.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/reduction/histogram.hpp"
#include "engines/reduction/percentiles.hpp"
#include "engines/reduction/reduction.hpp"
#include "image/checks.hpp"

namespace clvox::detail {
namespace {

InvalidArgument nothing_to_count(const std::string& caller, bool masked) {
  return InvalidArgument{fmt::format("{}: there is no finite value{}", caller, masked ? " within the mask" : "")};
}

}  // namespace

Levels count_levels(const std::string& caller, const AnyImage& image, const std::optional<AnyImage>& mask,
                    std::optional<int> bins, int usual, const Call& call) {
  const Call waiting{.queue = call.queue, .after = call.after};
  if (size_of(image.type()) == 1 && !bins) {
    std::vector<std::int64_t> counts = count_bytes(caller, image, mask, waiting);
    while (!counts.empty() && counts.back() == 0) counts.pop_back();
    if (counts.empty()) throw nothing_to_count(caller, mask.has_value());
    const auto first = std::ranges::find_if(counts, [](std::int64_t count) { return count > 0; });
    const double low = range_of(image.type()).first + static_cast<double>(first - counts.begin());
    return first + 1 == counts.end() ? Levels{{1}, low, 0, true} : Levels{{first, counts.end()}, low - 0.5, 1, true};
  }
  AnyImage counted = image;
  if (mask) {
    const PixelType real = real_type_for(image.type(), image.context().device());
    const auto masked = [real](const auto& in) { return where(in[1], cast(in[0], real), cast(NAN, real)); };
    counted = execute(pointwise_plan(caller, {image.info(), mask->info()}, real, masked), image.context(),
                      {image, *mask}, waiting);
  }
  const auto [low, high] = finite_range(counted, waiting);
  if (!(low <= high)) throw nothing_to_count(caller, mask.has_value());
  if (low == high) return {{1}, low, 0, true};
  if (!bins && !is_floating(image.type()) && high - low < 1 << 16 && std::max(-low, high) < 0x1p51) {
    const HistogramOptions levels{static_cast<int>(high - low) + 1, low - 0.5, high + 0.5};
    return {histogram(counted, levels, waiting).counts, low - 0.5, 1, true};
  }
  const int count = bins.value_or(usual);
  return {histogram(counted, {count, low, high}, waiting).counts, low, high / count - low / count, false};
}

}  // namespace clvox::detail
