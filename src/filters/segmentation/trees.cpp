#include "filters/segmentation/trees.hpp"

#include <algorithm>
#include <utility>

namespace clvox::detail {

Trees::Trees(LabelLauncher& launcher) : launcher_(launcher), counters_(launcher.step().scratch(sizeof(counted_))) {
  fill(counters_, 2, 0);
}

void Trees::fill(const Buffer& buffer, std::int64_t count, cl_uint value) const {
  launcher_.launch(kernel("fill"), count, {buffer}, value);
}

std::array<cl_uint, 2> Trees::read_counters() {
  const auto now = counters_.read<cl_uint>();
  const std::array before = std::exchange(counted_, {now[0], now[1]});
  return {now[0] - before[0], now[1] - before[1]};
}

cl_uint Trees::number(Buffer& parents, std::int64_t count) {
  Step& step = launcher_.step();
  if (launcher_.for_cpu()) {
    const std::int64_t stretches = std::clamp<std::int64_t>(step.device().cores, 1, divide_up(count, 1 << 16));
    step.launch(kernel("shorten"), {.size = {stretches}, .group = {1}}, updates(parents), static_cast<cl_uint>(count),
                static_cast<cl_uint>(divide_up(count, stretches)));
    if (stretches == 1) return read_counters()[0];
  }
  Buffer spare = step.scratch(count * sizeof(cl_uint));
  for (cl_uint grown = 0;;) {
    launcher_.launch(kernel("jump"), count, {spare}, reads(parents), updates(counters_));
    std::swap(parents, spare);
    const auto [first, unfinished] = read_counters();
    grown += first;
    if (unfinished == 0) return grown;
  }
}

}  // namespace clvox::detail
