// The kernels that only ITK's classes use. They are launched directly, since those may not be built.

#include <algorithm>
#include <cmath>

#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

/// Noise in 16 bits, and room for a result of that type.
struct Shorts {
  explicit Shorts(const Trial& trial)
      : context(trial.context),
        u(whole_noise(trial.grid({75, 21, 9}, {35, 9, 3}), -3000, 3000)),
        in(trial.upload(u, PixelType::int16)),
        out(context, in.info()) {}

  Kernel kernel(const std::string& name) const {
    return detail::library_kernel(
        context, "itk/" + name + ".cl", name,
        {{"IN_T", in.type()}, {"VIA_T", PixelType::float64}, {"WHOLE_T", PixelType::int32}, {"OUT_T", out.type()}});
  }

  /// A work-item for each pixel is more than any of the kernels needs.
  template <class... Items>
  void launch(const std::string& name, const Items&... items) {
    step.launch(kernel(name), {.size = {u.grid.count()}}, reads(in), window, overwrites(out), window, items...);
  }

  Context context;
  Field u;
  AnyImage in;
  AnyImage out;
  detail::Window window{{}, u.size, u.size};
  detail::Step step{context.queue(), {}, {}};
};

// The weights below are binary fractions, so that the host's sums are exact in any order.

Comparison summed_taps(const Trial& trial) {
  Shorts images(trial);
  const Values taps{0.125, 0.25, 0.25, 0.25, 0.125};
  images.launch("sum_taps", reads(images.step.table(taps)), 2, 0);
  const Field sums = images.u.filtered(0, taps);
  return {images.out, sums.map([&](const Index& p) { return std::trunc(sums(p)); })};
}

Comparison slope_lengths(const Trial& trial) {
  Shorts images(trial);
  images.launch("slope_length", reads(images.step.table(Values{0.5, 0.5, 0.5})));
  const Field& u = images.u;
  const auto difference = [&](const Index& p, int axis) { return (u(moved(p, axis, 1)) - u(moved(p, axis, -1))) / 2; };
  return {images.out, u.map([&](const Index& p) {
            return std::trunc(std::sqrt(sum_of_axes([&](int axis) { return std::pow(difference(p, axis), 2); })));
          })};
}

// With no feedback the two recursions are taps: the pixel and the one before it, and the one after it.
Comparison recursed_lines(const Trial& trial) {
  Shorts images(trial);
  Values weights(20);
  weights[0] = 0.5;
  weights[1] = weights[8] = 0.25;
  const auto [width, height, depth] = images.u.size;
  const std::int64_t items = 3;
  images.step.launch(images.kernel("recurse_lines"), {.size = {items}}, reads(images.in), overwrites(images.out),
                     images.window, 1, reads(images.step.table(weights)),
                     overwrites(images.step.scratch(items * height * 8 * sizeof(double))), items, std::int64_t{0},
                     detail::divide_up(width, 8) * depth);
  const Field sums = images.u.filtered(1, {0.25, 0.5, 0.25});
  return {images.out, sums.map([&](const Index& p) { return std::trunc(sums(p)); })};
}

Comparison sampled_rows(const Trial& trial) {
  Shorts images(trial);
  const Field& u = images.u;
  Values rows;
  for_each_pixel(u.grid, [&](const Index& p) {
    const Point first = point_at(p);
    if (p[0] == 0) rows.insert(rows.end(), {0.25, first[1] + 0.25, first[2], 0, 0, 0});
  });
  images.launch("sample_rows", reads(images.step.table(rows)),
                reads(images.step.table(Values{0, 0, 0, 0, -9999, 9999})), 1);
  return {images.out, u.map([&](const Index& p) {
            return std::trunc(u.between({0.25, point_at(p)[1] + 0.25, point_at(p)[2]}));
          })};
}

// The contour is a few pixels, and the places are whole, so the squares are exact.
Comparison nearest_squares(const Trial& trial) {
  const Field noise = whole_noise(trial.grid({37, 21, 9}, {19, 5, 3}), 0, 60);
  const Field kinds = noise.map([&](const Index& p) {
    return noise(p) == 0 || p == Index{} ? 2 : noise(p) < 30 ? 1 : 0;
  });
  const AnyImage in = trial.upload(kinds, PixelType::uint8);
  const AnyImage out(trial.context, {kinds.grid, PixelType::float32});
  const Kernel kernel = detail::library_kernel(
      trial.context, "itk/nearest_along.cl", "nearest_along",
      {{"IN_T", in.type()}, {"VIA_T", PixelType::float64}, {"WHOLE_T", out.type()}, {"OUT_T", out.type()}});
  detail::Step step{trial.context.queue(), {}, {}};
  std::vector<float> places(2 * kinds.size[0]);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = static_cast<float>(i >> 1U);
  const std::int64_t pitch = kinds.size[0];
  const std::int64_t items = 3;
  for (int axis = 0; axis < 3; ++axis) {
    const int across = axis == 0 ? 1 : 0;
    const int lines = axis == 0 ? 1 : 8;
    step.launch(kernel, {.size = {items}}, reads(in), axis == 0 ? overwrites(out) : updates(out),
                detail::Window{{}, kinds.size, kinds.size}, axis, axis == 2 ? -1 : 0, reads(step.table(places)),
                overwrites(step.scratch(items * (2 + lines) * pitch * sizeof(float))), lines, pitch, items,
                std::int64_t{0}, detail::divide_up(kinds.size.at(across), lines) * kinds.size.at(3 - axis - across));
  }
  std::vector<Index> contour;
  for_each_pixel(kinds.grid, [&](const Index& p) {
    if (kinds(p) == 2) contour.push_back(p);
  });
  return {out, kinds.map([&](const Index& p) {
            double least = HUGE_VAL;
            for (const Index& q : contour)
              least = std::min(least, sum_of_axes([&](int axis) { return std::pow(p.at(axis) - q.at(axis), 2); }));
            return kinds(p) != 0 ? -least : least;
          })};
}

Comparison combined_bits(const Trial& trial) {
  Shorts images(trial);
  const PixelType type = images.in.type();
  const Kernel kernel =
      detail::library_kernel(trial.context, "itk/bits.cl", "combine_bits",
                             {{"A_T", type}, {"B_T", type}, {"OUT_T", type}, {"OPERATOR", "^"}, {"HAS_CONSTANT", 1}});
  const std::int64_t pixels = images.u.grid.count();
  launch_for_each(images.step, kernel, pixels, reads(images.in), reads(images.in), std::int64_t{0x155},
                  overwrites(images.out), pixels);
  return {images.out, images.u.map([&](const Index& p) { return static_cast<int>(images.u(p)) ^ 0x155; })};
}

Comparison pasted(const Trial& trial) {
  Shorts images(trial);
  const Field patch = whole_noise(Grid({7, 3, 2}), 0, 99, 2);
  const Kernel kernel = detail::library_kernel(trial.context, "itk/paste.cl", "paste", {{"PIXEL_T", images.in.type()}});
  launch_for_each(images.step, kernel, images.u.grid.count(), reads(images.in),
                  reads(trial.upload(patch, images.in.type())), detail::Window{{5, 4, 1}, patch.size, images.u.size},
                  overwrites(images.out), images.window);
  return {images.out, images.u.map([&](const Index& p) {
            const Index within = p + Index{-5, -4, -1};
            return patch.contains(within) ? patch(within) : images.u(p);
          })};
}

}  // namespace

Checks itk_checks() {
  return {{"itk/taps-in-doubles", 0, summed_taps, Needs::doubles},
          {"itk/slopes-in-doubles", 0, slope_lengths, Needs::doubles},
          {"itk/recursion-in-doubles", 0, recursed_lines, Needs::doubles},
          {"itk/sampling-in-doubles", 0, sampled_rows, Needs::doubles},
          {"itk/distances-in-order", 0, nearest_squares, Needs::doubles},
          {"itk/bits", 0, combined_bits},
          {"itk/paste", 0, pasted}};
}

}  // namespace clvox::selftest
