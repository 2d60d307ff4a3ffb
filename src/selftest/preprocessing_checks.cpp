// From counts to line integrals. Each check makes its frames from a known answer.

#include "clvox/tomo/preprocess.hpp"
#include "selftest/check.hpp"
#include "selftest/orbit.hpp"

namespace clvox::selftest {
namespace {

// The first two columns see air, the beam drifts, and one pixel among equals is dead.
Comparison corrected_counts(const Trial& trial) {
  const Orbit orbit(trial.grid({75, 45, 5}, {19, 7, 2}).sizes());
  const Field dark = whole_noise(orbit.detector, 90, 110);
  const Field flat = whole_noise(orbit.detector, 3000, 4000, 2);
  const Field object = uniform_noise(orbit.stack, 0.1, 0.9, 3);
  const auto passed = [&](const Index& p) { return p[0] < 2 ? 1 : p[0] < 6 ? 0.5 : object(p); };
  const Field counts = object.map([&](const Index& p) {
    return p[0] == 3 && p[1] == 2 ? 0 : dark(p) + (flat(p) - dark(p)) * passed(p) * (1 + point_at(p)[2] / 20);
  });
  const Field lines(Grid({counts.size[0] / 2, counts.size[1], counts.size[2]}), [&](const Index& p) {
    return -std::log((passed(moved(p, 0, p[0])) + passed(moved(p, 0, p[0] + 1))) / 2);
  });
  const PreprocessOptions options{
      .flats = trial.upload(flat), .darks = trial.upload(dark), .air = DetectorBox{{0, 1}, {2, 5}}, .bin = {2, 1}};
  return {preprocess(trial.upload(counts), orbit.geometry(), options).image, lines};
}

Comparison unstriped(const Trial& trial) {
  const Orbit orbit(trial.grid({75, 45, 5}, {19, 7, 2}).sizes());
  const Field level = uniform_noise(orbit.stack, 0.2, 2);
  const auto object = [&](const Index& p) { return level({0, p[1], p[2]}); };
  const Field frames = level.map([&](const Index& p) { return object(p) + (p[0] == 3 + p[1] ? 0.1 : 0); });
  return {preprocess(trial.upload(frames), orbit.geometry(), {.stripe_width = 1, .hardening = {0.1, 1, 0.3}}).image,
          level.map([&](const Index& p) { return 0.1 + object(p) + 0.3 * object(p) * object(p); })};
}

// Every ray has the same line integral p, and the kernel is far narrower than a pixel. So a ray keeps its own scatter,
// which is A p times its counts.
Comparison unscattered(const Trial& trial) {
  const Orbit orbit(trial.grid({76, 45, 3}, {19, 7, 2}).sizes());
  const Field lines(orbit.stack, [](const Index& p) { return 1.5 + point_at(p)[2] / 2; });
  const Field counts = lines.map([&](const Index& p) { return 1000 * std::exp(-lines(p)) * (1 + 0.1 * lines(p)); });
  const PreprocessOptions options{.flat_level = 1000, .as_is = true, .scatter = {0.1}, .scatter_widths = {1e-3}};
  return {preprocess(trial.upload(counts), orbit.geometry(), options).image, lines};
}

// The views change evenly, so interpolation restores the blank one. One pixel has been hit by a stray particle.
Comparison without_faults(const Trial& trial) {
  const Orbit orbit(trial.grid({40, 9, 60}, {9, 3, 50}).sizes());
  const Field lines(orbit.stack, [](const Index& p) { return 0.5 + point_at(p)[2] / 100; });
  const Field counts = lines.map([&](const Index& p) {
    return p[2] == 20 ? 0 : p == Index{4, 1, 7} ? 3000 : 1000 * std::exp(-lines(p));
  });
  const Call quiet{.notify = [](const Notice&) {}};
  return {preprocess(trial.upload(counts), orbit.geometry(), {.flat_level = 1000}, quiet).image, lines};
}

// The transport equation turns a transmission T into T - k∇²T, with k = λ z M (δ/β) / 4π. Here T has a Gaussian dip.
Comparison retrieved_phase(const Trial& trial) {
  constexpr double variance = 7;
  constexpr double ratio = 5e5;
  constexpr double wavelength = 1e-7;
  constexpr double k = wavelength * (Orbit::focal_length - Orbit::radius) * Orbit::focal_length / Orbit::radius *
                       ratio / (4 * std::numbers::pi);
  const Orbit orbit(trial.grid({75, 45, 3}, {21, 21, 1}).sizes());
  const auto spread = [&](const Index& p) {
    const Point at = orbit.stack.point(point_at(p));
    return (at[0] * at[0] + at[1] * at[1]) / variance;
  };
  const auto dip = [&](const Index& p) { return std::exp(-spread(p) / 2) / (2 + point_at(p)[2]); };
  const Field fringed(orbit.stack,
                      [&](const Index& p) { return 1 - dip(p) + k * dip(p) * (spread(p) - 2) / variance; });
  const PreprocessOptions options{.flat_level = 1, .paganin = PaganinOptions{ratio, 1.23984198e-6 / wavelength}};
  return {preprocess(trial.upload(fringed), orbit.geometry(), options).image,
          fringed.map([&](const Index& p) { return -std::log(1 - dip(p)); })};
}

}  // namespace

Checks preprocessing_checks() {
  return {{"preprocess/flats-and-bins", 1e-5, corrected_counts},
          {"preprocess/stripes-and-hardening", 1e-5, unstriped},
          {"preprocess/scatter", 1e-3, unscattered},
          {"preprocess/blank-view-and-zinger", 1e-5, without_faults},
          {"preprocess/paganin", 2e-5, retrieved_phase}};
}

}  // namespace clvox::selftest
