// The Gaussians and the convolutions.

#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>
#include <numbers>

#include "clvox/filters/convolution.hpp"
#include "clvox/filters/features.hpp"
#include "clvox/filters/fourier.hpp"
#include "clvox/filters/gaussian.hpp"
#include "engines/common/reals.hpp"
#include "engines/fft/cyclic_convolution.hpp"
#include "engines/fft/fft.hpp"
#include "engines/recursive/recursive.hpp"
#include "engines/separable/separable.hpp"
#include "plan/launches.hpp"
#include "plan/tuning.hpp"
#include "reference/linear.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

using Sizes = std::vector<std::int64_t>;
using Run = decltype(Check::run);

Run gaussian_of(double sigma, const Sizes& usual, const Sizes& small, PixelType type = PixelType::float32,
                int components = 1) {
  return [=](const Trial& trial) {
    std::vector<Field> given;
    std::vector<Field> expected;
    for (int i = 0; i < components; ++i) {
      given.push_back(whole_noise(trial.grid(usual, small), -3000, 3000, i));
      expected.push_back(smoothed(given.back(), sigma));
    }
    const AnyImage image = trial.upload({given[0].grid, type, components}, side_by_side(given));
    Comparison found(gaussian(image, {.sigma = sigma, .use_spacing = false}), side_by_side(expected));
    if (is_floating(type)) return found;
    for (double& value : found.expected) value = std::abs(value - std::round(value)) < 0.498 ? std::round(value) : NAN;
    return found;
  };
}

// Passes take the place of any other kernel that a driver miscompiles. A CPU never chooses them otherwise.
Comparison gaussian_in_passes(const Trial& trial) {
  const Field u = uniform_noise(trial.grid({75, 45, 21}, {13, 5, 3}), -1, 1);
  const AnyImage image = trial.upload(u);
  const detail::Separable filter{{}, image.info(), PixelType::float32};
  detail::Tuning& tuning = detail::Tuning::of(trial.context);
  const std::unique_ptr<detail::Tuning, void (*)(detail::Tuning*)> until_return(
      &tuning, [](detail::Tuning* forced) { forced->force({}); });
  tuning.force(detail::SeparableVariant(detail::passes_variant(filter, trial.context.device())));
  return {gaussian(image, {.sigma = 2.0, .use_spacing = false}), smoothed(u, 2)};
}

Field deriche(Field u, double sigma, const Index& orders = {}) {
  for (int axis = 0; axis < u.grid.axes(); ++axis) {
    const auto order = static_cast<int>(orders[axis]);
    const double pixels = sigma / u.grid.spacing(axis);
    Values taps = deriche_taps(pixels, order, static_cast<int>(16 * pixels) + 1);
    for (double& tap : taps) tap /= std::pow(u.grid.spacing(axis), order);
    u = u.filtered(axis, taps);
  }
  return u;
}

Run recursive_of(const Sizes& usual, const Sizes& small) {
  return [=](const Trial& trial) {
    const Field u = uniform_noise(trial.grid(usual, small), -1, 1);
    return Comparison(smoothing_recursive_gaussian(trial.upload(u), {.sigma = 2.0}), deriche(u, 2));
  };
}

/// The eigenvalues, in ascending order, of symmetric matrices that are given by their upper triangles.
Values eigenvalues_of(const Values& matrices) {
  Values roots;
  for (const double* m = matrices.data(); m != matrices.data() + matrices.size(); m += 6) {
    const double mean = (m[0] + m[3] + m[5]) / 3;
    const double a = m[0] - mean;
    const double b = m[3] - mean;
    const double c = m[5] - mean;
    const double size = std::sqrt((a * a + b * b + c * c + 2 * (m[1] * m[1] + m[2] * m[2] + m[4] * m[4])) / 6);
    const double determinant = a * b * c + 2 * m[1] * m[2] * m[4] - a * m[4] * m[4] - b * m[2] * m[2] - c * m[1] * m[1];
    const double angle = std::acos(std::clamp(determinant / (2 * std::pow(size, 3)), -1.0, 1.0));
    for (const int turn : {1, 2, 0})
      roots.push_back(mean + 2 * size * std::cos((angle + 2 * turn * std::numbers::pi) / 3));
  }
  return roots;
}

Comparison hessian_roots(const Trial& trial) {
  const Field u = uniform_noise(trial.grid({75, 45, 7}, {19, 5, 3}), -1, 1);
  std::vector<Field> entries;
  for (const Index& orders : {Index{2, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 2, 0}, {0, 1, 1}, {0, 0, 2}}) {
    entries.push_back(deriche(u, 1.5, orders));
  }
  return {hessian_eigenvalues(trial.upload(u), {.sigma = 1.5}), eigenvalues_of(side_by_side(entries))};
}

// Launches the kernel for tensors' eigenvalues directly, since only ITK's classes use it, and they may not be built.
Comparison tensor_roots(const Trial& trial) {
  const std::int64_t count = trial.small ? 301 : 70'001;
  const Field matrices = uniform_noise(Grid({6, count}), -1, 1);
  constexpr PixelType real = PixelType::float32;
  Defines defines = detail::pixel_defines(real, real, real);
  defines.insert(defines.end(), {{"LANES", 1}, {"AXES", 3}, {"FORMULA", +detail::Combination::eigenvalues}});
  const Kernel kernel = detail::library_kernel(trial.context, "itk/tensors.cl", "of_tensors", defines);
  const AnyImage roots(trial.context, {Grid({3, count})});
  detail::Step step(trial.context.queue(), {}, {});
  launch_for_each(step, kernel, count, reads(trial.upload(matrices)), overwrites(roots),
                  reads(trial.upload({Grid({1})}, {0})), count);
  return {roots, eigenvalues_of(matrices.values)};
}

// Operations leave only their longest lines to VkFFT, so it is called directly.
Comparison transformed_lines(const Trial& trial) {
  constexpr std::int64_t length = 96;
  const Field lines = uniform_noise(Grid({2 * length, 3}), -1, 1);
  const AnyImage image = trial.upload(lines);
  detail::Step step(trial.context.queue(), {}, {});
  detail::fft_lines(step, image.buffer(), length, lines.size[1], detail::FftDirection::forward);
  return {image, lines.map([&](const Index& p) {
            const std::int64_t bin = p[0] / 2;
            std::complex<double> sum;
            for (std::int64_t i = 0; i < length; ++i) {
              sum += std::complex(lines({2 * i, p[1], 0}), lines({2 * i + 1, p[1], 0})) *
                     std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(bin * i) / length);
            }
            return p[0] % 2 == 0 ? sum.real() : sum.imag();
          })};
}

// The step between VkFFT's transforms, which is called directly for the same reason.
Comparison multiplied_spectra(const Trial& trial) {
  const detail::CyclicConvolution cyclic{{10, 4, 1}, {1, 1, 1}, PixelType::float32, detail::FftVariant::vkfft};
  const Grid grid({cyclic.layout().count()});
  const Field a = uniform_noise(grid, -1, 1);
  const Field b = uniform_noise(grid, -1, 1, 2);
  const AnyImage image = trial.upload(a);
  detail::Step step(trial.context.queue(), {}, {});
  cyclic.pointwise(step, "multiply_spectra", arguments(updates(image.buffer()), reads(trial.upload(b).buffer()), 1));
  return {image, a.map([&](const Index& p) {
            const auto bin = [i = p[0] / 2 * 2](const Field& u) { return std::complex(u.values[i], u.values[i + 1]); };
            return p[0] % 2 == 0 ? (bin(a) * bin(b)).real() : (bin(a) * bin(b)).imag();
          })};
}

/// A blur with no symmetry.
Field blur_weights() { return uniform_noise(Grid({5, 3, 3}), 0, 0.05, 2); }

// Both filters pad the usual size to the same length, and so share the transforms' kernels.
Field blur_input(const Trial& trial) { return uniform_noise(trial.grid({75, 45, 21}, {11, 3, 2}), 1, 9); }

template <bool ByFft>
Comparison blurred(const Trial& trial) {
  const Field blur = blur_weights();
  const Field u = blur_input(trial);
  const AnyImage image = trial.upload(u);
  const AnyImage weights = trial.upload(blur);
  return {ByFft ? fft_convolve(image, weights) : convolve(image, weights),
          u.map([&](const Index& p) { return convolution_at(std::cref(u), blur, p); })};
}

Comparison deblurred(const Trial& trial) {
  const Field blur = blur_weights();
  const Field u = blur_input(trial);
  const Formula observed = [&](const Index& p) { return u.contains(p) ? u(p) : 5; };
  const Field ratio(Grid({u.size[0] + 4, u.size[1] + 2, u.size[2] + 2}), [&](const Index& padded) {
    const Index p = padded + Index{-2, -1, -1};
    return observed(p) / convolution_at(observed, blur, p);
  });
  Field flipped = blur;
  std::ranges::reverse(flipped.values);
  return {richardson_lucy(trial.upload(u), trial.upload(blur), {1, Boundary::constant, 5}), u.map([&](const Index& p) {
            return u(p) * convolution_at(std::cref(ratio), flipped, p + Index{2, 1, 1});
          })};
}

}  // namespace

Checks linear_checks() {
  using enum PixelType;
  // Rows of whole vectors are loaded in another way.
  return {{"gaussian/radius-5", 1e-5, gaussian_of(2, {76, 45, 21}, {36, 9, 7})},
          {"gaussian/radius-3-integers", 0, gaussian_of(1, {75, 45, 21}, {35, 9, 4}, int16)},
          {"gaussian/radius-11", 1e-5, gaussian_of(4, {139, 45, 21}, {13, 12, 12})},
          {"gaussian/components", 1e-5, gaussian_of(4, {139, 45, 21}, {13, 5, 1}, float32, 2)},
          {"gaussian/passes", 1e-5, gaussian_in_passes},
          {"gaussian/doubles", 1e-13, gaussian_of(1, {75, 45, 1}, {13, 5, 1}, float64), Needs::doubles},
          {"recursive/gaussian", 2e-5, recursive_of({75, 45, 7}, {19, 5, 3})},
          {"recursive/long-rows", 2e-5, recursive_of({4999, 9}, {1031, 1})},
          {"recursive/long-columns", 2e-5, recursive_of({9, 4999}, {1, 531})},
          {"recursive/hessian-eigenvalues", 1e-4, hessian_roots},
          {"recursive/tensor-eigenvalues", 1e-5, tensor_roots},
          {"convolution/direct", 1e-5, blurred<false>},
          {"fft/convolution", 1e-5, blurred<true>},
          {"fft/vkfft-lines", 1e-5, transformed_lines},
          {"fft/products", 1e-6, multiplied_spectra},
          {"fft/richardson-lucy", 1e-5, deblurred}};
}

}  // namespace clvox::selftest
