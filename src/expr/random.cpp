// The host's twin of kernels/clvox/random.cl, which explains the methods.

#include "clvox/expr/random.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "expr/node.hpp"

namespace clvox {

using detail::expr::apply;
using detail::expr::Op;

namespace {

using RandomBlock = std::array<std::uint32_t, 4>;

enum Stream : std::uint32_t { uniform_stream, normal_stream, poisson_stream };

std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

RandomBlock block_at(std::uint64_t seed, std::uint64_t index, std::uint32_t block, Stream stream) {
  return philox({low_word(index), high_word(index), block, stream}, {low_word(seed), high_word(seed)});
}

float positive_fraction(std::uint32_t bits) { return (static_cast<float>(bits) + 0.5F) * 0x1p-32F; }

float top_bits(std::uint32_t bits) { return static_cast<float>(bits >> 8); }

float count_arrivals(std::uint64_t seed, std::uint64_t index, float mean) {
  float time = 0;
  float count = 0;
  for (std::uint32_t block = 0; block < 16; ++block) {
    for (const std::uint32_t bits : block_at(seed, index, block, poisson_stream)) {
      time -= std::log1p(-positive_fraction(bits));
      if (time >= mean) return count;
      ++count;
    }
  }
  return count;
}

float log_mass(float k, float mean, float excess) {
  if (k == 0) return -mean;
  const float v = excess / (k + mean);
  const float w = v * v;
  const float deviance =
      w < 0.01F ? v * (excess + k * w * (2.F / 3 + w * (2.F / 5 + w * (2.F / 7)))) : k * std::log(k / mean) - excess;
  const float r = 1 / k;
  const float stirling = r * (1.F / 12 - r * r * (1.F / 360 - r * r * (1.F / 1260)));
  return -deviance - 0.5F * std::log(2 * std::numbers::pi_v<float> * k) - stirling;
}

float transformed_rejection(std::uint64_t seed, std::uint64_t index, float mean) {
  const float whole = std::floor(mean);
  const float part = mean - whole;
  const float b = 0.931F + 2.53F * std::sqrt(mean);
  const float a = 0.02483F * b - 0.059F;
  const float squeeze = 0.9277F - 3.6224F / (b - 2);
  const float scale = 1.1239F + 1.1328F / (b - 3.4F);
  for (std::uint32_t block = 0; block < 32; ++block) {
    const RandomBlock bits = block_at(seed, index, block, poisson_stream);
    const float u = (top_bits(bits[0]) - 0x1p23F + 0.5F) * 0x1p-24F;
    const float v = positive_fraction(bits[1]);
    const float edge = 0.5F - std::abs(u);
    const float offset = std::floor((2 * a / edge + b) * u + (part + 0.43F));
    const float k = whole + offset;
    if (edge >= 0.07F && v <= squeeze) return k;
    if (k < 0 || (edge < 0.013F && v > edge)) continue;
    if (std::log(v * scale / (a / (edge * edge) + b)) <= log_mass(k, mean, offset - part)) return k;
  }
  return whole;
}

}  // namespace

RandomBlock philox(RandomBlock counter, std::array<std::uint32_t, 2> key) {
  for (int turn = 0; turn < 10; ++turn) {
    const std::uint64_t low = std::uint64_t{counter[0]} * 0xD2511F53U;
    const std::uint64_t high = std::uint64_t{counter[2]} * 0xCD9E8D57U;
    counter = {high_word(high) ^ counter[1] ^ key[0], low_word(high), high_word(low) ^ counter[3] ^ key[1],
               low_word(low)};
    key = {key[0] + 0x9E3779B9U, key[1] + 0xBB67AE85U};
  }
  return counter;
}

float uniform_at(std::uint64_t seed, std::uint64_t index) {
  return top_bits(block_at(seed, index, 0, uniform_stream)[0]) * 0x1p-24F;
}

float normal_at(std::uint64_t seed, std::uint64_t index) {
  const RandomBlock bits = block_at(seed, index, 0, normal_stream);
  const double angle = std::numbers::pi * top_bits(bits[1]) * 0x1p-23;
  return std::sqrt(-2 * std::log(positive_fraction(bits[0]))) * static_cast<float>(std::cos(angle));
}

float poisson_at(std::uint64_t seed, std::uint64_t index, float mean) {
  if (std::isnan(mean) || mean < 0) return std::numeric_limits<float>::quiet_NaN();
  if (std::isinf(mean)) return mean;
  return mean < 10 ? count_arrivals(seed, index, mean) : transformed_rejection(seed, index, mean);
}

Expr random_uniform(std::uint64_t seed) { return apply(Op::uniform, Expr(seed)); }

Expr random_normal(std::uint64_t seed) { return apply(Op::normal, Expr(seed)); }

Expr random_poisson(const Expr& mean, std::uint64_t seed) { return apply(Op::poisson, Expr(seed), mean); }

}  // namespace clvox
