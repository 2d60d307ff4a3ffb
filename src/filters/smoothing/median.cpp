#include "clvox/filters/median.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "engines/common/pixel_range.hpp"
#include "engines/neighbourhood/neighbourhood.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/rank/rank.hpp"
#include "filters/smoothing/family.hpp"
#include "filters/smoothing/median_network.hpp"
#include "image/checks.hpp"
#include "image/lengths.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox {

using namespace detail;

namespace {

// Beyond this many pixels a sorting network outgrows the registers, and takes long to compile.
constexpr std::int64_t largest_network = 125;
constexpr std::int64_t small_network = 27;

template <class Options>
std::vector<Option> window_options(Options& options) {
  return {{"radius", &options.radius, "In pixels: one value, or one per axis", false, pixels_from_0},
          {"element", Choice(&options.element, {"box", "ball", "cross"}), "The window's shape"}};
}

std::vector<Option> percentile_options(PercentileOptions& options) {
  std::vector<Option> list = window_options(options);
  list.insert(list.begin(), {"percentile",
                             &options.percentile,
                             "0 is the least value, 50 the median and 100 the greatest",
                             true,
                             {"from 0 to 100", 0, 100}});
  return list;
}

Element window_of(const std::string& name, const PercentileOptions& options, const ImageInfo& input) {
  const auto given =
      per_axis(name + ": radius", in_pixels(name + ": radius", options.radius, input), input.grid.axes());
  Index radius{};
  double box = 1;
  for (int axis = 0; axis < 3; ++axis) {
    // A single slice is a plane.
    radius.at(axis) = input.grid.size(axis) > 1 ? given.at(axis) : 0;
    box *= 2 * static_cast<double>(radius.at(axis)) + 1;
  }
  if (box > largest_rank_box) {
    throw InvalidArgument(fmt::format(
        "{}: takes at most 2^24 neighbours, but its box has radii of {}, {} and {} pixels: lower the radius", name,
        radius[0], radius[1], radius[2]));
  }
  return {options.element, radius};
}

constexpr int column_cell = 16;

// It holds some 180 values. For narrow pixels a GPU's bit planes are faster, and so are a CPU's longer vectors.
bool suits_columns(const Index& radius, const ImageInfo& input, const DeviceInfo& device) {
  const std::size_t bytes = size_of(input.type);
  const bool pays =
      device.type == DeviceType::cpu ? bytes == 4 : has_many_registers(device) && (bytes == 2 || bytes == 4);
  return pays && radius[2] == 2 && input.grid.size(2) >= column_cell / 2;
}

Plan median_columns_plan(const std::string& name, const Index& radius, const ImageInfo& input,
                         const DeviceInfo& device) {
  Neighbourhood filter = median_neighbourhood(radius, input);
  filter.kernel = "median_columns";
  filter.cell = filter.largest_cell = column_cell;
  filter.fills_registers = device.type != DeviceType::cpu;
  filter.tunable = {};
  filter.cell_define = nullptr;
  std::ranges::copy(median_column_steps(radius), std::back_inserter(filter.defines));
  return neighbourhood_plan(name, filter, input, input);
}

Plan ranking_plan(const std::string& name, const PercentileOptions& options, const ImageInfo& input) {
  const Element window = window_of(name, options, input);
  const std::int64_t count = window.count();
  const auto rank =
      std::min(static_cast<std::int64_t>(static_cast<double>(count) * options.percentile / 100), count - 1);
  const bool middle_of_box = options.element == StructuringElement::box && rank == count / 2;
  if (!middle_of_box || count > largest_network) return rank_plan(name, {window, count, rank, input});
  Plan network = neighbourhood_plan(name, median_neighbourhood(window.radius(), input), input, input);
  if (count <= (size_of(input.type) > 2 ? 49 : small_network)) return network;
  // A GPU's compiler takes seconds for a larger network, and a CPU's ten for pixels of 64 bits.
  Plan plan = rank_plan(name, {window, count, rank, input});
  plan.enqueue = [name, input, radius = window.radius(), by_engine = plan.enqueue,
                  by_network = network.enqueue](Step& step) {
    if (suits_columns(radius, input, step.device()))
      return median_columns_plan(name, radius, input, step.device()).enqueue(step);
    (step.device().type == DeviceType::cpu && size_of(input.type) < 8 ? by_network : by_engine)(step);
  };
  return plan;
}

Plan median_plan(const MedianOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  check_ranges("median_filter", options, window_options<MedianOptions>);
  const PercentileOptions middle{.radius = options.radius, .element = options.element};
  return yielding(Outcome::picked, converted(ranking_plan("median_filter", middle, input), type));
}

Plan percentile_plan(const PercentileOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  check_ranges("percentile_filter", options, percentile_options);
  return yielding(Outcome::picked, converted(ranking_plan("percentile_filter", options, input), type));
}

}  // namespace

Neighbourhood detail::median_neighbourhood(const Index& radius, const ImageInfo& input) {
  const int last = input.grid.axes() - 1;
  Neighbourhood filter{.file = "filters/smoothing/median.cl",
                       .kernel = "median",
                       .radius = radius,
                       .unrolled = true,
                       .work = 8,
                       .value = unsigned_type(input.type),
                       .defines = key_defines(input.type),
                       .arguments = [](Step&, PixelType) { return arguments(-1); },
                       .cell_define = [radius, last](int cell) { return median_network(radius, last, cell); }};
  if (last > 0 && radius.at(last) > 0) {
    const bool small = Element(StructuringElement::box, radius).count() <= small_network;
    filter.cell = small ? 4 : 2;
    filter.tunable = small ? "median.small" : "median.large";
    filter.largest_cell = size_of(input.type) < 8 ? (small ? 8 : 4) : filter.cell;
    filter.fills_registers = true;
  }
  return filter;
}

AnyImage median_filter(const AnyImage& image, const MedianOptions& options, const Call& call) {
  return run_filter(median_plan, options, image, call);
}

AnyImage percentile_filter(const AnyImage& image, const PercentileOptions& options, const Call& call) {
  return run_filter(percentile_plan, options, image, call);
}

std::vector<Operation> detail::rank_operations() {
  return {{"median",
           "MedianImageFilter",
           "Take the median of the box or ball around each pixel",
           [] { return bind_options(median_plan, window_options<MedianOptions>); },
           "in.mha out.mha --radius 1,1,0",
           {.name = "median_filter"}},
          {"percentile",
           "",
           "Take a percentile of the box or ball around each pixel",
           [] { return bind_options(percentile_plan, percentile_options); },
           "in.mha out.mha --percentile 10 --radius 5 --element ball",
           {.name = "percentile_filter"}}};
}

}  // namespace clvox
