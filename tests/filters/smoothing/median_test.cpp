#include "clvox/filters/median.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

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

TEST_CASE("median_filter is exact in every variant, by a network, by bit planes and in sorted tiles") {
  const AnyImage image = noise(test_context(), {Grid({67, 19, 11})}, 1);
  check_medians(image, {1, 1, 1}, device_kinds());
  check_medians(image, {3, 1, 3}, device_kinds());
  check_medians(noise(test_context(), {Grid({37, 11})}, 1), {15, 15}, device_kinds());
  check_medians(noise(test_context(), {Grid({19, 5, 3})}, 1), {9, 8, 8}, device_kinds());
}

TEST_CASE("median_filter is exact in the columns of five layers that NVIDIA's GPUs take") {
  DeviceInfo gpu = device_kinds()[1];
  gpu.driver_kind = DriverKind::nvidia;
  check_medians(noise(test_context(), {Grid({35, 9, 19})}, 1), {2, 2, 2}, {gpu});
  if (full_run()) check_medians(noise(test_context(), {Grid({35, 9, 19}), PixelType::int16, 2}, 1), {1, 2, 2}, {gpu});
}

TEST_CASE("median_filter is exact by the histograms of bytes, in several blocks and with long columns") {
  const std::vector cpu{device_kinds()[0]};
  check_medians(noise(test_context(), {Grid({301, 61}), PixelType::uint8}, 1), {7, 6}, cpu);
  check_medians(noise(test_context(), {Grid({9, 7, 5}), PixelType::int8}, 1), {11, 8, 8}, cpu);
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

TEST_CASE("percentile_filter is exact under each element, in every variant") {
  const AnyImage image = noise(test_context(), {Grid({21, 6, 3}), PixelType::int16}, 4);
  const reference::Field u(image);
  for (const auto& [element, radius, percentile] : {std::tuple(StructuringElement::ball, detail::Index{4, 3, 1}, 20.0),
                                                    {StructuringElement::ball, {13, 9, 9}, 100},
                                                    {StructuringElement::cross, {12, 9, 9}, 66}}) {
    const std::vector<detail::Index> offsets = reference::element_offsets(element, radius);
    const auto rank = std::min(offsets.size() * static_cast<std::size_t>(percentile) / 100, offsets.size() - 1);
    const reference::Field expected = u.map([&](const detail::Index& p) {
      std::vector<double> values = reference::values_under(u, p, offsets);
      const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank);
      std::nth_element(values.begin(), nth, values.end());
      return *nth;
    });
    OperationRunner runner("percentile");
    runner.set("percentile", percentile).set("radius", PerAxis(std::vector<int>(radius.begin(), radius.end())));
    runner.choose("element", static_cast<std::size_t>(element));
    for (const DeviceInfo& kind : device_kinds()) CHECK(runner.run(image, kind) == expected.values);
  }
  CHECK_REFUSED(InvalidArgument, "percentile is 101", percentile_filter(image, {.percentile = 101}));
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
