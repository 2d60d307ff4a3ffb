#include "tomo/fbp/ramp_filter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/host_fft.hpp"
#include "clvox/error.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "tomo/fbp/structs.h"

namespace clvox::detail {
namespace {

double window_at(int bin, int length, const FdkOptions& options) {
  const int bins = length / 2 + 1;
  const double kept = std::max(std::round(options.cutoff * bins), 1.0);
  if (bin >= kept) return 0;
  const double x = std::numbers::pi * bin / kept;
  switch (options.window) {
    case RampWindow::ram_lak: break;
    case RampWindow::shepp_logan: return bin == 0 ? 1 : std::sin(x / 2) / (x / 2);
    case RampWindow::cosine: return std::cos(x / 2);
    case RampWindow::hamming: return 0.54 + 0.46 * std::cos(x);
    case RampWindow::hann: return 0.5 + 0.5 * std::cos(x);
  }
  return 1;
}

int padding_for(int width, const FdkOptions& options) {
  const int pixels = std::min(static_cast<int>(options.truncation_padding.value_or(0) * width), width - 1);
  return pixels >= 2 ? pixels : 0;
}

// A window is laid over the bins, so with one the length matters, and is RTK's.
int line_length(int width, const FdkOptions& options) {
  const auto least = static_cast<unsigned>(2 * width);
  const bool windowed = options.window != RampWindow::ram_lak || options.cutoff < 1;
  return static_cast<int>(fast_fft_length(windowed ? std::bit_ceil(least) : least));
}

// The transform of the band-limited ramp's taps, over the length for the inverse transform's sake. Sampling |f|
// instead would lose the mean.
std::vector<float> ramp_response(int length, double pixel, const FdkOptions& options) {
  using std::numbers::pi;
  HostFft::Values taps(length);
  for (int n = 1; n < length / 2; n += 2) taps[n] = taps[length - n] = -1 / (pi * pi * n * n);
  const HostFft::Values spectrum = HostFft(taps.size()).forward(taps);

  std::vector<float> response(length);
  for (int bin = 0; bin <= length / 2; ++bin) {
    const double sum = 0.25 + spectrum[bin].real();
    response[bin] = response[(length - bin) % length] =
        static_cast<float>(sum * window_at(bin, length, options) / pixel / length);
  }
  return response;
}

GroupFft longest_fitting_part(Step& step, int length) {
  for (int part = length; part % 2 == 0; part /= 2) {
    if (auto fft = group_fft(step, part, PixelType::float32, LineOrder::consecutive, 2048)) return *fft;
  }
  throw DeviceError(fmt::format("fdk: {} has too little local memory to filter rows", step.device().product));
}

}  // namespace

RowFiltering::RowFiltering(FdkWeights weighting, VoxelFootprint voxel, const FdkOptions& settings)
    : weights(std::move(weighting)),
      footprint(std::move(voxel)),
      options(settings),
      continued(!options.plain && !options.truncation_padding),
      redundant(weights.redundancy && !weights.redundancy->even) {
  const auto measured = static_cast<int>(footprint.pixels.size[0]);
  // RTK pads a displaced detector's rows beyond their zeros.
  const int first = options.plain ? -weights.zeros_before : 0;
  const int width = options.plain ? weights.filtered_width : measured;
  columns = {weights.zeros_before, first, first + width - 1, padding_for(width, options),
             weights.redundancy ? static_cast<float>(weights.redundancy->coverage.reach) : 0};
  // A few zeros are not worth a longer line: only the farthest and least taps wrap round for them.
  const bool few_zeros = weights.filtered_width - measured <= measured / 16;
  length = line_length((few_zeros ? measured : weights.filtered_width) + columns.padding, options);
  response = ramp_response(length, weights.pixel, options);
}

std::uint64_t RowFiltering::end_bytes(const ViewLayout& layout) const {
  return continued ? sizeof(cl_float4) * round_up(layout.rows, 2) : 0;
}

std::uint64_t RowFiltering::redundancy_bytes() const {
  return redundant ? sizeof(float) * (2 * weights.redundancy->coverage.reach + 1) : 0;
}

std::uint64_t RowFiltering::response_bytes() const { return footprint.widths.empty() ? 0 : sizeof(float) * length; }

RampFilter::RampFilter(Step& step, const RowFiltering& filtering, const ViewLayout& layout, int most_views)
    : step_(step),
      filtering_(filtering),
      fft_(longest_fitting_part(step, filtering.length)),
      weights_(step.table(filtering.weights.views)),
      response_(step.table(filtering.response)),
      circle_(fft_.length == filtering.length
                  ? fft_.roots
                  : complex_table(step, PixelType::float32, roots_of_unity(filtering.length))) {
  if (filtering.continued) ends_ = step.scratch(filtering.end_bytes(layout) * most_views);
  if (filtering.redundant) {
    const Redundancy& redundancy = *filtering.weights.redundancy;
    redundancy_ = RedundancyTable{step.table(redundancy.views), step.table(redundancy.by_angle),
                                  step.scratch(filtering.redundancy_bytes() * most_views)};
  }
  if (!filtering.footprint.widths.empty()) {
    responses_ =
        ResponseTable{step.table(filtering.footprint.widths), step.scratch(filtering.response_bytes() * most_views)};
  }
}

Kernel RampFilter::kernel_named(std::string_view name) const {
  const PixelType type = step_.inputs()[0].type();
  Defines defines = fft_.defines();
  defines.insert(defines.end(), {{"IN_T", type},
                                 {"TURNS", filtering_.length / fft_.length},
                                 {"FINITE", !filtering_.options.plain && is_floating(type)},
                                 {"AVERAGED", filtering_.footprint.averages_rows()},
                                 {"REDUNDANT", filtering_.redundant},
                                 {"CONTINUED", filtering_.continued},
                                 {"SHORT_SCAN", filtering_.weights.short_scan},
                                 {"DISPLACED", filtering_.weights.displaced}});
  return library_kernel(step_.context(), "tomo/fbp/ramp_filter.cl", name, defines);
}

void RampFilter::tabulate(const FilteredViews& views) const {
  if (redundancy_) {
    const RayCoverage& coverage = filtering_.weights.redundancy->coverage;
    step_.launch(kernel_named("tabulate_redundancy"), {.size = {2 * coverage.reach + 1, views.count}},
                 reads(redundancy_->views), coverage, reads(redundancy_->by_angle), views.first_view, views.count,
                 overwrites(redundancy_->rows));
  }
  if (responses_) {
    step_.launch(kernel_named("average_across"), {.size = {filtering_.length, views.count}}, reads(response_),
                 filtering_.length, reads(responses_->widths), filtering_.footprint.parts, views.first_view,
                 views.count, overwrites(responses_->rows));
  }
}

Arguments RampFilter::source_of(const RampLines& part) const {
  const Piece& in = step_.inputs()[0];
  const RowMeans& means = filtering_.footprint.means;
  if (ends_) {
    step_.launch(kernel_named("fit_row_ends"), {.size = {2 * part.lines}}, reads(in), in.window(), means, part,
                 overwrites(*ends_));
  }
  // The weights stand in for the tables that are not read.
  return arguments(reads(in), in.window(), means, reads(weights_), part, filtering_.columns,
                   reads(ends_.value_or(weights_)), reads(redundancy_ ? redundancy_->views : weights_),
                   redundancy_ ? filtering_.weights.redundancy->coverage.reach : 0,
                   reads(redundancy_ ? redundancy_->rows : weights_));
}

void RampFilter::enqueue(const FilteredViews& views) const {
  tabulate(views);
  const ViewLayout& layout = views.layout;
  const RampLines part{views.count * static_cast<int>(divide_up(layout.rows, 2)), views.first_view, layout.first_row,
                       layout.rows, filtering_.length};
  fft_.launch(step_, kernel_named("filter_rows"), divide_up(part.lines, fft_.lines),
              arguments(source_of(part), reads(responses_ ? responses_->rows : response_), responses_ ? 1 : 0,
                        overwrites(views.buffer), layout.width, layout.pitch, reads(circle_)));
}

}  // namespace clvox::detail
