#include "clvox/filters/median.hpp"

#include "filters/median_network.hpp"
#include "filters/neighbourhood.hpp"
#include "filters/pixel_range.hpp"
#include "filters/pointwise.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

// Beyond this a network outgrows the registers, and takes long to compile.
constexpr double largest_network = 125;

Plan median_plan(const MedianOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  const auto given = per_axis(
      "median_filter: radius", options.radius, input.grid.axes(), 0, [](int r) { return r >= 0; }, "at least 0");
  Neighbourhood filter{.file = "filters/median.cl",
                       .kernel = "median",
                       .work = 4.0 * static_cast<double>(size_of(input.type)) * 7,
                       .value = unsigned_type(input.type),
                       .defines = {{"IS_SIGNED", range_of(input.type).first < 0}}};
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    // Along an axis of one pixel every value would only come more often.
    filter.radius.at(axis) = input.grid.size(axis) > 1 ? given.at(axis) : 0;
    count *= 2 * static_cast<double>(filter.radius.at(axis)) + 1;
  }
  if (count <= largest_network) {
    const int last = input.grid.axes() - 1;
    filter.unrolled = true;
    filter.cell = last == 0 || filter.radius.at(last) == 0 ? 1 : count <= 27 ? 4 : 2;
    filter.work = 8;
    filter.defines.emplace_back("NETWORK", median_network(filter.radius, last, filter.cell));
  }
  return converted(neighbourhood_plan("median_filter", std::move(filter), input, input), type);
}

}  // namespace

AnyImage median_filter(const AnyImage& image, const MedianOptions& options, const Call& call) {
  return execute(median_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

Operation detail::median_operation() {
  return {"median", "MedianImageFilter", "Take the median of the box around each pixel", [] {
            return settings_for(median_plan, [](MedianOptions& options) -> std::vector<Field> {
              return {{"radius", &options.radius, "In pixels: one value, or one per axis"}};
            });
          }};
}

}  // namespace clvox
