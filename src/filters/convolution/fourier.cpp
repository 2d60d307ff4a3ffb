#include "filters/convolution/fourier.hpp"

#include "clvox/filters/statistics.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/common/iteration_workload.hpp"
#include "engines/common/margins.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/common/reals.hpp"
#include "filters/convolution/family.hpp"
#include "filters/convolution/fft_padding.hpp"
#include "filters/convolution/point_spread.hpp"
#include "filters/convolution/weights.hpp"
#include "image/checks.hpp"
#include "plan/iterate.hpp"

namespace clvox {

using namespace detail;

namespace {

// Few lengths lie between one power of two and the next, since on a GPU each takes a compilation.
std::int64_t convolution_length(std::int64_t image, std::int64_t kernel) {
  const std::int64_t least = image + kernel - 1;
  if (least <= 8) return least;
  for (std::int64_t unit = 1;; unit *= 2) {
    for (const int factor : {9, 10, 12, 14, 16}) {
      if (factor * unit >= least && factor * unit % 2 == 0) return factor * unit;
    }
  }
}

std::int64_t next_smooth(std::int64_t least, int greatest_factor) {
  for (std::int64_t length = least;; ++length) {
    std::int64_t rest = length;
    for (int factor = 2; factor <= greatest_factor; ++factor) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

void enqueue_convolution(Step& step, const PaddedRun& run) {
  Index margin{};
  Index first{};
  for (int axis = 0; axis < 3; ++axis) {
    first.at(axis) = run.cyclic().kernel_size.at(axis) - 1;
    margin.at(axis) = first.at(axis) / 2;
  }
  step.reached(0.25);
  run.convolve_image(margin, first);
}

// Blurring moves the estimate by the kernel's centre, so the observed image is moved to meet it. Correlating moves the
// quotient back.
void enqueue_deconvolution(Step& step, const PaddedRun& run, int iterations, const LucyLimits& limits) {
  const CyclicConvolution& cyclic = run.cyclic();
  Index margin{};
  Index centre{};
  for (int axis = 0; axis < 3; ++axis) {
    margin.at(axis) = (cyclic.period.at(axis) - step.inputs()[0].info().grid.size(axis)) / 2;
    centre.at(axis) = cyclic.kernel_size.at(axis) / 2;
  }
  const Buffer observed = run.pad(margin, centre);
  const Buffer estimate = run.pad(margin);
  const Buffer work = run.load(margin);
  iterate(step, {.limit = iterations}, [&](const CurrentIteration&) {
    run.convolve(work);
    run.divide(work, observed, limits);
    run.convolve(work, true);
    run.correct(work, estimate, limits);
  });
  run.crop(estimate, margin);
}

Plan weighted_fft_plan(const Weighted<FftConvolveOptions>& given, const ImageInfo& input,
                       std::optional<PixelType> type) {
  return normalizing(given.options.normalize, [=](double divisor) {
    return fft_convolve_plan(given.options, {input, given.kernel.value().info(), type, divisor});
  });
}

// The method takes no negative values. Those that noise around 0 explains become 0, and for others the image is raised.
double lift_for(const AnyImage& image, const Call& call) {
  if (range_of(image.type()).first == 0 || statistics(image, call).minimum >= 0) return 0;
  const Contrast contrast = measure_contrast("richardson_lucy", image, call);
  return contrast.low < -5 * contrast.noise ? -contrast.low : 0;
}

std::vector<Option> deconvolution_options(RichardsonLucyOptions& options) {
  return {
      {"iterations", &options.iterations, "How often the estimate is corrected", false, at_least_0},
      {"greatest_prime_factor",
       &options.greatest_prime_factor,
       "Of the padded size: 13 as in ITK with FFTW, 5 as in ITK without",
       false,
       {"from 2 to 13", 2, 13}},
      {"plain", &options.plain, "ITK's numbers: negative values and the kernel's background and scale are left in"}};
}

std::vector<Option> weighted_deconvolution_options(Weighted<RichardsonLucyOptions>& given) {
  std::vector<Option> list = weighted_options(given);
  for (const Option& option : deconvolution_options(given.options)) list.push_back(option);
  return list;
}

Plan deconvolution_plan(const Weighted<RichardsonLucyOptions>& given, const ImageInfo& input,
                        std::optional<PixelType> type) {
  const RichardsonLucyOptions& options = given.options;
  const ImageInfo& psf = given.kernel.value().info();
  if (options.plain) {
    return normalizing(options.normalize, [=](double divisor) {
      return richardson_lucy_plan(options, {input, psf, type, divisor});
    });
  }
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    call.after.wait();
    const AnyImage cleaned = cleaned_point_spread(inputs[1], reals_for(input.type, psf.type));
    const double lift = lift_for(inputs[0], {.queue = call.queue});
    return Graph(yielding(Outcome::blended, richardson_lucy_plan(options, {input, cleaned.info(), type, 1, lift})),
                 {inputs[0], cleaned});
  };
  return only_in_passes(yielding(Outcome::blended, richardson_lucy_plan(options, {input, psf, type})), passes);
}

}  // namespace

Plan detail::fft_convolve_plan(const FftConvolveOptions& options, const FourierInputs& inputs) {
  const PlanFor at_once = [options, inputs](const ImageInfo& image) {
    FourierInputs part = inputs;
    part.image = image;
    return padded_plan({"fft_convolve", options, convolution_length, 1, enqueue_convolution}, part);
  };
  Plan plan = at_once(inputs.image);
  plan.passes = [options, at_once](const std::vector<AnyImage>& images, const Call& call) {
    const Index reach = reach_of_weights(images[1].grid());
    const auto by_blocks = [&](const ImageInfo& image) { return tiled_with_margin(image, reach, at_once); };
    if (options.boundary == Boundary::periodic) return unwrapped(images, reach, by_blocks, call);
    return Graph(by_blocks(images[0].info()), {images.begin(), images.end()});
  };
  return plan;
}

Plan detail::richardson_lucy_plan(const RichardsonLucyOptions& options, const FourierInputs& inputs) {
  const int iterations = options.iterations;
  const int factor = options.greatest_prime_factor;
  check_ranges("richardson_lucy", options, deconvolution_options);
  const LucyLimits limits(options.plain);
  const PaddedFilter filter{
      .name = "richardson_lucy",
      .options = {options.boundary, options.constant, options.normalize},
      .length = [factor](std::int64_t image, std::int64_t kernel) { return next_smooth(image + kernel, factor); },
      .volumes = 3,
      .enqueue = [=](Step& step, const PaddedRun& run) { enqueue_deconvolution(step, run, iterations, limits); },
      .levels = {.lift = inputs.lift, .lowest = limits.lowest}};
  Plan plan = padded_plan(filter, inputs);
  const Index period = period_of(filter, inputs);
  plan.passes = std::bind_front(deconvolve_in_passes, options, inputs, period);
  plan.workload = iteration_workload(iterations, 60, {Grid({period[0], period[1], period[2]})});
  return plan;
}

AnyImage fft_convolve(const AnyImage& image, const AnyImage& kernel, const FftConvolveOptions& options,
                      const Call& call) {
  return Weighted<FftConvolveOptions>{options, kernel}.apply(weighted_fft_plan, image, call);
}

AnyImage richardson_lucy(const AnyImage& image, const AnyImage& psf, const RichardsonLucyOptions& options,
                         const Call& call) {
  return Weighted<RichardsonLucyOptions>{options, psf}.apply(deconvolution_plan, image, call);
}

std::vector<Operation> detail::fft_operations() {
  return {{"fft-convolve", "FFTConvolutionImageFilter", "Convolve with a large kernel by Fourier transforms",
           [] { return bind_options(weighted_fft_plan, weighted_options<FftConvolveOptions>); }},
          {"richardson-lucy",
           "RichardsonLucyDeconvolutionImageFilter",
           "Undo the blur of a point-spread function",
           [] { return bind_options(deconvolution_plan, weighted_deconvolution_options); },
           "in.mha out.mha --kernel psf.mha --normalize --iterations 20",
           {.second_input = "psf"}}};
}

}  // namespace clvox
