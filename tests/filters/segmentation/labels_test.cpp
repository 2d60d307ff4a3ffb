// Labelling and the filters of whole objects, against flood fills.

#include <algorithm>
#include <map>
#include <numeric>

#include "clvox/filters/gaussian.hpp"
#include "filters/segmentation/segmentation_support.hpp"
#include "image/checks.hpp"
#include "support/forced_variant.hpp"

using namespace clvox;
using namespace clvox::detail;
using namespace clvox::test;

namespace {

using Values = std::vector<double>;

struct Object {
  std::vector<std::int64_t> pixels;
  bool on_border{};
  bool overlooked{};  // By a greater neighbour.
};

// The connected sets of equal values, in the order of their first pixels.
std::vector<Object> flood(const Grid& grid, const Values& values, bool full) {
  std::vector<Object> objects;
  std::vector<bool> seen(values.size());
  for (std::int64_t first = 0; first < grid.count(); ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    Object& object = objects.emplace_back(Object{{first}});
    for (std::size_t next = 0; next < object.pixels.size(); ++next) {
      const Index place = place_of(grid, object.pixels[next]);
      for (int k = 0; k < 27; ++k) {
        const Index way{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
        if (!full && std::abs(way[0]) + std::abs(way[1]) + std::abs(way[2]) > 1) continue;
        const auto leaves_plane = [&](int axis) { return grid.size(axis) == 1 && way.at(axis) != 0; };
        if (grid.count() > 1 && (leaves_plane(0) || leaves_plane(1) || leaves_plane(2))) continue;
        const Index other{place[0] + way[0], place[1] + way[1], place[2] + way[2]};
        if (!whole(grid).contains({.start = other})) {
          object.on_border = true;
          continue;
        }
        const std::int64_t i = whole(grid).offset(other);
        object.overlooked |= values[i] > values[first];
        if (seen[i] || values[i] != values[first]) continue;
        seen[i] = true;
        object.pixels.push_back(i);
      }
    }
  }
  return objects;
}

Values where_equal(Values values, double wanted) {
  for (double& value : values) value = value == wanted ? 1 : 0;
  return values;
}

void paint(Values& values, const Object& object, double value) {
  for (const std::int64_t i : object.pixels) values[i] = value;
}

void check_objects(const ImageInfo& info, const Values& values, bool full, const std::optional<LabelVariant>& variant) {
  const ForcedVariant forced(test_context(), variant);
  Values labels(values.size());
  Values large = values;
  Values inner = values;
  double count = 0;
  for (const Object& object : flood(info.grid, where_equal(values, 0), full)) {
    if (values[object.pixels[0]] == 0) continue;
    paint(labels, object, ++count);
    if (object.pixels.size() < 5) paint(large, object, 0);
    if (object.on_border) paint(inner, object, 0);
  }
  Values filled = values;
  for (const Object& object : flood(info.grid, where_equal(values, 1), full)) {
    if (!object.on_border) paint(filled, object, 1);
  }
  Values enclosed = values;
  for (const Object& object : flood(info.grid, where_equal(values, 0), full)) {
    if (values[object.pixels[0]] == 0 && !object.on_border) paint(enclosed, object, values[object.pixels[0] - 1]);
  }
  Values maxima(values.size());
  for (const Object& object : flood(info.grid, values, full)) paint(maxima, object, object.overlooked ? 0 : 255);

  const AnyImage image = image_of(test_context(), info, values);
  CHECK(values_of(connected_components(image, {full})) == labels);
  CHECK(values_of(remove_small_objects(image, {5, full})) == large);
  CHECK(values_of(remove_border_objects(image, {full})) == inner);
  CHECK(values_of(fill_holes(image, {1, full})) == filled);
  CHECK(values_of(fill_holes(image, {{}, full})) == enclosed);
  CHECK(values_of(regional_maxima(image, {full})) == maxima);
}

void check_labels(const ImageInfo& info, const Values& values, const std::optional<LabelVariant>& variant) {
  const ForcedVariant forced(test_context(), variant);
  std::map<double, Object> objects;
  for (std::int64_t i = 0; i < info.grid.count(); ++i) {
    if (values[i] == 0) continue;
    objects[values[i]].pixels.push_back(i);
    for (int axis = 0; axis < info.grid.axes(); ++axis) {
      const std::int64_t place = place_of(info.grid, i).at(axis);
      objects[values[i]].on_border |= place == 0 || place == info.grid.size(axis) - 1;
    }
  }
  Values closed(values.size());
  Values large = values;
  Values inner = values;
  std::multimap<std::size_t, const Object*, std::greater<>> by_size;
  for (const auto& [label, object] : objects) {
    if (object.on_border) paint(inner, object, 0);
    if (object.pixels.size() >= 2) by_size.emplace(object.pixels.size(), &object);
    paint(object.pixels.size() >= 2 ? closed : large, object, object.pixels.size() >= 2 ? 1.0 * by_size.size() : 0);
  }
  Values sorted(values.size());
  double count = 0;
  for (const auto& [size, object] : by_size) paint(sorted, *object, ++count);

  const AnyImage image = image_of(test_context(), info, values);
  CHECK(values_of(relabel(image, {2})) == sorted);
  CHECK(values_of(relabel(image, {2, false})) == closed);
  CHECK(values_of(remove_small_objects(image, {2, false, true})) == large);
  CHECK(values_of(remove_border_objects(image, {false, true})) == inner);
}

}  // namespace

TEST_CASE("objects equal flood fills in every variant of kernel") {
  std::vector grids{Grid({99, 23, 19}), Grid({131, 97}), Grid({301}), Grid({1, 9, 40}), Grid({33, 1, 7}), Grid({1, 1})};
  if (full_run()) grids.insert(grids.end(), {Grid({128, 40, 30}), Grid({640, 200}), Grid({40, 30, 1})});
  for (const Grid& grid : grids) {
    for (const Values& values : {hills(grid), speckle(grid, 0.11, 3, 1), speckle(grid, 0.33, 1, 2),
                                 speckle(grid, 0.6, 1, 3), speckle(grid, 0.9, 1, 4), Values(grid.count(), 1)}) {
      for (const LabelVariant& variant : label_variants) {
        for (const bool full : {false, true}) {
          INFO(describe_size(grid), ", sum ", std::reduce(values.begin(), values.end()), ", CPU ", variant.for_cpu,
               ", full ", full);
          check_objects({grid, PixelType::uint8}, values, full, variant);
        }
      }
    }
  }
}

TEST_CASE("objects equal flood fills for other pixel types") {
  const Grid grid({64, 21, 11});
  for (const PixelType type : types_to_try(PixelType::float32)) {
    CAPTURE(name_of(type));
    check_objects({grid, type}, speckle(grid, 0.4, 3, 5), false, {});
  }
}

TEST_CASE("many labels with few gaps are sorted on the device, in every variant of kernel") {
  const Grid grid({67, 41, 29});
  Values values = speckle(grid, 0.8, 45'000, 7);
  std::fill_n(values.begin(), 300, 44'000);  // Sizes of more than one byte.
  std::fill_n(values.end() - 700, 700, 44'001);
  for (const LabelVariant& variant : label_variants) check_labels({grid, PixelType::uint32}, values, variant);
  check_labels({grid, PixelType::int64}, values, {});
}

TEST_CASE("labels may be sparse, large, negative and more than the first table holds") {
  const Grid grid({67, 41, 29});
  for (const PixelType type : types_to_try(PixelType::float32)) {
    CAPTURE(name_of(type));
    const bool wide = size_of(type) >= 4;
    Values values = speckle(grid, 0.8, wide ? 50'000 : 127, 6);
    const bool negative = name_of(type).starts_with("int") || type == PixelType::float32;
    for (double& value : values) value *= (wide ? 0x1p15 : 1) * (negative ? std::fmod(value, 2) * 2 - 1 : wide ? 2 : 1);
    check_labels({grid, type}, values, {});
  }
  for (const LabelVariant& variant : label_variants) {
    for (const Grid& other : {grid, Grid({131, 97}), Grid({301})}) {
      check_labels({other, PixelType::uint32}, hills(other), variant);
      check_labels({other, PixelType::uint32}, speckle(other, 0.3, 3000, 7), variant);
    }
  }
}

TEST_CASE("flat images and NaN among regional maxima") {
  const auto maxima = [](const Values& values, bool flat_is_maximum) {
    const AnyImage image = image_of(test_context(), {Grid({std::ssize(values)})}, values);
    return values_of(regional_maxima(image, {false, flat_is_maximum, 7, 2}));
  };
  CHECK(maxima(Values(70, -3), true) == Values(70, 7));
  CHECK(maxima(Values(70, -3), false) == Values(70, 2));
  CHECK(maxima({1, 1, 1, 0}, false) == Values{7, 7, 7, 2});
  CHECK(maxima({1, NAN, 2, 2, -HUGE_VAL, HUGE_VAL, NAN}, true) == Values{7, 2, 7, 7, 2, 7, 2});
}

TEST_CASE("the result may have another type, or replace the input") {
  const ImageInfo info{Grid({6}, {.spacing = 2.0, .start = 5}), PixelType::uint8};
  const AnyImage image = image_of(test_context(), info, {9, 0, 255, 3, 255, 0});
  const AnyImage wider = fill_holes(image, {}, {.type = PixelType::float32});
  CHECK(wider.type() == PixelType::float32);
  CHECK(values_of(wider) == Values{9, 9, 255, 3, 255, 0});
  CHECK(connected_components(image).type() == PixelType::uint32);
  const AnyImage labels = connected_components(image, {}, {.type = PixelType::uint8});
  CHECK(values_of(labels) == Values{1, 0, 2, 2, 2, 0});
  remove_small_objects(image, {2}, {.out = image});
  CHECK(values_of(image) == Values{0, 0, 255, 3, 255, 0});
}

TEST_CASE("bad input to the filters of objects is refused") {
  const Grid grid({1000});
  const AnyImage dots = image_of(test_context(), {grid, PixelType::uint8}, speckle(grid, 0.5, 1, 1));
  const AnyImage many = noise(test_context(), {grid}, 1);
  CHECK_REFUSED(InvalidArgument, "but int8 holds only 127", connected_components(dots, {}, {.type = PixelType::int8}));
  CHECK_REFUSED(InvalidArgument, "1000 labels but uint8 holds only 255", relabel(many, {}, {.type = PixelType::uint8}));
  CHECK_REFUSED(InvalidArgument, "minimum_size is -1", relabel(dots, {-1}));
  CHECK_REFUSED(InvalidArgument, "minimum_size is -1", remove_small_objects(dots, {-1}));
  CHECK_REFUSED(InvalidArgument, "256, which is no value of uint8", fill_holes(dots, {256}));
  CHECK_REFUSED(InvalidArgument, "nan, which is no value", regional_maxima(dots, {.background_value = NAN}));
  CHECK_REFUSED(InvalidArgument, "component", fill_holes(noise(test_context(), {grid, PixelType::uint8, 2}, 1)));
  CHECK_REFUSED(InvalidArgument, "2147483648 x 2; it must have at most 2^30 pixels in a row",
                connected_components(AnyImage(test_context(), {Grid({std::int64_t{1} << 31, 2}), PixelType::uint8})));
}
