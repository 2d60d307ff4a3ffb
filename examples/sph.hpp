#pragma once

// The gradient of the Wendland kernel for pairs of SPH particles, as a kernel and as an expression.

#include <clvox/clvox.hpp>
#include <cstdint>
#include <numbers>
#include <tuple>

namespace sph {

constexpr double h = 0.5;
constexpr double alpha = 7 / (4 * std::numbers::pi * h * h);

/// A struct of arrays, with one element for each pair. fields() lets it pass to a kernel as one argument.
struct Pairs {
  using Array = clvox::Image<float>;
  Array dx, dy, dz;            ///< The vector d from one particle to the other.
  Array squared, distance, q;  ///< |d|², |d| and |d| / h.
  Array gx, gy, gz;            ///< The gradient.

  auto fields() const {
    using clvox::overwrites, clvox::reads;
    return std::tuple(reads(dx), reads(dy), reads(dz), overwrites(squared), overwrites(distance), overwrites(q),
                      overwrites(gx), overwrites(gy), overwrites(gz));
  }
};

/// Pairs at random within the kernel's reach of 2h. Only d is filled in.
inline Pairs random_pairs(const clvox::Context& context, std::int64_t count) {
  const auto array = [&] { return Pairs::Array(context, clvox::Grid({count})); };
  Pairs pairs{array(), array(), array(), array(), array(), array(), array(), array(), array()};
  const auto offset = [](std::uint64_t seed) {
    return (clvox::random_uniform(seed) * 2 - 1) * (2 * h / std::numbers::sqrt3);
  };
  clvox::assign_all({{pairs.dx, offset(1)}, {pairs.dy, offset(2)}, {pairs.dz, offset(3)}});
  return pairs;
}

constexpr const char* source = R"(
#include <clvox/grid_stride.cl>
kernel void wendland(global const float* restrict dx, global const float* restrict dy, global const float* restrict dz,
                     global float* restrict squared, global float* restrict distance, global float* restrict qs,
                     global float* restrict gx, global float* restrict gy, global float* restrict gz,
                     long count, float h, float alpha) {
  CLVOX_FOR_EACH(i, count) {
    const float x = dx[i], y = dy[i], z = dz[i];
    const float r2 = x * x + y * y + z * z;
    const float r = sqrt(r2);
    const float q = r / h;
    const float t = q - 2;
    const float factor = alpha * 5 * t * t * t * q / (8 * h * (q * h + 1e-6f));
    squared[i] = r2;
    distance[i] = r;
    qs[i] = q;
    gx[i] = x * factor;
    gy[i] = y * factor;
    gz[i] = z * factor;
  }
})";

inline clvox::Kernel build_kernel(const clvox::Context& context) {
  return clvox::KernelManager(context, source).kernel("wendland");
}

inline void run_kernel(const clvox::Kernel& kernel, const Pairs& pairs) {
  const std::int64_t count = pairs.dx.grid().count();
  kernel.launch(kernel.grid_stride(count), pairs, count, static_cast<float>(h), static_cast<float>(alpha));
}

inline void run_expression(const Pairs& pairs) {
  const clvox::Expr x = pairs.dx, y = pairs.dy, z = pairs.dz;
  const auto squared = x * x + y * y + z * z;
  const auto distance = sqrt(squared);
  const auto q = distance / h;
  const auto t = q - 2;
  const auto factor = alpha * 5 * t * t * t * q / (8 * h * (q * h + 1e-6));
  clvox::assign_all({{pairs.squared, squared},
                     {pairs.distance, distance},
                     {pairs.q, q},
                     {pairs.gx, x * factor},
                     {pairs.gy, y * factor},
                     {pairs.gz, z * factor}});
}

}  // namespace sph
