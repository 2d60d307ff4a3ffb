// ITK's settings as clvox's options.

#include <itkMath.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "clvox/itk/detail/translations.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {

void set_gaussian(Job& job, const Gaussian& gaussian) {
  Numbers sigma(gaussian.variance.size());
  for (unsigned axis = 0; axis < sigma.size() && axis < gaussian.axes; ++axis) {
    require(gaussian.max_error[axis] == gaussian.max_error[0], "its maximum error differs between the axes");
    sigma[axis] = std::sqrt(gaussian.variance[axis]);
  }
  job.set("sigma", sigma).set("max_error", gaussian.max_error[0]).set("use_spacing", gaussian.use_spacing);
  job.set("max_radius", gaussian.max_width);  // That is what ITK's width limits.
}

// ITK multiplies by the reciprocal of the count. Unless that is nearly exact, a half may come out just below.
void describe_bin_shrink(Job& job, const Numbers& factors) {
  job.run("bin-shrink").sums().set("factor", factors).set("halves_up", true);
  const double count = std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies());
  const bool has_halves = job.state().makes_integers() && std::fmod(count, 2) == 0;
  if (has_halves && std::abs(std::fma(count, 1 / count, -1)) > 0x1p-54) job.state().differs();
}

void set_recursive_sigma(Job& job, const Numbers& sigma, std::optional<unsigned> axis) {
  const clvox::Grid& grid = job.state().inputs.at(0).info.grid;
  for (int each = 0; each < grid.axes(); ++each) {
    if (axis && static_cast<int>(*axis) != each) continue;
    require(sigma[each % sigma.size()] >= 0.05 * grid.spacing(each), "its sigma is below 0.05 pixels");
  }
  job.set("sigma", sigma);
}

void set_element(Job& job, const Numbers& radius, const Numbers& inside) {
  bool box = true;
  bool ball = true;
  bool cross = true;
  for (std::size_t pixel = 0; pixel < inside.size(); ++pixel) {
    double squares = 0;
    int off_axes = 0;
    std::size_t rest = pixel;
    for (const double reach : radius) {
      const auto width = static_cast<std::size_t>(2 * reach + 1);
      const double offset = static_cast<double>(rest % width) - reach;
      rest /= width;
      squares += std::pow(offset / (reach + 0.5), 2);
      off_axes += offset != 0 ? 1 : 0;
    }
    const bool set = inside[pixel] > 0;
    box = box && set;
    ball = ball && set == (squares <= 1);
    cross = cross && set == (off_axes <= 1);
  }
  require(!inside.empty() && (box || ball || cross), "its structuring element is no box, ball or cross");
  job.set("radius", radius).choose("element", box ? "box" : ball ? "ball" : "cross");
}

// From 5.3 on the padding begins as the kernel's size rounded down to even, and a second padding rounds it up.
void require_same_padding(const Job& job, double greatest_prime_factor) {
  if constexpr (itk_before(5, 3)) return;
  const Job::State& state = job.state();
  const auto& boundary = std::get<clvox::detail::Choice>(state.option("boundary").value);
  require(boundary.names[boundary.get()] != "periodic", "this version of ITK pads periodically in two steps");
  for (int axis = 0; axis < state.inputs[0].info.grid.axes(); ++axis) {
    const std::int64_t kernel = state.inputs.at(1).info.grid.size(axis);
    const auto shorter = static_cast<unsigned long>(state.inputs[0].info.grid.size(axis) + kernel - 1);
    require(kernel % 2 == 0 || static_cast<double>(itk::Math::GreatestPrimeFactor(shorter)) > greatest_prime_factor,
            "this version of ITK pads an image of this size to another length");
  }
}

}  // namespace clvox_itk::detail
