#include "tomo/present.hpp"

#include "filters/pixel_moves.hpp"
#include "filters/pixel_range.hpp"
#include "filters/pointwise.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

Plan axial_plan(const ImageInfo& volume) {
  require(volume.grid.axes() == 3, "present: the volume's number of axes", volume.grid.axes(), "3");
  GridParts parts(volume.grid);
  std::swap(parts.size[1], parts.size[2]);
  std::swap(parts.start[1], parts.start[2]);
  std::swap(parts.spacing[1], parts.spacing[2]);
  std::swap(parts.direction[1], parts.direction[2]);
  return moves_plan("present", {.from = {0, 2, 1}}, volume, parts.grid());
}

}  // namespace

Recipe detail::presented(Recipe volume, const PresentOptions& options, PixelType type) {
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
    const auto [lowest, highest] = range_of(type);
    const double levels = (highest - lowest) / (high - low);
    zero += (low - lowest / levels) / scale;
    scale *= levels;
  }
  if (scale != 1 || zero != 0 || type != volume.info().type) {
    const auto formula = [=](const std::vector<Expr>& in) {
      const Expr value = (in[0] - zero) * scale;
      return is_floating(type) ? value : round(value);
    };
    volume = Recipe(pointwise_plan("present", {volume.info()}, type, formula), {volume});
  }
  return options.axial ? Recipe(axial_plan(volume.info()), {volume}) : volume;
}

AnyImage present(const AnyImage& volume, const PresentOptions& options, const Call& call) {
  const Recipe recipe = presented(volume, options, result_type(call, PixelType::float32));
  return execute(recipe.plan() != nullptr ? recipe : Recipe(copy_plan(volume.info()), {volume}), volume.context(),
                 call);
}

}  // namespace clvox
