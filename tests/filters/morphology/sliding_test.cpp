// Every method of sliding a window, in the forms for CPUs and for GPUs, against a plain loop.

#include "filters/morphology/sliding_support.hpp"
#include "support/forced_variant.hpp"
#include "support/pieces.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;
using namespace clvox::detail;

namespace {

struct Kind {
  Statistic statistic;
  bool repeats;
};

const std::vector<Kind> extreme_kinds{{Statistic::greatest, false}, {Statistic::least, false}};
const std::vector<Kind> means{{Statistic::mean, false}, {Statistic::mean, true}};
const std::vector<Kind> all_kinds{extreme_kinds[0], extreme_kinds[1], means[0], means[1]};

// The small effort and span cut even these images into several launches and groups.
SlidingVariant variant_of(SlidingMethod method, int items) {
  return {.method = method,
          .items = items,
          .tile_width = 16,
          .rows_each = 2,
          .span = 40,
          .chunk = {8, items == 1 ? 8 : 16, items == 1 ? 8 : 16},
          .runs_radius = items == 1 ? 9 : -1,
          .effort = 1 << 17};
}

// The comparison with ITK has the other types.
std::vector<PixelType> types_among(PixelType usual) {
  if (!full_run()) return {usual};
  return {PixelType::int16, PixelType::float32};
}

// Reals get a NaN and a huge value, which must spoil no window but their own.
AnyImage test_image(const ImageInfo& info) {
  std::vector<double> values = values_of(noise(test_context(), info, 7));
  if (is_floating(info.type)) {
    values[values.size() / 7] = std::numeric_limits<double>::quiet_NaN();
    values[values.size() - 2] = 1e30;
  }
  return image_of(test_context(), info, values);
}

// The noise reaches 10^6, and each mean is measured against that or itself.
int wrong_values(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance) {
  REQUIRE(actual.size() == expected.size());
  int wrong = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const bool close = std::abs(actual[i] - expected[i]) <= tolerance * std::max(1e6, std::abs(expected[i]));
    wrong += close || (std::isnan(actual[i]) && std::isnan(expected[i])) ? 0 : 1;
  }
  return wrong;
}

void check(const SlidingVariant& variant, const std::vector<Kind>& kinds, StructuringElement element,
           const Index& radius, const ImageInfo& info) {
  INFO("method ", variant.method, ", ", variant.items, " items, ", std::string(name_of(info.type)), ", element ",
       element, ", radius ", radius[0], ",", radius[1], ",", radius[2], ", width ", info.grid.size(0));
  const AnyImage image = test_image(info);
  for (const Kind& kind : kinds) {
    INFO("statistic ", kind.statistic, ", repeats ", kind.repeats);
    const Sliding filter{kind.statistic, element, radius, kind.repeats, info, info.type, whole(info.grid)};
    const ForcedVariant forced(test_context(), variant);
    const Plan plan = sliding_plan("test", filter);
    const AnyImage all = execute(plan, test_context(), {image}, {});
    // Up to 64 roundings lie between a value and a mean.
    const double tolerance = kind.statistic == Statistic::mean && is_floating(info.type) ? 4e-6 : 0;
    CHECK(wrong_values(values_of(all), slid(filter, values_of(image), filter.bounds), tolerance) == 0);

    std::mt19937 random(3);
    for (int turn = 0; turn < 4; ++turn) {
      // Narrow regions would compile the CPUs' kernels a second time.
      Region region = random_region(info.grid, random);
      if (!full_run()) region = grown(region, {15, 0, 0}, filter.bounds);
      CHECK(wrong_values(compute_region(plan, test_context(), {image}, region), values_in(all, region), 0) == 0);
    }
  }
}

}  // namespace

TEST_CASE("tiles give every element's extremes, and means") {
  const SlidingVariant variant = variant_of(SlidingMethod::tiles, 64);
  const Grid grid({37, 21, 13});
  for (const PixelType type : types_among(PixelType::float32)) {
    check(variant, extreme_kinds, StructuringElement::ball, {2, 3, 1}, {grid, type});
  }
  if (full_run()) {
    check(variant, extreme_kinds, StructuringElement::cross, {1, 1, 2}, {grid, PixelType::int8});
    check(variant, means, StructuringElement::box, {2, 3, 0}, {grid, PixelType::float32});
  }
  for (const PixelType type : types_among(PixelType::int16)) {
    check(variant, means, StructuringElement::box, {1, 0, 2}, {grid, type});
  }
}

TEST_CASE("runs give every element's extremes, and means") {
  for (const int items : {1, 64}) {
    const SlidingVariant variant = variant_of(SlidingMethod::runs, items);
    for (const PixelType type : types_among(PixelType::float32)) {
      const ImageInfo info{Grid({83, 9, 7}), type};
      check(variant, extreme_kinds, StructuringElement::ball, {5, 3, 2}, info);
      check(variant, extreme_kinds, StructuringElement::ball, {21, 1, 8}, info);
      check(variant, extreme_kinds, StructuringElement::cross, {18, 10, 1}, info);
      for (const Index& radius : {Index{0, 0, 0}, {2, 1, 2}, {7, 0, 0}, {90, 1, 0}}) {
        check(variant, all_kinds, StructuringElement::box, radius, info);
      }
    }
  }
}

TEST_CASE("rows give a small box's extremes and means") {
  SlidingVariant variant = variant_of(SlidingMethod::rows, 1);
  for (const PixelType type : types_among(PixelType::float32)) {
    for (const Index& radius : {Index{0, 0, 0}, {2, 1, 2}, {7, 3, 0}, {0, 7, 1}}) {
      check(variant, all_kinds, StructuringElement::box, radius, {Grid({83, 9, 7}), type});
    }
    check(variant, all_kinds, StructuringElement::box, {1, 2, 1}, {Grid({17, 70, 19}), type});
  }
  variant.span = 100;
  check(variant, extreme_kinds, StructuringElement::box, {3, 2, 1}, {Grid({167, 9, 3}), PixelType::int8});
}

TEST_CASE("bands give the extremes of balls and crosses, in one band and in several") {
  for (const auto& [items, type] : {std::pair(256, PixelType::int16), {64, PixelType::float32}}) {
    if (test_context().device().largest_group < static_cast<std::size_t>(items)) continue;
    const SlidingVariant variant = variant_of(SlidingMethod::bands, items);
    check(variant, extreme_kinds, StructuringElement::ball, {3, 2, 4}, {Grid({67, 35, 5}), type});
    check(variant, extreme_kinds, StructuringElement::ball, {25, 9, 1}, {Grid({29, 11, 3}), type});
    check(variant, extreme_kinds, StructuringElement::ball, {4, 3, 26}, {Grid({9, 7, 29}), type});
    if (full_run()) check(variant, extreme_kinds, StructuringElement::cross, {3, 2, 4}, {Grid({67, 35, 5}), type});
  }
}

TEST_CASE("a long cross takes a pass for each arm") {
  for (const int items : {1, 64}) {
    const SlidingVariant variant = variant_of(SlidingMethod::runs, items);
    check(variant, extreme_kinds, StructuringElement::cross, {18, 33, 2}, {Grid({43, 75, 7})});
    check(variant, extreme_kinds, StructuringElement::cross, {0, 0, 17}, {Grid({19, 3, 40})});
  }
}

TEST_CASE("a large ball over two values gives their extremes in three passes, also beyond the image") {
  const ImageInfo info{Grid({67, 23, 19}), PixelType::uint8};
  const Region all = whole(info.grid);
  std::vector<double> few(all.count());
  for (const Index& point : {Index{0, 0, 0}, {40, 22, 9}, {66, 3, 18}}) few[all.offset(point)] = 1;
  std::vector<double> most = few;
  for (double& value : most) value = 1 - value;
  for (const int items : {1, 64}) {
    const ForcedVariant forced(test_context(), variant_of(SlidingMethod::runs, items));
    for (const Statistic statistic : {Statistic::greatest, Statistic::least}) {
      const std::vector<double>& values = statistic == Statistic::greatest ? few : most;
      const Sliding filter{.statistic = statistic,
                           .element = StructuringElement::ball,
                           .radius = {40, 7, 7},
                           .input = info,
                           .output_type = info.type,
                           .bounds = all,
                           .values = SlidingValues::zero_or_one};
      REQUIRE(suits_masks(filter, items == 1));
      const AnyImage image = image_of(test_context(), info, values);
      for (const Region& region : {Region{{-2, 19, 5}, {71, 6, 2}}, {{30, -1, -2}, {5, 3, 22}}}) {
        CHECK(compute_region(sliding_plan("test", filter), test_context(), {image}, region) ==
              slid(filter, values, region));
      }
    }
  }
}

TEST_CASE("passes give a box's extremes and means, with no totals, few, and totals of totals") {
  // The forms differ in little but their sizes, and each is slow to compile.
  for (const int items :
       full_run() ? std::vector{1, 64} : std::vector{test_context().device().type == DeviceType::cpu ? 1 : 64}) {
    const SlidingVariant variant = variant_of(SlidingMethod::passes, items);
    for (const PixelType type : types_among(PixelType::float32)) {
      const auto check_box = [&](const Index& radius, const Grid& grid) {
        check(variant, all_kinds, StructuringElement::box, radius, {grid, type});
      };
      check_box({1, 4, 2}, Grid({19, 17, 11}));
      check_box({0, 35, 1}, Grid({19, 97, 3}));
      check_box({0, 0, 150}, Grid({17, 1, 331}));
      check_box({10, 6, 0}, Grid({53, 5}));
      check_box({600, 0, 0}, Grid({1601}));
      check_box({30, 0, 0}, Grid({23, 2, 2}));
    }
  }
}

TEST_CASE("passes average each component") {
  const SlidingVariant variant = variant_of(SlidingMethod::passes, 1);
  check(variant, means, StructuringElement::box, {10, 2, 1}, {Grid({29, 7, 5}), PixelType::float32, 3});
  check(variant, means, StructuringElement::box, {2, 0, 0}, {Grid({29, 7}), PixelType::float32, 2});
}

TEST_CASE("a plan takes no more scratch memory than it says, and a box no more than two volumes") {
  const ImageInfo info{Grid({160, 150, 140})};
  for (const std::int64_t radius : {4, 20, 139}) {
    CAPTURE(radius);
    const Context context;
    const AnyImage in = noise(context, info, 1);
    const AnyImage out(context, info);
    const Sliding filter{Statistic::greatest, {}, {radius, radius, radius}, false, info, info.type, whole(info.grid)};
    SlidingVariant variant = variant_of(SlidingMethod::passes, 1);
    variant.span = 1024;
    variant.effort = std::int64_t{1} << 40;
    const ForcedVariant forced(context, variant);
    const Plan plan = sliding_plan("test", filter);
    execute(plan, context, {in}, {.out = out});
    const std::uint64_t volume = bytes_of(info, filter.bounds);
    CHECK(context.buffers().stats().peak_in_use <= 2 * volume + plan.scratch(filter.bounds));
    CHECK(plan.scratch(filter.bounds) <= 2 * volume);
  }
}
