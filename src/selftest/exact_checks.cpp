// The engine that repeats ITK's arithmetic for registration: the v4 metrics, warping, and the filters of fields.

#include <algorithm>
#include <cmath>

#include "engines/exact/similarity.hpp"
#include "engines/exact/warping.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

namespace exact = detail::exact;

double cubic_basis(double x) {
  const auto cube = [](double y) { return std::pow(std::max(y, 0.0), 3); };
  return (cube(2 - std::abs(x)) - 4 * cube(1 - std::abs(x))) / 6;
}

/// Two images of noise on one grid, whose indices are its points. The moving one is a little larger, and is shifted.
struct ShiftedPair {
  explicit ShiftedPair(const Trial& trial)
      : queue(trial.context.queue()),
        fixed(whole_noise(trial.grid({75, 21, 9}, {11, 5, 4}), 2, 7)),
        moving(uniform_noise(Grid({fixed.size[0] + 4, fixed.size[1] + 4, fixed.size[2] + 4}), 0, 1, 2)),
        pixels(moving.values.begin(), moving.values.end()),
        samples{.grid = {.region = {.size = fixed.size}}, .values = fixed.values},
        image{.space = {.region = {.size = moving.size}}, .pixels = pixels.data()},
        motion{.maps = {{.offset = {1.3, 1.6, 1.8}}}} {}

  Field warped() const {
    return fixed.map([&](const Index& p) { return moving.between(motion.maps[0](point_at(p))); });
  }
  /// The value and the sum of the forces, for a gradient that is 1 everywhere.
  Values value_and_force(const exact::Measure& measure) {
    image.find_gradients = [&](const Buffer&) {
      const Buffer ones = queue.context().buffers().allocate(3 * pixels.size() * sizeof(float));
      std::ranges::fill(ones.overwrite<float>(), 1.0F);
      return ones;
    };
    const exact::Evaluation found = exact::Comparer(queue, measure, samples, image).evaluate(motion, true);
    return {found.value, found.force[2]};
  }

  Queue queue;
  Field fixed;
  Field moving;
  std::vector<float> pixels;
  exact::Samples samples;
  exact::MovingImage image;
  exact::Motion motion;
};

// One cell of a spline spans the image, and a mask leaves out the moving image's third slice.
Comparison squares_under_spline(const Trial& trial) {
  ShiftedPair pair(trial);
  const Field lattice = uniform_noise(Grid({4, 4, 4}), -0.2, 0.2, 3);
  const double side = 128;
  pair.samples.spline = {{.size = lattice.size},
                         {.offset = {-side, -side, -side}},
                         {{{1 / side, 0, 0}, {0, 1 / side, 0}, {0, 0, 1 / side}}}};
  pair.samples.cells.resize(pair.fixed.values.size());
  for (const double control : lattice.values) pair.motion.controls.push_back({control, -control, control});
  const Field inside = pair.moving.map([](const Index& p) { return p[2] == 2 ? 0 : 1; });
  pair.image.mask = {.space = pair.image.space, .inside = {inside.values.begin(), inside.values.end()}};
  const exact::Evaluation found = exact::Comparer(pair.queue, {}, pair.samples, pair.image).evaluate(pair.motion, true);

  // The value is scaled to about the size of the forces.
  Values actual{found.value / 1000};
  for (const detail::Vector& force : found.by_control) actual.push_back(force[1]);
  Values expected(actual.size());
  const auto count = static_cast<double>(pair.fixed.size[0] * pair.fixed.size[1] * (pair.fixed.size[2] - 1));
  for_each_pixel(pair.fixed.grid, [&](const Index& p) {
    if (p[2] == 0) return;
    const Point at = point_at(p);
    const Field weights = lattice.map([&](const Index& control) {
      const Point apart = detail::moved(point_at(control), at, -1 / side);
      return cubic_basis(apart[0] - 1) * cubic_basis(apart[1] - 1) * cubic_basis(apart[2] - 1);
    });
    double shift = 0;
    for (std::size_t i = 0; i < weights.values.size(); ++i) shift += weights.values[i] * lattice.values[i];
    const auto value = [&](double along_y) {
      return pair.moving.between(pair.motion.maps[0](detail::moved(at, {shift, along_y - shift, shift})));
    };
    const double difference = pair.fixed(p) - value(0);
    const double force = 2 * difference * (value(0.5) - value(-0.5)) / count;
    expected[0] += difference * difference / count / 1000;
    for (std::size_t i = 0; i < weights.values.size(); ++i) expected[1 + i] += weights.values[i] * force;
  });
  return {actual, expected};
}

Comparison binned_information(const Trial& trial) {
  constexpr int bins = 10;
  constexpr double bin_size = 1.0 / (bins - 4);
  ShiftedPair pair(trial);
  const Field warped = pair.warped();
  pair.samples.values = warped.map([&](const Index& p) { return warped(p) > 0.5 ? pair.fixed(p) : 2; }).values;
  const auto information = [&](double brighter) {
    Values joint(bins * bins);
    Values rows(bins);
    Values columns(bins);
    for (std::size_t i = 0; i < warped.values.size(); ++i) {
      const auto row = static_cast<int>(pair.samples.values[i]);
      for (int column = 0; column < bins; ++column) {
        const double weight = cubic_basis((warped.values[i] + brighter) / bin_size + 2 - column);
        for (double* sum : {&joint[row * bins + column], &rows[row], &columns[column]})
          *sum += weight / static_cast<double>(warped.values.size());
      }
    }
    double sum = 0;
    for (int i = 0; i < bins * bins; ++i)
      sum += joint[i] > 0 ? joint[i] * std::log(joint[i] / rows[i / bins] / columns[i % bins]) : 0;
    return sum;
  };
  return {
      pair.value_and_force(
          {.kind = exact::Kind::mutual_information, .bins = bins, .bin_size = bin_size, .bin_shift = -2, .most = 1}),
      {-information(0), (information(1e-6) - information(-1e-6)) / 2e-6}};
}

Comparison correlated_windows(const Trial& trial) {
  const Index radius{2, 1, 1};
  ShiftedPair pair(trial);
  const Field warped = pair.warped();
  pair.samples.weights.assign(warped.values.size(), 1);
  Values expected(2);
  for_each_pixel(warped.grid, [&](const Index& p) {
    std::vector<Index> window;
    for (const Index& offset : box_offsets(radius)) {
      if (warped.contains(p + offset)) window.push_back(p + offset);
    }
    const auto mean = [&](const Formula& term) {
      double sum = 0;
      for (const Index& q : window) sum += term(q);
      return sum / static_cast<double>(window.size());
    };
    const auto f = [&, middle = mean(std::cref(pair.fixed))](const Index& q) { return pair.fixed(q) - middle; };
    const auto m = [&, middle = mean(std::cref(warped))](const Index& q) { return warped(q) - middle; };
    const double ff = mean([&](const Index& q) { return f(q) * f(q); });
    const double mm = mean([&](const Index& q) { return m(q) * m(q); });
    const double fm = mean([&](const Index& q) { return f(q) * m(q); });
    const double share = fm / (ff * mm * static_cast<double>(warped.values.size()));
    expected[0] -= fm * share;
    expected[1] += 2 * share * (f(p) - fm / mm * m(p)) / static_cast<double>(window.size());
  });
  return {pair.value_and_force({.kind = exact::Kind::local_correlation, .radius = radius}), expected};
}

/// An image whose indices are its points.
exact::Placed placed(const Trial& trial, const std::vector<Field>& components) {
  const Field& first = components.at(0);
  return {trial.upload({first.grid, PixelType::float32, static_cast<int>(components.size())}, side_by_side(components)),
          {.region = {.size = first.size}}};
}

/// Displacements of less than half a pixel, so that none leaves the image.
struct SmallField {
  explicit SmallField(const Trial& trial)
      : grid(trial.grid({75, 21, 9}, {11, 5, 4})),
        parts{uniform_noise(grid, -0.4, 0.4, 1), uniform_noise(grid, -0.4, 0.4, 2), uniform_noise(grid, -0.4, 0.4, 3)},
        field(placed(trial, parts)) {}

  Point moved(const Index& p, double factor = 1) const {
    return detail::moved(point_at(p), {parts[0](p), parts[1](p), parts[2](p)}, factor);
  }

  Grid grid;
  std::vector<Field> parts;
  exact::Placed field;
};

// A triangle's weights give linear interpolation once more, and a label's vote goes to the nearest pixel if the
// Gaussian is cut off within it.
Comparison warped_pixels(const Trial& trial) {
  const SmallField small(trial);
  const Field image = whole_noise(small.grid, 1, 3, 4);
  const auto triangle = [](double distance) { return std::max(0.0, 1 - std::abs(distance)); };
  Comparison all(Values{}, Values{});
  for (const auto interpolator :
       {exact::Interpolator::linear, exact::Interpolator::sinc, exact::Interpolator::labels}) {
    const bool votes = interpolator == exact::Interpolator::labels;
    exact::Warping warping{.grid = small.field.space,
                           .field = small.field,
                           .interpolator = interpolator,
                           .radius = 2,
                           .cutoff = {0.01, 0.01, 0.01}};
    if (!votes) warping.weight = triangle;
    const AnyImage out(trial.context, {small.grid});
    exact::warp_image(placed(trial, {image}), warping, {.out = out});
    std::ranges::copy(download(out), std::back_inserter(all.actual));
    for_each_pixel(small.grid,
                   [&](const Index& p) { all.expected.push_back(votes ? image(p) : image.between(small.moved(p))); });
  }
  return all;
}

// One iteration from the negated field, with the errors' greatest length, and then the field's determinants.
Comparison refined_inverse(const Trial& trial) {
  const SmallField small(trial);
  const auto each_part = [&](const std::function<double(const Field& part, const Index& p)>& formula) {
    std::vector<Field> made;
    made.reserve(3);
    for (const Field& part : small.parts) made.push_back(part.map([&](const Index& p) { return formula(part, p); }));
    return made;
  };
  const auto error = [&](const Field& part, const Index& p) { return part.between(small.moved(p, -1)) - part(p); };
  const Field lengths(small.grid, [&](const Index& p) {
    return std::sqrt(sum_of_axes([&](int axis) { return std::pow(error(small.parts.at(axis), p), 2); }));
  });
  const double greatest = std::ranges::max(lengths.values);
  const AnyImage inverse = placed(trial, each_part([](const Field& part, const Index& p) { return -part(p); })).image;
  const exact::InverseErrors errors = exact::invert_field(small.field, {.iterations = 1}, {.out = inverse});
  Comparison all(inverse, side_by_side(each_part([&](const Field& part, const Index& p) {
                   return -part(p) - 0.75 * error(part, p) * std::min(1.0, 0.75 * greatest / lengths(p));
                 })));
  all.actual.push_back(errors.greatest);
  all.expected.push_back(greatest);

  const AnyImage determinants(trial.context, {small.grid});
  exact::field_determinants(small.field.image, {1, 1, 1}, {.out = determinants});
  std::ranges::copy(download(determinants), std::back_inserter(all.actual));
  for_each_pixel(small.grid, [&](const Index& p) {
    auto matrix = detail::AffineMap().matrix;
    for (int i = 0; i < 9; ++i) {
      const Field& part = small.parts.at(i % 3);
      matrix.at(i / 3).at(i % 3) += (part(moved(p, i / 3, 1)) - part(moved(p, i / 3, -1))) / 2;
    }
    all.expected.push_back(detail::determinant(matrix));
  });
  return all;
}

}  // namespace

Checks exact_checks() {
  return {{"exact/squares-under-spline", 1e-5, squares_under_spline, Needs::doubles},
          {"exact/information", 1e-5, binned_information, Needs::doubles},
          {"exact/windows", 1e-5, correlated_windows, Needs::doubles},
          {"exact/warping", 1e-5, warped_pixels, Needs::doubles},
          {"exact/displacements", 1e-5, refined_inverse, Needs::doubles}};
}

}  // namespace clvox::selftest
