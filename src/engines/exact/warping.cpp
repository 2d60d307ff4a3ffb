#include "engines/exact/warping.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engines/common/pixel_range.hpp"
#include "engines/exact/parts.hpp"

namespace clvox::detail::exact {
namespace {

// As in warping.cl.
enum class Places { by_lines, by_own_vector, by_field };
enum class Weighing { repeats_edges, zero_outside, votes };

/// The taps of a box, of which `before` come before the pixel at or below a place.
struct Taps {
  int count;
  int before;
};

Taps taps_for(const Warping& warping) {
  const bool is_sinc = warping.interpolator == Interpolator::sinc;
  const double reach = is_sinc ? warping.radius : std::floor(std::ranges::max(warping.cutoff) + 0.5) + 1;
  refuse_unless(reach >= 1 && 2 * reach <= int{MOST_TAPS}, "its interpolator takes more than 24 pixels along an axis");
  return {2 * static_cast<int>(reach), static_cast<int>(reach) - 1};
}

/// The terms of the series that equals the function from 0 to 1.
std::array<double, SERIES_TERMS> chebyshev_series(const std::function<double(double)>& function) {
  constexpr int count = SERIES_TERMS;
  std::array<double, count> terms{};
  for (int node = 0; node < count; ++node) {
    const double angle = std::numbers::pi * (node + 0.5) / count;
    const double value = function((std::cos(angle) + 1) / 2);
    for (int term = 0; term < count; ++term)
      terms.at(term) += (term == 0 ? 1.0 : 2.0) / count * value * std::cos(term * angle);
  }
  refuse_unless(std::abs(terms[count - 1]) + std::abs(terms[count - 2]) < 1e-6,
                "its interpolator's weights are too steep");
  return terms;
}

Rows series_for(const Warping& warping, const Taps& taps) {
  Rows series(static_cast<std::size_t>(taps.count) * SERIES_TERMS);
  for (int tap = 0; tap < taps.count; ++tap) {
    std::array<double, SERIES_TERMS> terms{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double scale = 1 / (std::numbers::sqrt2 * warping.sigma.at(axis));
      const auto weight = [&](double t) {
        const double distance = t + taps.before - tap;
        return warping.weight ? warping.weight(distance)
                              : std::erf((distance + 0.5) * scale) - std::erf((distance - 0.5) * scale);
      };
      if (axis == 0 || !warping.weight) terms = chebyshev_series(weight);
      for (int term = 0; term < SERIES_TERMS; ++term) series[tap * SERIES_TERMS + term].s[axis] = terms.at(term);
    }
  }
  return series;
}

Rows warping_rows(const Placed& image, const Warping& warping, PixelType type) {
  Rows rows = rows_of_pair(WARPING_ROWS, warping.grid, image.space);
  const auto [lowest, highest] = range_of(type);
  rows[ROW_VALUES] = row_of({warping.outside, lowest, highest});
  rows[ROW_CUTOFF] = row_of(warping.cutoff);
  if (warping.field) put_space(rows, ROW_FIELD, warping.field->space);
  return rows;
}

}  // namespace

std::vector<std::int64_t> warp_image(const Placed& image, const Warping& warping, const Call& call) {
  const AnyImage& out = *call.out;
  const std::optional<Placed>& field = warping.field;
  for (const PixelType type : {image.image.type(), out.type()})
    refuse_unless(is_floating(type) || size_of(type) < 8, "its integers have 64 bits");
  PartLauncher launcher(out.context(), call, "warping.cl",
                        {{"IN_T", image.image.type()},
                         {"OUT_T", out.type()},
                         {"FIELD_T", field ? field->image.type() : PixelType::float32}});
  const Buffer rows = launcher.upload(warping_rows(image, warping, out.type()));
  Rows lines(warping.lines.size());
  std::ranges::transform(warping.lines, lines.begin(), row_of);
  const Places places = !field                               ? Places::by_lines
                        : field->space.is_like(warping.grid) ? Places::by_own_vector
                                                             : Places::by_field;
  const Arguments shared = arguments(
      size_of_region(image.space.region), static_cast<int>(places), reads(rows), size_of_region(warping.grid.region),
      reads(field ? rows : launcher.upload(lines)), reads(field ? field->image.buffer() : rows),
      size_of_region(field ? field->space.region : Region()), warping.grid.axes, overwrites(out));
  const std::int64_t count = warping.grid.region.count();
  if (warping.interpolator == Interpolator::nearest || warping.interpolator == Interpolator::linear) {
    launcher.launch("warp_pixels", launcher.cut(count), 2, reads(image.image), shared,
                    warping.interpolator == Interpolator::linear ? 1 : 0);
    return {};
  }

  const Taps taps = taps_for(warping);
  const bool votes = warping.interpolator == Interpolator::labels;
  const Weighing weighing = votes                 ? Weighing::votes
                            : warping.zero_beyond ? Weighing::zero_outside
                                                  : Weighing::repeats_edges;
  const Parts parts = launcher.cut(count, 32, 128);
  const Buffer marks = launcher.bytes(votes ? count : 1);
  const Buffer sums = launcher.sums(parts.count());
  launcher.launch("weigh_pixels", parts, divide_up(taps.count * taps.count * taps.count, 8), reads(image.image), shared,
                  static_cast<int>(weighing), reads(launcher.upload(series_for(warping, taps))), taps.count,
                  taps.before, overwrites(marks), overwrites(sums));
  std::vector<std::int64_t> open;
  if (!votes || totals(sums, 1)[0][0] == 0) return open;
  const auto view = marks.read<std::uint8_t>();
  for (std::int64_t i = 0; i < count; ++i) {
    if (view[i] != 0) open.push_back(i);
  }
  return open;
}

}  // namespace clvox::detail::exact
