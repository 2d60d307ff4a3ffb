#pragma once

#include <array>
#include <cstdint>

#include "clvox/expr/expr.hpp"

namespace clvox {

/// Random float32 values, on the grid of the images that they are combined with or assigned to.
///
/// A value depends only on the seed and on its index among all the image's values, so the same seed gives the same
/// noise again. Different seeds are independent, and so are different distributions with one seed.
/// This one is uniform from 0 up to but without 1, in steps of 2^-24.
CLVOX_API Expr random_uniform(std::uint64_t seed);
/// Normal, with mean 0 and variance 1.
CLVOX_API Expr random_normal(std::uint64_t seed);
/// Poisson counts, as float32. A mean that is negative or NaN gives NaN, and an infinite one infinity.
CLVOX_API Expr random_poisson(const Expr& mean, std::uint64_t seed);

/// One of those values, on the host. Kernels have them as clvox_uniform() and so on, in <clvox/random.cl>.
/// Uniform values equal a device's exactly. Normal ones may differ in the last bits, and so a rare count may differ.
CLVOX_API float uniform_at(std::uint64_t seed, std::uint64_t index);
CLVOX_API float normal_at(std::uint64_t seed, std::uint64_t index);
CLVOX_API float poisson_at(std::uint64_t seed, std::uint64_t index, float mean);

/// The generator behind them: Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
CLVOX_API std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::array<std::uint32_t, 2> key);

}  // namespace clvox
