// Richardson-Lucy for images that do not fit: each of its cyclic convolutions is an operation of its own.

#include "engines/common/margins.hpp"
#include "engines/common/reals.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/sampling/pixel_moves.hpp"
#include "filters/convolution/fft_padding.hpp"
#include "filters/convolution/weights.hpp"

namespace clvox::detail {
namespace {

constexpr auto deconvolution_name = "richardson_lucy";

Graph rearranged(const Graph& image, const PixelMoves& moves, const Index& size) {
  GridParts grid(image.info().grid);
  grid.size = size;
  return {moves_plan(deconvolution_name, moves, image.info(), grid.grid()), {image}};
}

Graph combined(const std::vector<Graph>& images, PixelType type, Formula formula) {
  std::vector<ImageInfo> infos;
  infos.reserve(images.size());
  for (const Graph& image : images) infos.push_back(image.info());
  return {pointwise_plan(deconvolution_name, infos, type, std::move(formula)), images};
}

// A zero makes an even side odd first, so that the centre stays in place.
Graph turned_over(const AnyImage& kernel) {
  PixelMoves turn{.step = {-1, -1, -1}};
  Index size{};
  for (int axis = 0; axis < 3; ++axis) {
    size.at(axis) = kernel.grid().size(axis) | 1;
    turn.first.at(axis) = size.at(axis) - 1;
  }
  return rearranged(rearranged(kernel, {.boundary = Boundary::constant}, size), turn, size);
}

}  // namespace

Graph deconvolve_in_passes(const RichardsonLucyOptions& options, const FourierInputs& inputs, const Index& period,
                           const std::vector<AnyImage>& images, const Call& call) {
  const Context context = images[0].context();
  const PixelType type = inputs.type.value_or(reals_for(inputs.image.type));
  const PixelType real = reals_for(inputs.image.type, type);
  PixelMoves pad{.boundary = options.boundary, .constant = options.constant};
  PixelMoves crop;
  for (int axis = 0; axis < 3; ++axis) {
    crop.first.at(axis) = (period.at(axis) - inputs.image.grid.size(axis)) / 2;
    pad.first.at(axis) = -crop.first.at(axis);
  }
  const LucyLimits limits(options.plain);
  const auto mend = [=](const ImageInfo& block) {
    return stand_ins_plan(deconvolution_name, block, whole(inputs.kernel.grid).size, real);
  };
  const Plan mending = tiled_with_margin(inputs.image, reach_of_weights(inputs.kernel.grid), mend);
  const auto level = [=](const auto& in) { return maximum(in[0] + inputs.lift, limits.lowest); };
  const AnyImage observed = execute(
      combined({rearranged(execute(mending, context, {images[0]}, call), pad, period)}, real, level), context, call);
  const AnyImage flipped = execute(turned_over(images[1]), context, call);
  const auto blurred = [&](const AnyImage& image, const AnyImage& kernel) {
    Plan plan = fft_convolve_plan({Boundary::periodic, 0, options.normalize},
                                  {image.info(), kernel.info(), real, inputs.kernel_sum});
    plan.name = deconvolution_name;
    return execute(plan, context, {image, kernel}, call);
  };

  // The quotient has the same limits as in lucy_steps.cl.
  const auto quotient = [=](const auto& in) {
    return where(in[1] < limits.least_blurred + limits.least_share * in[0], 0, in[0] / in[1]);
  };
  const auto product = [=](const auto& in) { return maximum(in[0] * in[1], limits.lowest); };
  AnyImage estimate = observed;
  for (int done = 0; done < options.iterations; ++done) {
    const AnyImage ratio = execute(combined({observed, blurred(estimate, images[1])}, real, quotient), context, call);
    estimate = execute(combined({estimate, blurred(ratio, flipped)}, real, product), context, call);
  }
  const Graph cropped(moves_plan(deconvolution_name, crop, estimate.info(), inputs.image.grid), {estimate});
  return combined({cropped, images[0]}, type, [type, lift = inputs.lift](const auto& in) {
    const Expr result = where(isfinite(in[1]), in[0] - lift, NAN);
    return is_floating(type) ? result : round(result);
  });
}

}  // namespace clvox::detail
