#include "engines/fft/group_fft.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <vector>

#include "base/host_fft.hpp"
#include "plan/launches.hpp"
#include "plan/tuning.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr int most_radix = 16;
constexpr int most_stages = 4;
constexpr std::int64_t most_items = 512;
constexpr std::int64_t values_per_unit_and_launch = 1 << 23;

// `count` radices whose product is `length`, each as large as it can be and none above `most`.
std::optional<std::vector<int>> radices_of(std::int64_t length, int count, int most) {
  if (count == 0) return length == 1 ? std::optional(std::vector<int>()) : std::nullopt;
  for (int radix = most; radix >= 1; --radix) {
    auto rest = length % radix == 0 ? radices_of(length / radix, count - 1, radix) : std::nullopt;
    if (!rest) continue;
    rest->insert(rest->begin(), radix);
    return rest;
  }
  return std::nullopt;
}

// The fewest stages. The first and the last get the largest radices, since they may wait for global memory.
std::optional<std::array<int, most_stages>> stages_of(std::int64_t length) {
  for (int count = 2; count <= most_stages; ++count) {
    auto radices = radices_of(length, count, most_radix);
    if (!radices) continue;
    radices->resize(most_stages, 1);
    return std::array{radices->at(0), radices->at(2), radices->at(3), radices->at(1)};
  }
  return std::nullopt;
}

HostFft::Values stage_roots(std::int64_t length, const std::array<int, most_stages>& radices) {
  const HostFft::Values circle = roots_of_unity(length);
  HostFft::Values roots;
  std::int64_t span = length;
  for (const int radix : radices) {
    const std::int64_t stride = length / span;
    span /= radix;
    for (int q = 1; q < radix; ++q) {
      for (std::int64_t j = 0; j < span; ++j) roots.push_back(circle[q * j * stride]);
    }
  }
  roots.resize(length);
  return roots;
}

}  // namespace

Buffer complex_table(Step& step, PixelType real, const std::vector<std::complex<double>>& values) {
  if (real == PixelType::float64) return step.table(values);
  return step.table(std::vector<std::complex<float>>(values.begin(), values.end()));
}

Defines GroupFft::defines() const {
  return {{"REAL", real},          {"LENGTH", length},      {"LINES", lines},
          {"ITEMS", items},        {"RADIX_0", radices[0]}, {"RADIX_1", radices[1]},
          {"RADIX_2", radices[2]}, {"RADIX_3", radices[3]}, {"INTERLEAVED", order == LineOrder::interleaved}};
}

void GroupFft::launch(Step& step, const Kernel& kernel, std::int64_t groups, const Arguments& list) const {
  const std::int64_t each = divide_up(work_per_launch(step.device(), values_per_unit_and_launch), lines * length);
  const auto part = [&](std::int64_t first, std::int64_t end) {
    step.launch(kernel, {.size = {(end - first) * items}, .offset = {first * items}}, list, reads(roots));
  };
  step.for_each_range(groups, each, part, no_share);
}

void GroupFft::transform(Step& step, const Buffer& values, std::int64_t first, std::int64_t count,
                         FftDirection direction) const {
  launch(step, library_kernel(step.context(), "engines/fft/fft_lines.cl", "fft_lines", defines()),
         divide_up(count, lines), arguments(updates(values), first, count, direction == FftDirection::inverse ? 1 : 0));
}

std::optional<GroupFft> group_fft(Step& step, std::int64_t length, PixelType real, LineOrder order,
                                  std::int64_t values) {
  constexpr std::uint64_t reserved = 64;  // By drivers.
  const DeviceInfo& device = step.device();
  const auto radices = stages_of(length);
  const auto longest = Tuning::of(step.context()).forced<LongestGroupLine>();
  if (!radices || (longest && length > longest->length)) return std::nullopt;
  const std::uint64_t line_bytes = 2 * size_of(real) * (length + 2 * most_radix);  // With its padding.
  const std::uint64_t fitting = (std::max(device.local_memory, reserved) - reserved) / line_bytes;
  if (fitting == 0) return std::nullopt;
  const auto lines = static_cast<int>(std::bit_floor(std::clamp<std::uint64_t>(values / length, 1, fitting)));
  // A work-item for each butterfly of the last stage, or else for an equal number of them.
  const std::int64_t tasks = lines * length / std::max(radices->back(), 8);
  const std::int64_t most = std::min<std::int64_t>(static_cast<std::int64_t>(device.largest_group), most_items);
  const std::int64_t items =
      std::clamp<std::int64_t>(round_up(divide_up(tasks, divide_up(tasks + 1, most + 1)), 32), 1, most);
  return GroupFft{length,
                  real,
                  order,
                  *radices,
                  lines,
                  device.type == DeviceType::cpu ? 1 : static_cast<int>(items),
                  complex_table(step, real, stage_roots(length, *radices))};
}

void transform_lines(Step& step, const Buffer& lines, std::int64_t length, std::int64_t count, FftDirection direction) {
  if (const auto fft = group_fft(step, length, PixelType::float32, LineOrder::consecutive, 2048)) {
    fft->transform(step, lines, 0, count, direction);
  } else {
    fft_lines(step, lines, length, count, direction);
  }
}

}  // namespace clvox::detail
