// Fast marching, and geodesic active contours.

#include "clvox/filters/fronts.hpp"

#include <algorithm>
#include <cmath>

#include "clvox/itk/detail/segmenting.hpp"
#include "itk/jobs/formulas.hpp"

namespace clvox_itk::detail {

using clvox::AnyImage;
using clvox::Call;
using clvox::Expr;

namespace {

// Some values of itk::FastMarchingImageFilterEnums::Label.
constexpr int far_point = 0;
constexpr int alive_point = 1;
constexpr int outside_point = 4;

}  // namespace

void march(const Images& inputs, const Front& front, const Call& call) {
  const clvox::BufferManager buffers = call.out->context().buffers();
  const clvox::ImageInfo info = info_of(front.start);
  const AnyImage start(buffers.wrap(front.start.data(*front.start.image), info.bytes()), info);
  const AnyImage kinds(buffers.wrap(front.kinds, info.grid.count()), {info.grid, clvox::PixelType::uint8});
  const auto floats = [&](const Expr& values) { return evaluate(clvox::cast<float>(values), beside(call)); };

  // ITK squares the speed, so its sign does not count.
  const Expr speed = inputs.empty() ? Expr(std::abs(front.speed)) : abs(inputs[0] * front.speed);
  Call unfinished = call;
  unfinished.out.reset();
  const AnyImage times = fast_marching(floats(where(kinds == outside_point, 0.0, speed)),
                                       floats(where(kinds == far_point || kinds == outside_point, HUGE_VAL, start)),
                                       {.timed = true, .stopping_time = front.stopping_time}, unfinished);
  evaluate(where(kinds == far_point && isfinite(times), times, start), call);
  Call into_kinds = beside(call);
  into_kinds.out = kinds;
  evaluate(where(isfinite(times) && times <= front.stopping_time, alive_point, kinds), into_kinds);
  call.out->buffer().ready().wait();
  kinds.buffer().read().close();
}

void describe_active_contour(Job& job, const ActiveContour& settings) {
  const clvox::Grid& grid = job.state().inputs.at(0).info.grid;
  double finest = grid.spacing(0);
  for (int axis = 1; axis < grid.axes(); ++axis) finest = std::min(finest, grid.spacing(axis));
  const clvox::ActiveContourOptions options{.propagation = settings.propagation,
                                            .curvature = settings.curvature,
                                            .advection = settings.advection,
                                            .sigma = settings.sigma,
                                            .iterations = settings.iterations,
                                            .tolerance = settings.max_rms_error / finest,
                                            .level_set = true};
  job.state().function = [=, &found = job.state().found](const Images& inputs, const Images&, const Call& call) {
    const AnyImage start = settings.iso_value == 0 ? inputs[0] : evaluate(inputs[0] - settings.iso_value, beside(call));
    const clvox::ActiveContourResult result = geodesic_active_contour(start, inputs.at(1), options, call);
    found = {static_cast<double>(result.iterations), result.change * finest};
  };
}

}  // namespace clvox_itk::detail
