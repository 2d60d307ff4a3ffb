#include <algorithm>
#include <cmath>

#include "clvox/filters/intensity.hpp"
#include "engines/common/reals.hpp"
#include "engines/neighbourhood/neighbourhood.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/intensity/family.hpp"
#include "image/lengths.hpp"

namespace clvox {

using namespace detail;

namespace {

std::vector<Option> rolling_ball_options(RollingBallOptions& options) {
  return {{"radius", &options.radius, "In pixels: one value, or one per axis", true,
           length_in(BareUnit::pixels, {"from 0 to 1000", 0, 1000})},
          {"height", &options.height, "The ball's radius in the image's values [its largest radius in pixels]", false,
           finite_from_0},
          {"subtract", &options.subtract, "Give the image less its background; otherwise the background"}};
}

// The two tables of the kernel, for the offsets that are not negative.
Arguments ball_tables(Step& step, PixelType real, const std::array<int, 3>& radius, const Index& reach, double height) {
  const auto part = [&](int axis, std::int64_t offset) {
    return offset == 0 ? 0 : std::pow(static_cast<double>(offset) / radius.at(axis), 2);
  };
  std::vector<cl_int2> spans;
  std::vector<double> depths;
  for (std::int64_t z = 0; z <= reach[2]; ++z) {
    for (std::int64_t y = 0; y <= reach[1]; ++y) {
      cl_int2& span = spans.emplace_back(cl_int2{{static_cast<cl_int>(depths.size()), -1}});
      for (std::int64_t x = 0; x <= reach[0]; ++x, ++span.s[1]) {
        const double rest = 1 - part(0, x) - part(1, y) - part(2, z);
        if (rest < -1e-12) break;
        depths.push_back(height * (1 - std::sqrt(std::max(rest, 0.0))));
      }
    }
  }
  return arguments(reads(step.table(spans)), reads(real_table(step, real, depths)));
}

Plan rolling_ball_plan(const RollingBallOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  check_ranges("rolling_ball", options, rolling_ball_options);
  const auto radius =
      per_axis("rolling_ball: radius", in_pixels("rolling_ball: radius", options.radius, input), input.grid.axes());
  Neighbourhood filter{.file = "filters/intensity/rolling_ball.cl", .kernel = "rolling_ball", .cell = 4, .work = 2};
  for (int axis = 0; axis < 3; ++axis)
    filter.radius.at(axis) = std::min<std::int64_t>(radius.at(axis), input.grid.size(axis) - 1);
  filter.arguments = [=, reach = filter.radius](Step& step, PixelType real) {
    return arguments(ball_tables(step, real, radius, reach, options.height.value_or(std::ranges::max(radius))),
                     cl_int{options.subtract});
  };
  const ImageInfo output{input.grid, type.value_or(input.type), input.components};
  return yielding(Outcome::blended, neighbourhood_plan("rolling_ball", filter, input, output));
}

}  // namespace

AnyImage rolling_ball(const AnyImage& image, const RollingBallOptions& options, const Call& call) {
  return run_filter(rolling_ball_plan, options, image, call);
}

Operation detail::rolling_ball_operation() {
  return {"rolling-ball", "", "Find the background under an image by rolling a ball beneath it",
          [] { return bind_options(rolling_ball_plan, rolling_ball_options); },
          "in.mha out.mha --radius 20,20,0 --subtract"};
}

}  // namespace clvox
