#include "filters/fourier.hpp"

#include "filters/blocks.hpp"
#include "filters/fft_padding.hpp"
#include "filters/weights.hpp"
#include "image/checks.hpp"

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
  const Buffer values = run.pad(margin);
  run.convolve(values);
  step.reached(0.9);
  run.crop(values, first);
}

// Blurring moves the estimate by the kernel's centre, so the observed image is moved to meet it. Correlating moves the
// quotient back.
void enqueue_deconvolution(Step& step, const PaddedRun& run, int iterations) {
  const CyclicConvolution& cyclic = run.cyclic();
  Index margin{};
  Index centre{};
  for (int axis = 0; axis < 3; ++axis) {
    margin.at(axis) = (cyclic.period.at(axis) - step.inputs()[0].info().grid.size(axis)) / 2;
    centre.at(axis) = cyclic.kernel_size.at(axis) / 2;
  }
  const Buffer observed = run.pad(margin, centre);
  const Buffer estimate = run.pad(margin);
  const Buffer work = run.pad(margin);
  for (int done = 0; done < iterations; ++done) {
    run.convolve(work);
    cyclic.pointwise(step, "divide_observed", arguments(updates(work), reads(observed)));
    run.correlate(work);
    cyclic.pointwise(step, "correct_estimate", arguments(updates(work), updates(estimate)));
    step.reached((done + 1.0) / iterations);
  }
  run.crop(estimate, margin);
}

template <class Options>
Settings fourier_settings(Plan (*plan)(const Options&, const FourierInputs&), const Options& initial = {},
                          const std::optional<AnyImage>& kernel = {}) {
  const auto given = std::make_shared<Weighted<Options>>(Weighted<Options>{initial, kernel});
  Settings settings = weighted_settings(given, [plan](const auto& all, const ImageInfo& input, auto type) {
    return plan(all.options, {input, all.kernel.value().info(), type, all.divisor});
  });
  if constexpr (requires { initial.iterations; }) {
    settings.fields.push_back({"iterations", &given->options.iterations, "How often the estimate is corrected"});
    settings.fields.push_back({"greatest_prime_factor", &given->options.greatest_prime_factor,
                               "Of the padded size: 13 as in ITK with FFTW, 5 as in ITK without"});
  }
  return settings;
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
    const auto by_blocks = [&](const ImageInfo& image) { return in_blocks(image, reach, at_once); };
    if (options.boundary == Boundary::periodic) return unwrapped(images, reach, by_blocks, call);
    return Recipe(by_blocks(images[0].info()), {images.begin(), images.end()});
  };
  return plan;
}

Plan detail::richardson_lucy_plan(const RichardsonLucyOptions& options, const FourierInputs& inputs) {
  const int iterations = options.iterations;
  const int factor = options.greatest_prime_factor;
  require(iterations >= 0, "richardson_lucy: iterations", iterations, "at least 0");
  require(factor >= 2 && factor <= 13, "richardson_lucy: greatest_prime_factor", factor, "from 2 to 13");
  const PaddedFilter filter{
      .name = "richardson_lucy",
      .options = {options.boundary, options.constant, options.normalize},
      .length = [factor](std::int64_t image, std::int64_t kernel) { return next_smooth(image + kernel, factor); },
      .volumes = 3,
      .enqueue = [iterations](Step& step, const PaddedRun& run) { enqueue_deconvolution(step, run, iterations); }};
  Plan plan = padded_plan(filter, inputs);
  plan.passes = std::bind_front(deconvolve_in_passes, options, inputs, period_of(filter, inputs));
  return plan;
}

AnyImage fft_convolve(const AnyImage& image, const AnyImage& kernel, const FftConvolveOptions& options,
                      const Call& call) {
  return fourier_settings(fft_convolve_plan, options, kernel).apply(image, call);
}

AnyImage richardson_lucy(const AnyImage& image, const AnyImage& psf, const RichardsonLucyOptions& options,
                         const Call& call) {
  return fourier_settings(richardson_lucy_plan, options, psf).apply(image, call);
}

std::vector<Operation> detail::fft_operations() {
  return {{"fft-convolve", "FFTConvolutionImageFilter", "Convolve with a large kernel by Fourier transforms",
           [] { return fourier_settings(fft_convolve_plan); }},
          {"richardson-lucy", "RichardsonLucyDeconvolutionImageFilter", "Undo the blur of a point-spread function",
           [] { return fourier_settings(richardson_lucy_plan); }}};
}

}  // namespace clvox
