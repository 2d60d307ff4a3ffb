// Under the layer's settings in tests/CMakeLists.txt: an integrated GPU with one compute unit and the least limits.

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "clvox/clvox.hpp"
#include "plan/fft.hpp"
#include "support/layer.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("the layer enforces the limits that it reports") {
  const Context context = test_context();
  const DeviceInfo& device = context.device();
  CHECK(device.type == DeviceType::gpu);
  CHECK(device.largest_group == 64);
  CHECK_FALSE((device.has_doubles || device.has_images));

  cl_int status = CL_SUCCESS;
  CHECK(clCreateBuffer(context.native(), CL_MEM_READ_WRITE, device.largest_buffer + 1, nullptr, &status) == nullptr);
  CHECK(status == CL_INVALID_BUFFER_SIZE);
  CHECK_REFUSED(BuildError, "no_double", KernelManager(context, "kernel void k(global double* x) {}").kernel("k"));
  const Kernel wide =
      KernelManager(context, "kernel __attribute__((reqd_work_group_size(128, 1, 1))) void k(int n) {}").kernel("k");
  CHECK_REFUSED(DeviceError, "CL_INVALID_WORK_GROUP_SIZE", wide.launch({.size = {128}}, 1));
}

TEST_CASE("pointwise work and reductions are cut into launches, which cover every pixel") {
  const Context context({.profiling = true, .cache_directory = ""});
  const Grid grid({9'000'003});
  std::vector<double> values(grid.count());
  std::vector<std::int64_t> counts(256);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i % 251);
  const AnyImage image = image_of(context, {grid, PixelType::uint8}, values);
  for (double& value : values) ++counts[static_cast<std::size_t>(++value)];
  const auto check_cut = [&] {
    const auto totals = context.take_profile().totals();
    CHECK(
        std::ranges::any_of(totals, [](const auto& all) { return all.kind == CommandKind::kernel && all.count > 1; }));
  };

  assign(image, image + 1);
  CHECK(largest_difference(values_of(image), values) == 0);
  check_cut();
  CHECK(statistics(image).sum == doctest::Approx(std::accumulate(values.begin(), values.end(), 0.0)).epsilon(1e-7));
  check_cut();
  CHECK(histogram(image).counts == counts);
  check_cut();
  CHECK(largest_difference(values_of(select_component(compose({image, image}), 1)), values) == 0);
  check_cut();
}

TEST_CASE("so are VkFFT's passes") {
  // An impulse at p has the spectrum exp(-2 pi i k . p / size).
  const detail::Index size{64, 128, 256};
  const detail::FftLayout layout = detail::fft_layout(size);
  std::vector<double> impulse(layout.count());
  impulse[(7 * layout.rows + 5) * layout.pitch + 3] = 1;
  const AnyImage values = image_of(test_context(), {Grid({layout.count()})}, impulse);
  detail::Step step(test_context().queue(), {}, {});
  values.buffer().upload().wait();
  const std::int64_t before = layer_control().launches();
  detail::fft_reals(step, values.buffer(), size, PixelType::float32, detail::FftDirection::forward);
  CHECK(layer_control().launches() - before > 3);  // One for each axis, if none were cut.

  const std::vector<double> spectrum = values_of(values);
  double error = 0;
  for (int row = 0; row < size[1] * size[2]; ++row) {
    const std::div_t place = std::div(row, 128);
    for (int x = 0; x <= size[0] / 2; ++x) {
      const double turns = 3 * x / 64.0 + 5 * place.rem / 128.0 + 7 * place.quot / 256.0;
      const std::int64_t at = row * layout.pitch + std::int64_t{2} * x;
      error += std::norm(std::complex(spectrum[at], spectrum[at + 1]) - std::polar(1.0, -2 * std::numbers::pi * turns));
    }
  }
  CHECK(error < 1e-5);
}
