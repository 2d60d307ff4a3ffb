// VkFFT compiles for each padded size, so the cases that may run on it share a few.

#include "filters/convolution/fourier.hpp"

#include <cmath>
#include <numeric>

#include "support/forced_variant.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;
using detail::FftVariant;
using detail::Index;

namespace {

constexpr std::array boundaries{Boundary::zero_flux, Boundary::constant, Boundary::periodic, Boundary::mirror};

struct Signal {
  Signal(const Index& sides, std::vector<double> all) : size(sides), data(std::move(all)) {}
  explicit Signal(const AnyImage& image) : Signal(detail::whole(image.grid()).size, values_of(image)) {}

  double at(Index p, Boundary boundary, double constant = 0) const {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t n = size.at(axis);
      for (std::int64_t& i = p.at(axis); i < 0 || i >= n;) {
        if (boundary == Boundary::constant) return constant;
        const std::array<std::int64_t, 4> next{i < 0 ? 0 : n - 1, 0, i < 0 ? i + n : i - n,
                                               i < 0 ? -1 - i : 2 * n - 1 - i};
        i = next.at(static_cast<int>(boundary));
      }
    }
    return data[(p[2] * size[1] + p[1]) * size[0] + p[0]];
  }

  Index size;
  std::vector<double> data;
};

template <class Value>
Signal tabulate(const Index& size, const Value& value) {
  Signal made(size, {});
  for (std::int64_t i = 0; i < size[0] * size[1] * size[2]; ++i) {
    made.data.push_back(value(Index{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}));
  }
  return made;
}

// A `sign` of -1 correlates.
Signal direct(const Signal& image, const Signal& kernel, Boundary boundary, double constant = 0, int sign = 1) {
  return tabulate(image.size, [&](const Index& p) {
    const Signal terms = tabulate(kernel.size, [&](const Index& k) {
      Index source{};
      for (int axis = 0; axis < 3; ++axis)
        source.at(axis) = p.at(axis) - sign * (k.at(axis) - kernel.size.at(axis) / 2);
      return image.at(source, boundary, constant);
    });
    return std::inner_product(terms.data.begin(), terms.data.end(), kernel.data.begin(), 0.0);
  });
}

std::vector<double> direct_lucy(const Signal& image, const Signal& psf, const Index& padded,
                                const RichardsonLucyOptions& options) {
  const auto moved = [&](Index p, int sign) {
    for (int axis = 0; axis < 3; ++axis) p.at(axis) += sign * ((padded.at(axis) - image.size.at(axis)) / 2);
    return p;
  };
  const Signal observed =
      tabulate(padded, [&](const Index& p) { return image.at(moved(p, -1), options.boundary, options.constant); });
  Signal estimate = observed;
  for (int turn = 0; turn < options.iterations; ++turn) {
    Signal ratio = direct(estimate, psf, Boundary::periodic);
    for (std::size_t i = 0; i < ratio.data.size(); ++i)
      ratio.data[i] = ratio.data[i] < 1e-5 ? 0 : observed.data[i] / ratio.data[i];
    const Signal correction = direct(ratio, psf, Boundary::periodic, 0, -1);
    for (std::size_t i = 0; i < ratio.data.size(); ++i) estimate.data[i] *= correction.data[i];
  }
  return tabulate(image.size, [&](const Index& p) { return estimate.at(moved(p, 1), Boundary::constant); }).data;
}

AnyImage positive(const std::vector<std::int64_t>& size, unsigned seed, PixelType type = PixelType::float32,
                  const Context& context = test_context()) {
  return image_of(context, {Grid(size), type}, values_of(noise(context, {Grid(size), PixelType::uint8}, seed)));
}

template <class Options>
std::vector<double> in_variant(detail::Plan (*plan)(const Options&, const detail::FourierInputs&),
                               const AnyImage& image, const AnyImage& kernel, const Options& options,
                               std::optional<FftVariant> variant) {
  const ForcedVariant forced(image.context(), variant);
  return values_of(detail::execute(plan(options, {.image = image.info(), .kernel = kernel.info()}), image.context(),
                                   {image, kernel}, {}));
}

void check_convolution(const AnyImage& image, const AnyImage& kernel, Boundary boundary,
                       std::optional<FftVariant> variant, double tolerance = 2e-6) {
  CAPTURE(image.grid().size(0));
  CAPTURE(kernel.grid().size(0));
  CAPTURE(boundary);
  CHECK(relative_difference(in_variant(detail::fft_convolve_plan, image, kernel, {boundary, 77}, variant),
                            direct(Signal(image), Signal(kernel), boundary, 77).data) < tolerance);
}

void check_lucy(const AnyImage& image, const AnyImage& psf, const Index& padded, const RichardsonLucyOptions& options,
                std::optional<FftVariant> variant) {
  CAPTURE(padded[0]);
  CAPTURE(options.boundary);
  CHECK(relative_difference(in_variant(detail::richardson_lucy_plan, image, psf, options, variant),
                            direct_lucy(Signal(image), Signal(psf), padded, options)) < 1e-5);
}

}  // namespace

TEST_CASE(
    "the lanes and VkFFT convolve as a plain loop does, at every boundary, with odd, even and oversized kernels") {
  for (const FftVariant variant : {FftVariant::lanes, FftVariant::vkfft}) {
    if (variant == FftVariant::vkfft && !full_run() && test_context().device().type == DeviceType::cpu) continue;
    CAPTURE(variant);
    for (const Boundary boundary : boundaries) {  // Both pad to 40 x 12 x 10.
      check_convolution(positive({35, 9, 7}, 1), positive({5, 4, 3}, 2), boundary, variant);
      check_convolution(positive({7, 2, 1}, 3), positive({34, 11, 10}, 4), boundary, variant);
    }
  }
}

TEST_CASE("the lanes and VkFFT deconvolve as plain loops do, on odd padded sizes") {
  for (const FftVariant variant : {FftVariant::lanes, FftVariant::vkfft}) {
    CAPTURE(variant);
    for (const Boundary boundary : boundaries) {
      check_lucy(positive({33, 17}, 1), positive({4, 3}, 2), {39, 20, 1}, {3, boundary, 77}, variant);
    }
  }
}

TEST_CASE("every radix works along every axis, and the greatest prime factor sets the padded size") {
  for (const auto variant : {std::optional(FftVariant::lanes), std::optional(FftVariant::vkfft)}) {
    if (variant == FftVariant::vkfft && !full_run()) continue;
    for (const Index& padded : {Index{77, 13, 6}, {26, 15, 11}, {9, 22, 35}, {48, 7, 26}}) {
      check_lucy(positive({padded[0] - 3, padded[1] - 2, padded[2] - 2}, 1), positive({3, 2, 2}, 2), padded, {2},
                 variant);
    }
    check_lucy(positive({33, 9}, 1), positive({4, 4}, 2), {40, 15, 1}, {.iterations = 9, .greatest_prime_factor = 5},
               variant);
    check_convolution(positive({100}, 1), positive({6}, 2), Boundary::mirror, variant);
    check_convolution(positive({7, 1, 13}, 1), positive({3}, 2), Boundary::periodic, variant);
    check_convolution(positive({1, 1, 1}, 1), positive({1, 1}, 2), Boundary::zero_flux, variant);
  }
}

TEST_CASE("strips convolve and deconvolve as plain loops do, in one slice and in several") {
  for (const Boundary boundary : boundaries) {
    check_convolution(positive({35, 9, 7}, 1), positive({5, 4, 3}, 2), boundary, FftVariant::strips);
    check_convolution(positive({7, 2, 1}, 3), positive({34, 11, 10}, 4), boundary, FftVariant::strips);
    check_lucy(positive({33, 18}, 1), positive({4, 3}, 2), {39, 21, 1}, {3, boundary, 77}, FftVariant::strips);
  }
  if (!full_run()) return;
  for (const Index& padded : {Index{77, 13, 6}, {26, 15, 11}, {9, 22, 35}, {1001, 7, 3}, {6, 4, 2187}}) {
    check_lucy(positive({padded[0] - 3, padded[1] - 2, padded[2] - 2}, 1), positive({3, 2, 2}, 2), padded, {2},
               FftVariant::strips);
  }
}

TEST_CASE("strips in groups of work-items put the same stand-ins for pixels that are not finite as the lanes do") {
  std::vector<double> values = values_of(positive({35, 9, 7}, 1));
  for (const std::size_t at : {0, 36, 37, 1000, 2204}) values[at] = at % 2 == 0 ? NAN : INFINITY;
  const AnyImage image = image_of(test_context(), {Grid({35, 9, 7})}, values);
  const AnyImage kernel = positive({5, 4, 3}, 2);
  const FftConvolveOptions options{Boundary::mirror};
  std::vector<double> expected = in_variant(detail::fft_convolve_plan, image, kernel, options, FftVariant::lanes);
  std::vector<double> actual =
      values_of(execute_as_on(with_type(test_context().device(), DeviceType::gpu),
                              detail::fft_convolve_plan(options, {image.info(), kernel.info()}), {image, kernel}));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    CHECK(std::isnan(actual[i]));
    actual[i] = expected[i] = expected[1];
  }
  CHECK(relative_difference(actual, expected) < 4e-6);
}

TEST_CASE("lines too long for local memory work" * doctest::skip(!full_run())) {
  check_convolution(positive({300'000}, 1), positive({3}, 2), Boundary::mirror, {});
  check_convolution(positive({6, 70'000}, 1), positive({3, 2}, 2), Boundary::mirror, FftVariant::vkfft);
  check_lucy(positive({177'144}, 1), positive({3}, 2), {177'147, 1, 1}, {2}, {});
}

TEST_CASE("the result is float unless the image is double or another type is asked for") {
  const AnyImage kernel = positive({5, 4, 3}, 2);
  const AnyImage image = positive({35, 9, 7}, 1, PixelType::int16);
  Signal mean = Signal(kernel);
  const double sum = std::accumulate(mean.data.begin(), mean.data.end(), 0.0);
  for (double& weight : mean.data) weight /= sum;
  const std::vector<double> expected = direct(Signal(image), mean, Boundary::zero_flux).data;

  const AnyImage reals = fft_convolve(image, kernel, {.normalize = true});
  CHECK(reals.type() == PixelType::float32);
  CHECK(relative_difference(values_of(reals), expected) < 2e-6);
  CHECK(values_of(fft_convolve(image, kernel, {}, {.type = PixelType::int16})) ==
        std::vector<double>(expected.size(), 32767));
  fft_convolve(image, kernel, {.normalize = true}, {.out = image});
  CHECK(largest_difference(values_of(image), expected) < 0.501);

  if (!test_context().device().has_doubles) return;
  const AnyImage doubles = positive({35, 9, 7}, 1, PixelType::float64);
  check_convolution(doubles, kernel, Boundary::mirror, {}, 1e-13);
  if (full_run()) check_convolution(doubles, kernel, Boundary::mirror, FftVariant::vkfft, 1e-13);
  if (full_run()) check_convolution(doubles, kernel, Boundary::mirror, FftVariant::strips, 1e-13);
}

TEST_CASE(
    "a transform of which no block fits is refused with both amounts, and one that fits stays within its scratch") {
  const Context context;
  const AnyImage image = positive({35, 9, 7}, 1, PixelType::float32, context);
  const AnyImage kernel = positive({5, 4, 3}, 2, PixelType::float32, context);
  context.buffers().set_budget(1 << 10);
  CHECK_REFUSED(OutOfMemory, "is 1.0 KiB; raise it or crop the image", fft_convolve(image, kernel));

  const detail::Plan plan = detail::fft_convolve_plan({}, {image.info(), kernel.info()});
  constexpr std::uint64_t rounding = 8 << 10;  // Of the pool's blocks.
  context.buffers().set_budget(plan.scratch({}) + 2 * image.info().bytes() + kernel.info().bytes() + rounding);
  check_convolution(image, kernel, Boundary::zero_flux, {});
}

TEST_CASE("deconvolution reports its progress, and can be cancelled") {
  std::vector<double> fractions;
  const auto until_half = [&](double fraction) { return fractions.emplace_back(fraction) < 0.5; };
  CHECK_THROWS_AS(richardson_lucy(positive({33, 17}, 1), positive({4, 3}, 2), {10}, {.progress = until_half}),
                  Cancelled);
  CHECK(fractions.back() == 0.5);
}

TEST_CASE("the Fourier filters refuse bad input") {
  const AnyImage image = positive({9, 8}, 1);
  const AnyImage colours = noise(test_context(), {Grid({9, 8}), PixelType::float32, 3}, 1);
  const AnyImage slope = image_of(test_context(), {Grid({2})}, {-1, 1});
  CHECK_REFUSED(InvalidArgument, "kernel is 3 x 3 x 2 but the image is 9 x 8",
                fft_convolve(image, positive({3, 3, 2}, 2)));
  CHECK_REFUSED(InvalidArgument, "component", fft_convolve(colours, image));
  CHECK_REFUSED(InvalidArgument, "kernel's number of components is 3", fft_convolve(image, colours));
  CHECK_REFUSED(InvalidArgument, "kernel's sum is 0", fft_convolve(image, slope, {.normalize = true}));
  CHECK_REFUSED(InvalidArgument, "constant is nan", fft_convolve(image, slope, {.constant = NAN}));
  CHECK_REFUSED(InvalidArgument, "belongs to another",
                fft_convolve(image, positive({3}, 2, PixelType::float32, Context())));
  CHECK_REFUSED(InvalidArgument, "iterations is -1", richardson_lucy(image, image, {-1}));
  CHECK_REFUSED(InvalidArgument, "greatest_prime_factor is 17",
                richardson_lucy(image, image, {.greatest_prime_factor = 17}));
}
