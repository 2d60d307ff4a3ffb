#include "clvox/filters/median.hpp"

#include <algorithm>
#include <cmath>

#include "filters/operation_runner.hpp"
#include "reference/windows.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

void check_medians(const AnyImage& image, const std::vector<int>& radius, const std::vector<DeviceInfo>& kinds) {
  detail::Index reach{};
  std::copy(radius.begin(), radius.end(), reach.begin());
  const std::vector<detail::Index> offsets = reference::box_offsets(reach);
  std::vector<reference::Field> fields = reference::components_of(image);
  for (reference::Field& u : fields) {
    u = u.map([&](const detail::Index& p) { return reference::median_of(reference::values_under(u, p, offsets)); });
  }
  const std::vector<double> expected = reference::side_by_side(fields);
  for (const DeviceInfo& kind : kinds) {
    CAPTURE(kind.name);
    CAPTURE(offsets.size());
    CHECK(OperationRunner("median").set("radius", PerAxis(radius)).run(image, kind) == expected);
  }
}

}  // namespace

TEST_CASE("median_filter is exact in every variant, by a network and by counting") {
  const AnyImage image = noise(test_context(), {Grid({67, 19, 11})}, 1);
  check_medians(image, {1, 1, 1}, device_kinds());
  check_medians(image, {3, 1, 3}, device_kinds());
}

TEST_CASE("median_filter is exact for networks of other sizes, and for lines and planes") {
  const std::vector own{test_context().device()};
  std::vector<std::vector<int>> radii{{4}, {2, 3}, {2, 2, 2}};
  if (full_run()) radii.insert(radii.end(), {{0, 0, 0}, {1, 2, 0}, {0, 0, 5}, {1, 1}, {5, 5}, {2, 1, 3}, {70}});
  for (const auto& radius : radii) {
    std::vector<std::int64_t> size{41, 23, 9};
    size.resize(radius.size());
    check_medians(noise(test_context(), {Grid(size)}, 2), radius, full_run() ? device_kinds() : own);
  }
}

TEST_CASE("median_filter is exact for each pixel type, component by component") {
  std::vector types{PixelType::int8};
  if (full_run()) {
    types.insert(types.end(), {PixelType::uint8, PixelType::uint16, PixelType::int16, PixelType::uint32,
                               PixelType::int32, PixelType::int64});
    if (test_context().device().has_doubles) types.push_back(PixelType::float64);
  }
  for (const PixelType type : types) {
    CAPTURE(name_of(type));
    const AnyImage image = noise(test_context(), {Grid({35, 9, 5}), type, 2}, 3);
    check_medians(image, {1, 1, 1}, {test_context().device()});
    check_medians(image, {9, 2, 1}, {test_context().device()});
  }
}

TEST_CASE("median_filter removes a lone NaN, converts, and refuses a negative radius") {
  std::vector<double> values(27, 300.5);
  values[13] = NAN;
  const AnyImage image = image_of(test_context(), {Grid({3, 3, 3})}, values);
  CHECK(values_of(median_filter(image)) == std::vector(27, 300.5));
  CHECK(values_of(median_filter(image, {}, {.type = PixelType::uint8})) == std::vector(27, 255.0));
  CHECK_REFUSED(InvalidArgument, "radius along y is -1", median_filter(image, {.radius = {1, -1, 1}}));
  CHECK_REFUSED(InvalidArgument, "2^24", median_filter(image, {.radius = 1 << 30}));
}
