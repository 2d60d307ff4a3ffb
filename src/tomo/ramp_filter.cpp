#include "tomo/ramp_filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "plan/fft.hpp"
#include "runtime/library_kernels.hpp"

namespace clvox::detail {
namespace {

/// It mirrors Lines in kernels/tomo/ramp_filter.cl.
struct Lines {
  int first_line, lines;
  int first_view;
  int first_row, rows;
  int length;
};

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
  const int pixels = std::min(static_cast<int>(options.truncation_padding * width), width - 1);
  return pixels >= 2 ? pixels : 0;
}

// A window is laid over the bins, so with one the length matters, and is RTK's.
int line_length(int width, const FdkOptions& options) {
  const auto least = static_cast<unsigned>(2 * (width + padding_for(width, options)));
  const bool windowed = options.window != RampWindow::ram_lak || options.cutoff < 1;
  return static_cast<int>(fast_fft_length(windowed ? std::bit_ceil(least) : least));
}

// The transform of the band-limited ramp's taps, over the length for the inverse transform's sake. Sampling |f|
// instead would lose the mean.
std::vector<float> ramp_response(int length, double pixel, const FdkOptions& options) {
  using std::numbers::pi;
  std::vector<double> cosines(length);
  for (int i = 0; i < length; ++i) cosines[i] = std::cos(2 * pi * i / length);
  std::vector<double> odd_taps;
  for (int n = 1; n < length / 2; n += 2) odd_taps.push_back(-1 / (pi * pi * n * n));

  std::vector<float> response(length);
  for (int bin = 0; bin <= length / 2; ++bin) {
    double sum = 0.25;
    int phase = bin;
    for (const double tap : odd_taps) {
      sum += 2 * tap * cosines[phase];
      phase += 2 * bin - (phase + 2 * bin >= length ? length : 0);
    }
    response[bin] = response[(length - bin) % length] =
        static_cast<float>(sum * window_at(bin, length, options) / pixel / length);
  }
  return response;
}

// A power of two, since each number takes a compilation.
int lines_at_once(std::int64_t lines, int length, std::uint64_t bytes) {
  const auto fitting = std::max<std::int64_t>(static_cast<std::int64_t>(bytes / sizeof(cl_float2)) / length, 1);
  return static_cast<int>(std::bit_floor<std::uint64_t>(std::min<std::int64_t>({lines, fitting, 1 << 15})));
}

Kernel kernel_named(std::string_view name, const Step& step, const FdkWeights& weights) {
  return library_kernel(
      step.context(), "tomo/ramp_filter.cl", name,
      {{"IN_T", step.inputs()[0].type()}, {"SHORT_SCAN", weights.short_scan}, {"DISPLACED", weights.displaced}});
}

}  // namespace

std::uint64_t ramp_line_bytes(int width, const FdkOptions& options) {
  return sizeof(cl_float2) * line_length(width, options);
}

RampFilter::RampFilter(Step& step, const FdkWeights& weights, const FdkOptions& options, const ViewLayout& layout,
                       int most_views, std::uint64_t scratch_bytes)
    : step_(step),
      zeros_before_(weights.zeros_before),
      padding_(padding_for(layout.width, options)),
      length_(line_length(layout.width, options)),
      capacity_(lines_at_once(most_views * divide_up(layout.rows, 2), length_, scratch_bytes)),
      lines_(step.scratch(sizeof(cl_float2) * length_ * capacity_)),
      weights_(step.table(weights.views)),
      response_(step.table(ramp_response(length_, weights.pixel, options))),
      weigh_(kernel_named("weigh_rows", step, weights)),
      multiply_(kernel_named("multiply_spectra", step, weights)),
      unpack_(kernel_named("unpack_rows", step, weights)) {}

void RampFilter::enqueue(const FilteredViews& views) const {
  const Piece& in = step_.inputs()[0];
  const ViewLayout& layout = views.layout;
  const int all = views.count * static_cast<int>(divide_up(layout.rows, 2));
  for (int first = 0; first < all; first += capacity_) {
    const Lines part{first, std::min(capacity_, all - first), views.first_view, layout.first_row, layout.rows, length_};
    step_.launch(weigh_, {.size = {length_, capacity_}}, reads(in), in.window(), reads(weights_), part, zeros_before_,
                 layout.width, padding_, overwrites(lines_), capacity_);
    fft_lines(step_, lines_, length_, capacity_, FftDirection::forward);
    step_.launch(multiply_, {.size = {length_ / 2, part.lines}}, updates(lines_), part, reads(response_));
    fft_lines(step_, lines_, length_, capacity_, FftDirection::inverse);
    step_.launch(unpack_, {.size = {layout.pitch, part.lines}}, reads(lines_), part,
                 first == 0 ? overwrites(views.buffer) : updates(views.buffer), layout.width, layout.pitch);
  }
}

}  // namespace clvox::detail
