#include "engines/fft/cyclic_convolution.hpp"

#include <algorithm>

#include "base/host_fft.hpp"
#include "engines/fft/group_fft.hpp"
#include "plan/launches.hpp"
#include "plan/tuning.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr std::int64_t fft_lanes = 16;

FftLayout lanes_layout(const Index& size) { return {size, round_up(size[0], fft_lanes), size[1] / 2 * 2 + 2}; }

// The vectors of complex values that a work-item needs, and their bytes.
std::int64_t room_each(const Index& period) { return std::max({3 * period[0], period[1], period[2]}); }
std::uint64_t room_bytes(const Index& period, PixelType real) {
  return room_each(period) * 2 * fft_lanes * size_of(real);
}

// A few long lines would leave most lanes idle, in far more room than the values take.
bool suits_lanes(const Index& period, PixelType real) {
  return room_bytes(period, real) <= std::max<std::uint64_t>(lanes_layout(period).count() * size_of(real), 16 << 20);
}

// Where decimation in time wants each input, followed by the radices of its stages.
std::vector<int> input_order(std::int64_t length) {
  std::vector<int> radices;
  for (const int radix : {13, 11, 7, 5, 4, 3, 2}) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  std::vector<int> order{0};
  for (const int radix : radices) {
    std::vector<int> longer;
    for (const int place : order) {
      for (int part = 0; part < radix; ++part) longer.push_back(place + part * static_cast<int>(order.size()));
    }
    order = std::move(longer);
  }
  order.insert(order.end(), radices.begin(), radices.end());
  return order;
}

// `transfer` is read only along x.
void lanes_pass(Step& step, const CyclicConvolution& cyclic, const Buffer& values, const FftLayout& layout,
                const Buffer& transfer, int axis, bool backward) {
  const std::int64_t length = cyclic.period.at(axis);
  if (axis == 2 && length == 1) return;
  const std::uint64_t each = room_bytes(cyclic.period, cyclic.real);
  const auto items =
      std::min<std::uint64_t>(std::uint64_t{4} * step.device().compute_units, cyclic.working_bytes() / each);
  step.launch(library_kernel(step.context(), "engines/fft/fft_lanes.cl", "fft_lanes", {{"REAL", cyclic.real}}),
              {.size = {static_cast<std::int64_t>(items)}}, updates(values), layout, reads(transfer),
              cyclic.kernel_layout(), axis, backward ? 1 : 0, overwrites(step.scratch(items * each)),
              room_each(cyclic.period), reads(step.table(input_order(length))),
              reads(complex_table(step, cyclic.real, roots_of_unity(length))));
}

}  // namespace

FftLayout CyclicConvolution::layout() const {
  return variant == FftVariant::lanes ? lanes_layout(period) : fft_layout(period);
}

FftLayout CyclicConvolution::kernel_layout() const {
  if (variant == FftVariant::strips)
    return fft_layout({period[0], period[2] > 1 ? period[1] : kernel_size[1], kernel_size[2]});
  return variant == FftVariant::lanes ? lanes_layout({kernel_size[0], period[1], period[2]}) : layout();
}

std::uint64_t CyclicConvolution::working_bytes() const {
  if (variant == FftVariant::lanes) return std::max(room_bytes(period, real), bytes(layout()) / 2);
  return fft_may_need_spare(period, real) ? bytes(layout()) : 0;
}

void CyclicConvolution::transform_kernel(Step& step, const Buffer& kernel) const {
  if (variant == FftVariant::vkfft) {
    fft_reals(step, kernel, period, real, FftDirection::forward);
    return;
  }
  for (const int axis : {1, 2}) lanes_pass(step, *this, kernel, kernel_layout(), kernel, axis, false);
}

void CyclicConvolution::apply(Step& step, const Buffer& values, const Buffer& transfer, bool flipped) const {
  if (variant == FftVariant::vkfft) {
    fft_reals(step, values, period, real, FftDirection::forward);
    pointwise(step, "multiply_spectra", arguments(updates(values), reads(transfer), flipped ? -1 : 1));
    fft_reals(step, values, period, real, FftDirection::inverse);
    return;
  }
  for (const auto& [axis, backward] : {std::pair(1, false), {2, false}, {0, flipped}, {2, true}, {1, true}}) {
    lanes_pass(step, *this, values, layout(), transfer, axis, backward);
  }
}

void CyclicConvolution::pointwise(Step& step, std::string_view name, const Arguments& items) const {
  const std::int64_t count = layout().count() / 4;
  launch_by_id(step, library_kernel(step.context(), "engines/fft/fft_products.cl", name, {{"REAL", real}}),
               {.size = {count}}, 1 << 23, arguments(items, count));
}

bool prefers_strips(const Step& step) {
  const auto forced = Tuning::of(step.context()).forced<FftVariant>();
  return forced ? *forced == FftVariant::strips : step.device().type != DeviceType::cpu;
}

FftVariant fft_variant(const Index& period, PixelType real, const Step& step) {
  if (const auto forced = Tuning::of(step.context()).forced<FftVariant>(); forced && *forced != FftVariant::strips)
    return *forced;
  const bool for_lanes = step.device().type == DeviceType::cpu && suits_lanes(period, real);
  return for_lanes || !can_fft_reals(period, real, step.device()) ? FftVariant::lanes : FftVariant::vkfft;
}

bool may_use_lanes(const Index& period, PixelType real) { return suits_lanes(period, real) || period[0] % 2 != 0; }

}  // namespace clvox::detail
