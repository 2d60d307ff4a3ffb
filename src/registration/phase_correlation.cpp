// The peak of the whitened correlation gives the shift to a pixel. Newton's method then finds the peak between the
// pixels from the spectra of the parts that overlap, so that the windows move with the image and pull nowhere.

#include <algorithm>
#include <cmath>

#include "clvox/registration/register.hpp"
#include "engines/fft/fft.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "registration/fields/fields.hpp"
#include "registration/matching/pyramid.hpp"

namespace clvox {

using namespace detail;
using namespace detail::matching;

namespace {

void require_like_pixels(const AnyImage& fixed, const AnyImage& moving) {
  require_scalar("phase_correlation", fixed.info());
  require_scalar("phase_correlation", moving.info());
  const AffineMap between = index_to_point(moving.grid()).inverse() * index_to_point(fixed.grid());
  for (int axis = 0; axis < 3; ++axis) {
    const bool same_shape =
        fixed.grid().axes() == moving.grid().axes() && (fixed.grid().size(axis) > 1) == (moving.grid().size(axis) > 1);
    if (same_shape && length_of(difference(between.matrix.at(axis), AffineMap().matrix.at(axis))) < 1e-4) continue;
    throw InvalidArgument(
        "phase_correlation: the images differ in axes, spacing or direction; resample one, or register them");
  }
  const std::int64_t most = std::max(fixed.grid().count(), moving.grid().count());
  require(most < (1 << 30), "phase_correlation: the number of pixels", most, "below 2^30");
}

class PhaseCorrelator {
 public:
  PhaseCorrelator(const AnyImage& fixed, const AnyImage& moving, const Call& call)
      : launcher_(fixed.context(), call),
        fixed_(launcher_, "phase_correlation: the fixed", computable(fixed, plain_call(call)), {},
               working_space(fixed.grid()), plain_call(call)),
        moving_(launcher_, "phase_correlation: the moving", computable(moving, plain_call(call)), {},
                working_space(moving.grid()), plain_call(call)),
        layout_(fft_layout({padded(0), padded(1), padded(2)})),
        room_(as_ints({layout_.pitch, layout_.rows, 1})) {
    if (!can_fft_reals(layout_.size, PixelType::float32, fixed.context().device()))
      throw InvalidArgument("phase_correlation: the rows are too long for this device's Fourier transform; crop them");
    for (RegistrationPyramid* image : {&fixed_, &moving_}) image->normalize(image->survey().low, image->survey().high);
  }

  /// Along the axes that have more than one pixel.
  Vector whole_shift() {
    const Buffer product = spectrum(fixed_, {}, size_of_image(fixed_));
    const Index& size = layout_.size;
    launcher_.on_grid("phases/whiten", {size[0] / 2 + 1, size[1], size[2]}, updates(product),
                      reads(spectrum(moving_, {}, size_of_image(moving_))), room_, as_ints(size));
    fft_reals(launcher_.step(), product, size, PixelType::float32, FftDirection::inverse);
    const Buffer peaks = launcher_.floats(2 * size[1] * size[2]);
    launcher_.on_grid("phases/row_peaks", {size[1], size[2], 1}, overwrites(peaks), reads(product), room_,
                      static_cast<int>(size[0]));
    const auto rows = peaks.read<cl_float2>();
    const auto* best = std::ranges::max_element(rows, {}, [](const cl_float2& peak) { return peak.s[0]; });
    const Index place{std::llround(best->s[1]), (best - rows.begin()) % size[1], (best - rows.begin()) / size[1]};
    Vector shift{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // The correlation wraps around. Of the two shifts that a place stands for, this leaves more overlap.
      const bool wraps = 2 * place[axis] > size[axis] + moving_.space().size[axis] - fixed_.space().size[axis];
      shift[axis] = static_cast<double>(place[axis] - (wraps ? size[axis] : 0));
    }
    return shift;
  }

  /// Improves the shift, and returns the peak's height.
  double refine(Vector& shift) {
    Vector low{};
    Vector high{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::max(0.0, -shift[axis]);
      high[axis] = std::min(size_of_image(fixed_)[axis], size_of_image(moving_)[axis] - shift[axis]);
    }
    const Buffer own = spectrum(fixed_, low, high);
    const Buffer other = spectrum(moving_, moved(low, shift), moved(high, shift));
    double peak = 0;
    for (int round = 0; round < 2; ++round) {
      const std::array<double, 16> sums = phase_sums(own, other, shift);
      peak = sums[4] > 0 ? sums[3] / sums[4] : 0;
      AffineMap curvature{
          {{{sums[8], sums[11], sums[13]}, {sums[11], sums[9], sums[12]}, {sums[13], sums[12], sums[10]}}}};
      // This keeps it from being singular along an axis that has one pixel, or no structure.
      for (std::size_t i = 0; i < 3; ++i) curvature.matrix[i][i] += 1e-4 * (sums[8] + sums[9] + sums[10]);
      const Vector step = curvature.inverse()({sums[0], sums[1], sums[2]});
      if (!(dot(step, {sums[0], sums[1], sums[2]}) > 0)) break;
      shift = moved(shift, step, std::min(1.0, 1 / length_of(step)));
    }
    return peak;
  }

  Step& step() { return launcher_.step(); }

 private:
  std::int64_t padded(std::size_t axis) const {
    const std::int64_t longer = std::max(fixed_.space().size.at(axis), moving_.space().size.at(axis));
    return longer == 1 ? 1 : fast_fft_length(longer);
  }

  static Vector size_of_image(const RegistrationPyramid& image) {
    const Index& size = image.space().size;
    return {static_cast<double>(size[0]), static_cast<double>(size[1]), static_cast<double>(size[2])};
  }

  /// Of the part between two corners, which count from the first pixel's outer one.
  Buffer spectrum(RegistrationPyramid& image, const Vector& low, const Vector& high) {
    const Survey& survey = image.survey();
    Buffer values = launcher_.floats(layout_.count());
    launcher_.on_grid("phases/taper", {layout_.pitch, layout_.rows, layout_.size[2]}, overwrites(values), room_,
                      reads(image.at(0).values), as_ints(image.space().size),
                      static_cast<float>((survey.mean - survey.low) / (survey.high - survey.low)),
                      as_floats(moved(low, {1, 1, 1}, -0.5), -1), as_floats(moved(high, {1, 1, 1}, -0.5), 1));
    fft_reals(launcher_.step(), values, layout_.size, PixelType::float32, FftDirection::forward);
    return values;
  }

  std::array<double, 16> phase_sums(const Buffer& own, const Buffer& other, const Vector& shift) {
    const int parts = 8 * launcher_.parts_for(8 * layout_.size[1] * layout_.size[2]);
    const Buffer partial = launcher_.floats(16 * parts);
    launcher_.in_groups("phases/sum_phases", parts, 1, reads(own), reads(other), room_, as_ints(layout_.size),
                        as_floats(shift), overwrites(partial));
    std::array<double, 16> sums{};
    const auto view = partial.read<float>();
    for (std::size_t i = 0; i < view.size(); ++i) sums[i % 16] += view[i];
    return sums;
  }

  RegistrationLauncher launcher_;
  RegistrationPyramid fixed_;
  RegistrationPyramid moving_;
  FftLayout layout_;
  cl_int4 room_;
};

}  // namespace

PhaseCorrelation phase_correlation(const AnyImage& fixed, const AnyImage& moving, const Call& call) {
  require_like_pixels(fixed, moving);
  PhaseCorrelator correlator(fixed, moving, call);
  Vector found = correlator.whole_shift();
  PhaseCorrelation result;
  constexpr int most_rounds = 6;
  for (int round = 1; round <= most_rounds; ++round) {
    const Vector before = found;
    result.peak = correlator.refine(found);
    correlator.step().reached(static_cast<double>(round) / most_rounds);
    if (length_of(difference(found, before)) < 0.02) break;
  }
  correlator.step().finish();

  const Grid& grid = fixed.grid();
  Vector pixels{};
  std::size_t next = 0;
  for (int axis = 0; axis < 3; ++axis) pixels.at(axis) = grid.size(axis) > 1 ? found.at(next++) : 0;
  const Vector shift = difference(index_to_point(moving.grid())(pixels), index_to_point(grid).offset);
  result.shift.assign(shift.begin(), shift.begin() + grid.axes());
  result.pixels.assign(pixels.begin(), pixels.begin() + grid.axes());
  return result;
}

}  // namespace clvox
