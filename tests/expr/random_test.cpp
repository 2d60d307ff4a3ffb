#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "clvox/clvox.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

using Draws = std::vector<double>;

constexpr std::int64_t samples = 400'000;
constexpr std::uint64_t seed = 0x0123'4567'89AB'CDEF;

constexpr const char* source = R"(
#include <clvox/grid_stride.cl>
#include <clvox/random.cl>
kernel void block(global uint* out, uint4 counter, uint2 key) {
  if (get_global_id(0) == 0) vstore4(clvox_philox(counter, key), 0, out);
}
kernel void draw(global float* uniform, global float* normal, global float* poisson, global const float* mean,
                 long count, ulong seed) {
  CLVOX_FOR_EACH(i, count) {
    uniform[i] = clvox_uniform(seed, i);
    normal[i] = clvox_normal(seed, i);
    poisson[i] = clvox_poisson(seed, i, mean[i]);
  }
})";

Image<float> array(std::int64_t count = samples) { return {test_context(), Grid({count})}; }

double average(const Draws& values, const std::function<double(double)>& function) {
  double sum = 0;
  for (const double value : values) sum += function(value);
  return sum / static_cast<double>(values.size());
}

/// Checks the mean and the variance to five standard errors. `fourth` is the fourth central moment.
void check_moments(const Draws& values, double mean, double variance, double fourth) {
  const double root = std::sqrt(static_cast<double>(values.size()));
  CHECK(std::abs(average(values, [&](double x) { return x - mean; })) < 5 * std::sqrt(variance) / root);
  CHECK(std::abs(average(values, [&](double x) { return (x - mean) * (x - mean); }) - variance) <
        5 * std::sqrt(fourth - variance * variance) / root);
}

/// Pearson's test, with bins from `low` to `high` that are joined until each expects 50. `mass` is the probability
/// of the bin that starts at its argument; what lies outside counts for the bins at the ends.
void check_fit(const Draws& values, double low, double high, double width, const std::function<double(double)>& mass) {
  const auto bins = static_cast<int>(std::round((high - low) / width));
  std::vector<int> counts(bins);
  for (const double x : values) ++counts[static_cast<int>(std::clamp((x - low) / width, 0.0, bins - 1.0))];

  std::vector<std::array<double, 2>> joined{{}};
  for (int bin = 0; bin < bins; ++bin) {
    if (joined.back()[1] >= 50) joined.push_back({});
    joined.back()[0] += counts[bin];
    joined.back()[1] += mass(low + bin * width) * static_cast<double>(values.size());
  }
  const auto rest = joined.back();
  if (rest[1] < 50 && joined.size() > 2) {
    joined.pop_back();
    joined.back() = {joined.back()[0] + rest[0], joined.back()[1] + rest[1]};
  }
  double chi_square = 0;
  for (const auto [seen, expected] : joined) chi_square += (seen - expected) * (seen - expected) / expected;
  // Five standard deviations up, in Wilson and Hilferty's approximation.
  const double freedom = static_cast<double>(joined.size()) - 1;
  CHECK(chi_square < freedom * std::pow(1 - 2 / (9 * freedom) + 5 * std::sqrt(2 / (9 * freedom)), 3));
}

}  // namespace

TEST_CASE("Philox gives Random123's known answers on the host and the device") {
  struct Known {
    std::array<std::uint32_t, 4> counter;
    std::array<std::uint32_t, 2> key;
    std::array<std::uint32_t, 4> answer;
  };
  const Kernel kernel = KernelManager(test_context(), source).kernel("block");
  for (const auto& [counter, key, answer] :
       {Known{{}, {}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        Known{{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        Known{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
              {0xa4093822, 0x299f31d0},
              {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}}) {
    CHECK(philox(counter, key) == answer);
    const Image<std::uint32_t> out(test_context(), Grid({4}));
    kernel.launch({.size = {1}}, overwrites(out), cl_uint4{{counter[0], counter[1], counter[2], counter[3]}},
                  cl_uint2{{key[0], key[1]}});
    CHECK(values_of(out) == Draws(answer.begin(), answer.end()));
  }
}

TEST_CASE("a uniform value is the top of Philox's first word, with the index as counter and the seed as key") {
  CHECK(uniform_at(0, 0) == 0x6627e8p-24F);
  CHECK(uniform_at(seed, 0x5'0000'0007) == (philox({7, 5, 0, 0}, {0x89AB'CDEF, 0x0123'4567})[0] >> 8) * 0x1p-24);
}

TEST_CASE("uniform and normal values have their distributions") {
  for (const auto run : {evaluate, evaluate_on_host}) {
    const Draws uniform = values_of(run(random_uniform(seed), {.out = array()}));
    CHECK(*std::min_element(uniform.begin(), uniform.end()) >= 0);
    CHECK(*std::max_element(uniform.begin(), uniform.end()) < 1);
    check_moments(uniform, 0.5, 1.0 / 12, 1.0 / 80);
    check_fit(uniform, 0, 1, 1.0 / 256, [](double) { return 1.0 / 256; });

    const Draws normal = values_of(run(random_normal(seed), {.out = array()}));
    check_moments(normal, 0, 1, 3);
    const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    check_fit(normal, -7, 7, 0.0625, [&](double x) { return below(x + 0.0625) - below(x); });
  }
}

TEST_CASE("neighbours, seeds and distributions are uncorrelated") {
  Draws neighbours, seeds, kinds;
  for (std::int64_t i = 0; i < samples; ++i) {
    const double x = normal_at(1, i);
    neighbours.push_back(x * normal_at(1, i + 1));
    seeds.push_back(x * normal_at(2, i));
    kinds.push_back(x * (uniform_at(1, i) - 0.5));
  }
  check_moments(neighbours, 0, 1, 9);
  check_moments(seeds, 0, 1, 9);
  check_moments(kinds, 0, 1.0 / 12, 3.0 / 80);
}

TEST_CASE("Poisson counts have their distribution from tiny to large means") {
  for (const double mean : {0x1p-12, 0.25, 1.0, 4.5, 9.875, 10.0, 12.625, 47.25, 1000.5, 1e6 + 0.25, 1.6e7}) {
    for (const auto run : {evaluate, evaluate_on_host}) {
      CAPTURE(mean);
      const Draws counts =
          values_of(run(random_poisson(mean, seed), {.out = array(full_run() ? 20 * samples : samples)}));
      CHECK(average(counts, [](double k) { return k >= 0 && k == std::floor(k); }) == 1);
      check_moments(counts, mean, mean, mean + 3 * mean * mean);
      const double reach = 8 * std::sqrt(mean) + 10;
      check_fit(counts, std::max(0.0, std::floor(mean - reach)), std::ceil(mean + reach), 1,
                [&](double k) { return std::exp(k * std::log(mean) - mean - std::lgamma(k + 1)); });
    }
  }
}

TEST_CASE("Poisson means at the extremes give an answer") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double most = std::numeric_limits<float>::max();
  const AnyImage means = image_of(test_context(), {Grid({7})}, {0, 1e-30, -1, -infinity, nan, infinity, most});
  for (const auto run : {evaluate, evaluate_on_host}) {
    const Draws counts = values_of(run(random_poisson(means, seed), {}));
    CHECK(largest_difference(counts, {0, 0, nan, nan, nan, infinity, most}) == 0);
  }
}

TEST_CASE("expressions, the host and a user's kernel at any launch size draw the same values") {
  constexpr std::int64_t count = 10'007;
  Draws means, uniform, normal, poisson;
  for (std::int64_t i = 0; i < count; ++i) {
    means.push_back(static_cast<double>(i % 100) / 2);
    uniform.push_back(uniform_at(seed, i));
    normal.push_back(normal_at(seed, i));
    poisson.push_back(poisson_at(seed, i, static_cast<float>(means.back())));
  }
  const AnyImage mean = image_of(test_context(), {Grid({count})}, means);
  const auto drawn = evaluate_all({random_uniform(seed), random_normal(seed), random_poisson(mean, seed)});
  CHECK(values_of(drawn[0]) == uniform);
  CHECK(largest_difference(values_of(drawn[1]), normal) < 1e-5);
  const Draws counts = values_of(drawn[2]);
  std::int64_t differing = 0;
  for (std::int64_t i = 0; i < count; ++i) differing += counts[i] != poisson[i] ? 1 : 0;
  CHECK(differing <= 2);  // A last bit can tip a comparison.

  const Kernel kernel = KernelManager(test_context(), source).kernel("draw");
  for (const Launch& launch : {kernel.grid_stride(count), Launch{.size = {3}, .group = {1}}}) {
    const std::array own{array(count), array(count), array(count)};
    kernel.launch(launch, overwrites(own[0]), overwrites(own[1]), overwrites(own[2]), reads(mean), count, seed);
    for (int i = 0; i < 3; ++i) CHECK(values_of(own.at(i)) == values_of(drawn[i]));
  }
}
