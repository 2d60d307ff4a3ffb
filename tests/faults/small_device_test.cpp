// Under the layer's settings in tests/CMakeLists.txt: an integrated GPU with one compute unit and the least limits.

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "clvox/clvox.hpp"
#include "engines/fft/fft.hpp"
#include "support/layer.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

// An impulse at p has the spectrum exp(-2 pi i k . p / size). Returns the number of launches.
std::int64_t check_spectrum_of_impulse(const detail::Index& size) {
  CAPTURE(size[0]);
  CAPTURE(size[1]);
  const detail::Index place{3, 5 % size[1], 7 % size[2]};
  const detail::FftLayout layout = detail::fft_layout(size);
  std::vector<double> impulse(layout.count());
  impulse[(place[2] * layout.rows + place[1]) * layout.pitch + place[0]] = 1;
  const AnyImage values = image_of(test_context(), {Grid({layout.count()})}, impulse);
  detail::Step step(test_context().queue(), {}, {});
  values.buffer().upload().wait();
  const std::int64_t before = layer_control().launches();
  detail::fft_reals(step, values.buffer(), size, PixelType::float32, detail::FftDirection::forward);
  const std::int64_t launches = layer_control().launches() - before;

  const std::vector<double> spectrum = values_of(values);
  const auto turns = [&](int axis, std::int64_t bin) {
    return static_cast<double>(place.at(axis) * bin) / static_cast<double>(size.at(axis));
  };
  double error = 0;
  for (std::int64_t row = 0; row < size[1] * size[2]; ++row) {
    for (std::int64_t x = 0; x <= size[0] / 2; ++x) {
      const double angle = -2 * std::numbers::pi * (turns(0, x) + turns(1, row % size[1]) + turns(2, row / size[1]));
      const std::int64_t at = row * layout.pitch + 2 * x;
      error += std::norm(std::complex(spectrum[at], spectrum[at + 1]) - std::polar(1.0, angle));
    }
  }
  CHECK(error < 1e-5);
  return launches;
}

}  // namespace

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
  CHECK(check_spectrum_of_impulse({64, 128, 256}) > 3);  // One for each axis, if none were cut.
}

TEST_CASE("an odd row is kept from VkFFT if it fits in local memory but is too long for a group") {
  DeviceInfo device = test_context().device();
  device.local_memory = 160 << 10;
  device.largest_group = 256;
  CHECK_FALSE(detail::can_fft_reals({17'199, 1, 1}, PixelType::float32, device));
  device.largest_group = 1024;
  CHECK(detail::can_fft_reals({17'199, 1, 1}, PixelType::float32, device));
}

TEST_CASE("VkFFT plans the lengths that fit worst into small groups") {
  for (const detail::Index& size : {detail::Index{8, 66, 1}, {8, 6, 91}, {4000, 2, 1}}) check_spectrum_of_impulse(size);
}

// VkFFT 1.3.4 gives wrong spectra for these, and no error. scripts/test-debian-13 runs this test with it.
TEST_CASE("rows too long for local memory are transformed rightly, or refused") {
  for (const detail::Index& size : {detail::Index{8250, 2, 1}, {16'384, 2, 1}}) {
    if (detail::can_fft_reals(size, PixelType::float32, test_context().device())) {
      check_spectrum_of_impulse(size);
    } else {
      CHECK_REFUSED(DeviceError, "VkFFT 1.3 cannot transform rows", check_spectrum_of_impulse(size));
    }
  }
}

TEST_CASE("such rows are convolved rightly with any VkFFT") {
  constexpr std::int64_t width = 16'000;
  constexpr std::int64_t shift = 20;
  const AnyImage image = noise(test_context(), {Grid({width, 2})}, 1);
  std::vector<double> taps(2 * shift + 1);
  taps.back() = 1;
  const AnyImage kernel = image_of(test_context(), {Grid({std::ssize(taps), 1})}, taps);

  const std::vector<double> values = values_of(image);
  std::vector<double> expected(values.size());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) expected[i] = values[i - std::min(shift, i % width)];
  CHECK(relative_difference(values_of(fft_convolve(image, kernel)), expected) < 1e-5);
}
