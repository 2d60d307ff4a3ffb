// A struct of arrays as one kernel argument, and the same work as one fused expression.

#include "sph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <limits>

namespace {

constexpr std::size_t results = 6;

std::array<double, results> expected(double x, double y, double z) {
  const double squared = x * x + y * y + z * z;
  const double q = std::sqrt(squared) / sph::h;
  const double factor = sph::alpha * 5 * std::pow(q - 2, 3) * q / (8 * sph::h * (q * sph::h + 1e-6));
  return {squared, std::sqrt(squared), q, x * factor, y * factor, z * factor};
}

/// Whether each result equals a host loop in double, within 1e-6 of its range.
bool is_right(const char* method, const sph::Pairs& pairs) {
  const auto x = pairs.dx.read(), y = pairs.dy.read(), z = pairs.dz.read();
  const std::array actual{pairs.squared.read(), pairs.distance.read(), pairs.q.read(),
                          pairs.gx.read(),      pairs.gy.read(),       pairs.gz.read()};
  constexpr double infinity = std::numeric_limits<double>::infinity();
  struct Tally {
    double low = infinity, high = -infinity, error = 0;
  };
  std::array<Tally, results> tallies;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto wanted = expected(x[i], y[i], z[i]);
    for (std::size_t k = 0; k < results; ++k) {
      auto& [low, high, error] = tallies[k];
      low = std::min(low, wanted[k]);
      high = std::max(high, wanted[k]);
      error = std::max(error, std::isnan(actual[k][i]) ? infinity : std::abs(actual[k][i] - wanted[k]));
    }
  }
  double worst = 0;
  for (const auto& [low, high, error] : tallies) worst = std::max(worst, error / (high - low));
  std::cout << method << ": the largest error is " << worst << " of the range\n";
  return worst <= 1e-6;
}

}  // namespace

int main() try {
  const clvox::Context context;
  const sph::Pairs pairs = sph::random_pairs(context, 10'000'000);

  sph::run_kernel(sph::build_kernel(context), pairs);
  const bool kernel_is_right = is_right("kernel", pairs);

  // So that the kernel's results cannot pass for the expression's.
  for (const auto& result : {pairs.squared, pairs.distance, pairs.q, pairs.gx, pairs.gy, pairs.gz}) {
    clvox::assign(result, 0);
  }
  sph::run_expression(pairs);
  return is_right("expression", pairs) && kernel_is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
