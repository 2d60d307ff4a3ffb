#include "tomo/fbp/present.hpp"

#include <algorithm>

#include "engines/common/pixel_range.hpp"
#include "engines/common/reals.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/sampling/pixel_moves.hpp"
#include "geometry/vectors.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"

namespace clvox {

using namespace detail;

namespace {

/// Reorders and reverses axes, and turns space, as far as that is asked for. Unset if none of it is.
std::optional<Plan> orienting_plan(const ImageInfo& volume, const PresentOptions& options, bool unmirrored) {
  if (!options.axial && !options.patient_frame && !unmirrored) return std::nullopt;
  require(volume.grid.axes() == 3, "present: the volume's number of axes", volume.grid.axes(), "3");
  GridParts parts(volume.grid);
  PixelMoves moves;
  if (options.axial) {
    std::swap(moves.from[1], moves.from[2]);
    std::swap(parts.size[1], parts.size[2]);
    std::swap(parts.start[1], parts.start[2]);
    std::swap(parts.spacing[1], parts.spacing[2]);
    std::swap(parts.direction[1], parts.direction[2]);
  }
  const bool left_handed = dot(cross(parts.direction[0], parts.direction[1]), parts.direction[2]) < 0;
  if (left_handed && (options.axial || unmirrored)) {
    const int axis = options.axial ? 1 : 2;
    moves.first.at(axis) = parts.size.at(axis) - 1;
    moves.step.at(axis) = -1;
    const auto steps = static_cast<double>(2 * parts.start.at(axis) + parts.size.at(axis) - 1);
    parts.origin = moved(parts.origin, parts.direction.at(axis), steps * parts.spacing.at(axis));
    parts.direction.at(axis) = difference({}, parts.direction.at(axis));
  } else if (!options.axial && !options.patient_frame) {
    return std::nullopt;
  }
  if (options.patient_frame) {
    const auto turn = [](Vector& vector) { vector = {vector[0], 0 - vector[2], vector[1]}; };
    turn(parts.origin);
    std::ranges::for_each(parts.direction, turn);
  }
  return moves_plan("present", moves, volume, parts.grid());
}

}  // namespace

std::array<double, 2> detail::rescale_of(const PresentOptions& options, PixelType type) {
  if (!options.window) return {1, 0};
  const auto [low, high] = *options.window;
  const auto [lowest, highest] = range_of(type);
  const double slope = (high - low) / (highest - lowest);
  return {slope, low - lowest * slope};
}

Graph detail::presented(Graph volume, const PresentOptions& options, PixelType type, bool unmirrored) {
  double scale = 1;
  double zero = 0;  // The attenuation that becomes 0.
  if (options.water) {
    require(*options.water > 0 && std::isfinite(*options.water), "present: water", *options.water,
            "finite and above 0");
    scale = 1000 / *options.water;
    zero = *options.water;
  }
  if (options.window) {
    const auto [low, high] = *options.window;
    require(low < high && std::isfinite(high - low), "present: the window", fmt::format("{} to {}", low, high),
            "finite, with the lower end first");
    require(!is_floating(type), "present: the type for a window", name_of(type), "an integer type");
    const auto [slope, intercept] = rescale_of(options, type);
    zero += intercept / scale;
    scale /= slope;
  }
  const PixelType reals = is_floating(type) ? type : reals_for(volume.info().type);
  if (scale != 1 || zero != 0 || reals != volume.info().type) {
    const auto formula = [=](const std::vector<Expr>& in) { return (in[0] - zero) * scale; };
    volume = Graph(pointwise_plan("present", {volume.info()}, reals, formula), {volume});
  }
  if (!is_floating(type)) {
    const char* advice = options.window ? "widen the window" : "give a window, or choose a wider type";
    volume = Graph(narrowing_plan("present", volume.info(), type, Rounding::nearest, advice), {volume});
  }
  const auto orienting = orienting_plan(volume.info(), options, unmirrored);
  return orienting ? Graph(*orienting, {volume}) : volume;
}

AnyImage present(const AnyImage& volume, const PresentOptions& options, const Call& call) {
  const PixelType type = result_type(call, PixelType::float32);
  const AnyImage values = type == PixelType::float64 ? volume : computable(volume, call);
  const Graph graph = presented(values, options, type);
  return execute(graph.plan() != nullptr ? graph : Graph(copy_plan(values.info()), {values}), volume.context(), call);
}

}  // namespace clvox
