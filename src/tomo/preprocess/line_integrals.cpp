#include "tomo/preprocess/line_integrals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "clvox/error.hpp"
#include "plan/region.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/buffer_state.hpp"

namespace clvox::detail {
namespace {

constexpr int profile_bins = 16;
constexpr double fewest_counts = 20;    // An open beam between 1 and this is neither normalised nor counted.
constexpr double surely_counts = 1000;  // Line integrals are seldom so large.
constexpr std::int64_t views_looked_at = 16;

/// A row's mean over the views.
struct RowProfile {
  explicit RowProfile(const Sinogram& row) {
    const int width = row.columns();
    const int edge = std::max(width / 32, 1);
    const double left = row.mean_of_columns(0, edge);
    const double right = row.mean_of_columns(width - edge, edge);
    bright_edge = std::max(left, right);
    dim_edge = std::min(left, right);
    edge_slope = std::max(std::abs(left - row.mean_of_columns(edge, edge)),
                          std::abs(right - row.mean_of_columns(width - 2 * edge, edge)));
    for (int bin = 0; bin < profile_bins; ++bin) {
      const int first = bin * width / profile_bins;
      const double mean = row.mean_of_columns(first, (bin + 1) * width / profile_bins - first);
      low = std::min(low, mean);
      high = std::max(high, mean);
    }
    // Only the edges' noise counts: with few views, the object's motion between them would pass for noise.
    double squares = 0;
    double count = 0;
    for (int view = 0; view < row.views(); view += sampling_step(row.views())) {
      for (const int column : {0, width - 2}) {
        const double step = row.view(view)[column] - row.view(view)[column + 1];
        if (!std::isfinite(step)) continue;
        squares += step * step;
        ++count;
      }
    }
    chance = 6 * std::sqrt(squares / edge) / std::max(count, 1.0) * std::numbers::sqrt2;
  }

  double bright_edge, dim_edge;
  double edge_slope;  ///< How much the next columns differ from an edge's.
  double low{HUGE_VAL}, high{-HUGE_VAL};
  double chance;  ///< A difference that noise does not reach.
};

bool holds_whole_counts(const Sinogram& row) {
  const auto fractional = [](float value) { return std::isfinite(value) && value != std::trunc(value); };
  return std::none_of(row.values.begin(), row.values.end(), fractional) && row.quantile(0.5) > fewest_counts;
}

std::optional<OpenBeam> open_beam_of(const RowProfile& row) {
  const double level = row.bright_edge;
  const auto is_near = [level](double value, double share) { return std::abs(level / value - 1) < share; };
  const bool unit = is_near(1, 0.05);
  if (row.low < 0 || row.high > 1.25 * level || (level > 1 && level < fewest_counts && !unit)) return std::nullopt;

  // The line integrals of a pipe that is wider than the detector dip in the middle too, so most levels need a deep dip.
  const double least_dip = unit || level > surely_counts ? 0.002 : level > 1 ? 0.03 : 0.1;
  const double dip = row.dim_edge - row.low;
  if (dip > std::max(row.chance, least_dip * level)) {
    const bool sees_air = row.edge_slope < 0.05 * dip + row.chance;
    for (const double full : {1.0, 100.0}) {
      if (sees_air && is_near(full, 0.05)) return OpenBeam{full, true};
    }
    return OpenBeam{level, false};
  }
  // A displaced detector sees air at one edge only.
  const bool one_sided = (is_near(1, 0.02) || level > surely_counts) && row.dim_edge > 0.02 * level + row.chance &&
                         row.high < 1.002 * level + row.chance;
  return one_sided ? std::optional(OpenBeam{level, false}) : std::nullopt;
}

/// Three rows of a few views. None if the pixels are on the device.
std::vector<Sinogram> rows_on_host(const AnyImage& views) {
  BufferState& state = *Internal::state(views.buffer());
  std::unique_lock lock(state.mutex);
  const std::shared_ptr<Store> file = state.source;
  if (state.current != Current::host) return {};
  lock.unlock();
  const auto memory = file ? nullptr : std::make_unique<HostView<const std::byte>>(views.buffer().read());

  const Region all = whole(views.grid());
  const std::int64_t count = std::min(all.size[2], views_looked_at);
  const std::size_t each = size_of(views.type());
  std::vector<double> doubles(all.size[0]);
  std::vector<Sinogram> rows;
  for (const std::int64_t row : {all.size[1] / 2, all.size[1] / 4, all.size[1] * 3 / 4}) {
    Sinogram& sinogram = rows.emplace_back(Grid({all.size[0], 1, count}), std::vector<float>(all.size[0] * count));
    for (int i = 0; i < count; ++i) {
      void* const target = each == sizeof(float) ? static_cast<void*>(sinogram.view(i)) : doubles.data();
      const std::span bytes(static_cast<std::byte*>(target), all.size[0] * each);
      const std::uint64_t offset = all.offset({0, row, i * all.size[2] / count}) * each;
      if (file) file->read(offset, bytes);
      if (memory) std::memcpy(target, memory->data() + offset, bytes.size());
      if (each != sizeof(float)) std::copy(doubles.begin(), doubles.end(), sinogram.view(i));
    }
  }
  return rows;
}

}  // namespace

std::optional<OpenBeam> open_beam_in(const std::vector<Sinogram>& rows) {
  if (rows.empty() || rows[0].columns() < profile_bins) return std::nullopt;
  for (const Sinogram& row : rows) {
    const RowProfile profile(row);
    if (profile.high - profile.low <= std::max(profile.chance, 0.002 * std::abs(profile.high))) continue;
    if (const auto beam = open_beam_of(profile)) return beam;
    return holds_whole_counts(row) ? std::optional(OpenBeam{profile.high, false}) : std::nullopt;
  }
  return std::nullopt;
}

void refuse_intensities(std::string_view caller, PixelType type, const std::optional<OpenBeam>& beam) {
  if (is_floating(type) && !beam) return;
  const std::string evidence =
      beam ? fmt::format("look like counts or transmissions, with an open beam of about {:.5g}", beam->level)
           : fmt::format("are {}, which usually means counts", name_of(type));
  throw InvalidArgument(
      fmt::format("{}: the views {}; preprocess them with a flat or its level (--flat), or set line_integrals "
                  "(--line-integrals) if that is what they are",
                  caller, evidence));
}

void require_line_integrals(std::string_view caller, const AnyImage& views) {
  const bool readable = is_floating(views.type()) && views.components() == 1;
  refuse_intensities(caller, views.type(), readable ? open_beam_in(rows_on_host(views)) : std::nullopt);
}

}  // namespace clvox::detail
