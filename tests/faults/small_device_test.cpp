// Under the layer's settings in tests/CMakeLists.txt: an integrated GPU with one compute unit and the least limits.

#include <algorithm>
#include <numeric>

#include "clvox/clvox.hpp"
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
