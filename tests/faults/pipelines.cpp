#include "faults/pipelines.hpp"

#include <algorithm>
#include <numeric>

#include "clvox/clvox.hpp"
#include "support/support.hpp"

namespace clvox::test {
namespace {

// Each run has new values, so that what an earlier one left in a block cannot pass for a result.
std::vector<double> fresh_values(const Grid& grid) {
  static int runs = 0;
  std::vector<double> values(grid.count());
  ++runs;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>((i * i + runs) % 251);
  return values;
}

// Of each pixel and its two neighbours along z.
std::vector<double> means_along_z(const std::vector<double>& values, const Grid& grid) {
  const std::int64_t slice = grid.size(0) * grid.size(1);
  std::vector<double> means(values.size());
  for (std::int64_t i = 0; i < grid.count(); ++i) {
    means[i] = (values[i < slice ? i : i - slice] + values[i] + values[i + slice < grid.count() ? i + slice : i]) / 3;
  }
  return means;
}

bool matches(const std::vector<double>& actual, const std::vector<double>& expected) {
  return relative_difference(actual, expected) < 1e-5;
}

class Doubling : public LinearOperator {
 public:
  explicit Doubling(const Grid& grid) : grid_(grid) {}
  Grid domain() const override { return grid_; }
  Grid range() const override { return grid_; }
  void apply(const AnyImage& x, const AnyImage& result, const Call& call) const override {
    assign(result, x * 2, call);
  }
  void apply_adjoint(const AnyImage& y, const AnyImage& result, const Call& call) const override {
    apply(y, result, call);
  }

 private:
  Grid grid_;
};

}  // namespace

ContextOptions small_staging(bool zero_copy) {
  return {.zero_copy = zero_copy, .staging_bytes = 64 << 10, .cache_directory = ""};
}

bool filter_chain(const Context& context) {
  const Grid grid({17, 12, 11});
  std::vector<double> values = fresh_values(grid);
  const AnyImage a = image_of(context, {grid}, values);
  const Image<float> b(context, grid, 1, HostMemory::pinned);
  std::copy(values.begin(), values.end(), b.overwrite().begin());

  std::vector<float> own_memory(values.size());
  const Queue second(context);
  const AnyImage sum = evaluate(a * 2 + b, {.queue = second});
  const AnyImage copy =
      mean_filter(sum, {.radius = {0, 0, 1}}, {.out = Image<float>::wrap(context, own_memory.data(), grid)}).clone();
  const double total = statistics(copy, {.queue = second}).sum;
  context.finish();

  for (double& value : values) value *= 3;
  const auto expected = means_along_z(values, grid);
  return matches(values_of(copy), expected) && matches({own_memory.begin(), own_memory.end()}, expected) &&
         matches({total}, {std::accumulate(expected.begin(), expected.end(), 0.0)});
}

bool filter_in_tiles(const Context& context) {
  const Grid grid({32, 16, 16});
  const auto values = fresh_values(grid);
  const auto restore = [&](const void*) { context.buffers().set_budget(0); };
  const std::unique_ptr<const void, decltype(restore)> budget(&context, restore);
  context.buffers().set_budget(grid.count() * sizeof(float) * 3 / 2);
  return matches(values_of(mean_filter(image_of(context, {grid}, values), {.radius = {0, 0, 1}})),
                 means_along_z(values, grid));
}

bool own_kernel(const Context& context) {
  const Grid grid({8, 4});
  const auto values = fresh_values(grid);
  const AnyImage in = image_of(context, {grid}, values);
  const Image<float> out(context, grid);
  const auto copy = [&](const std::string& parameters, const std::string& value, const auto& source) {
    const KernelManager kernels(context, "kernel void copy(" + parameters + ", global float* out) {" +
                                             "const int i = get_global_id(0); if (i < 32) out[i] = " + value + "; }");
    kernels.kernel("copy").launch({.size = {32}}, source, overwrites(out));
  };
  if (context.device().has_images) {
    copy("read_only image2d_t in, sampler_t at", "read_imagef(in, at, (float2)(i % 8, i / 8) + 0.5f).x",
         Texture(in, {.sampling = Sampling::point}));
  } else {
    copy("global const float* in", "in[i]", reads(in));
  }
  return matches(values_of(out), values);
}

bool fourier_shift(const Context& context) {
  const Grid grid({14});
  auto values = fresh_values(grid);
  const AnyImage shifted = fft_convolve(image_of(context, {grid}, values), image_of(context, {Grid({3})}, {0, 0, 1}));
  values.insert(values.begin(), values.front());
  values.pop_back();
  return matches(values_of(shifted), values);
}

bool small_solve(const Context& context) {
  const Grid grid({9, 7});
  auto values = fresh_values(grid);
  const AnyImage x = cgls(Doubling(grid), image_of(context, {grid}, values), {.iterations = 1});
  for (double& value : values) value /= 2;
  return matches(values_of(x), values);
}

}  // namespace clvox::test
