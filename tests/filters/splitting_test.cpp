// Split results against unsplit ones, which the other tests compare with ITK.

#include <fmt/core.h>

#include <algorithm>

#include "clvox/clvox.hpp"
#include "filters/operation_cases.hpp"
#include "filters/samples.hpp"
#include "filters/segmentation/segmentation_support.hpp"
#include "plan/graph.hpp"
#include "support/pieces.hpp"
#include "support/two_devices.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

using Numbers = std::vector<double>;
using Run = std::function<Numbers(const AnyImage&)>;

/// A computation whose result must not depend on the memory budget.
struct SplitCheck {
  std::string name;
  Numbers pixels;
  Run run;
  double tolerance;  ///< Over the range.
};

// Two contexts on one device stand for two devices.
Context devices_for_splitting(int count) {
  return count == 1 ? test_context() : Context({.device = test_device_twice(), .cache_directory = ""});
}

Numbers noise_pixels() { return values_of(noise(test_context(), {case_grid()}, 1)); }

std::vector<SplitCheck> checks_of_operations(int devices) {
  std::vector<SplitCheck> checks;
  for (const detail::Operation& operation : detail::filters()) {
    const OperationCases& cases = cases_of(operation);
    for (const SplitCase& each : cases.split) {
      if (devices > 1 && !each.on_two_devices && !full_run()) continue;
      const auto run = [&operation, &each](const AnyImage& image) {
        OperationRunner runner = default_runner(operation, image);
        for (const OptionSetter& set : each.options) set(runner, image);
        image.context().buffers().reset_stats();  // Making the further images does not count.
        return values_of(runner.bound().apply(image, {}));
      };
      checks.push_back({fmt::format("{} {}", operation.name, &each - cases.split.data()),
                        each.pixels.empty() ? noise_pixels() : each.pixels, run, cases.tolerance});
    }
  }
  return checks;
}

Numbers numbers_of(const Statistics& of) {
  return {static_cast<double>(of.count), of.minimum, of.maximum, of.mean, std::sqrt(of.variance)};
}

Run label_columns(const std::function<Numbers(const LabelRow&)>& columns) {
  return [=](const AnyImage& labels) {
    Numbers all;
    for (const LabelRow& row : label_statistics(labels, {noise(labels.context(), labels.info(), 2)}).rows)
      std::ranges::copy(columns(row), std::back_inserter(all));
    return all;
  };
}

std::vector<SplitCheck> checks_of_reductions() {
  const Numbers values = noise_pixels();
  const Numbers labels = speckle(case_grid(), 0.3, 2000, 1);
  const auto counts = [](const AnyImage& image) {
    const Histogram found = histogram(image);
    return Numbers(found.counts.begin(), found.counts.end());
  };
  const auto shapes = [](const LabelRow& row) {
    Numbers all{static_cast<double>(row.label), static_cast<double>(row.size), row.physical_size,
                row.intensity.minimum};
    for (int axis = 0; axis < 3; ++axis) {
      all.insert(all.end(), {row.centroid.at(axis), static_cast<double>(row.first.at(axis)),
                             static_cast<double>(row.last.at(axis))});
    }
    return all;
  };
  return {
      {"statistics", values, [](const AnyImage& image) { return numbers_of(statistics(image)); }, 1e-7},
      {"histogram", values, counts, 0},
      {"labels' shapes", labels, label_columns(shapes), 0},
      {"labels' values", labels, label_columns([](const LabelRow& row) { return numbers_of(row.intensity); }), 1e-12}};
}

void check_splitting(const std::vector<SplitCheck>& checks, int devices) {
  const Context context = devices_for_splitting(devices);
  const ImageInfo info{case_grid()};
  const auto slice = static_cast<double>(info.bytes()) / static_cast<double>(info.grid.size(2));
  std::mt19937 random(devices);
  for (const SplitCheck& each : checks) {
    context.buffers().set_budget(0);
    const Numbers expected = each.run(image_of(context, info, each.pixels));
    CAPTURE(each.name);
    CHECK(std::ranges::min(expected) < std::ranges::max(expected));
    // From a few slices to most of the input, and then with room for the input but perhaps not for the rest.
    for (int turn = 0; turn < (full_run() ? 8 : 3 - devices); ++turn) {
      const bool tight = turn % 2 == 0;
      const double slices = (tight ? 4 : 30) * std::pow(tight ? 6 : 3, std::uniform_real_distribution()(random));
      const auto budget = static_cast<std::uint64_t>(slices * slice);
      CAPTURE(budget);
      context.buffers().set_budget(budget);
      const AnyImage image = image_of(context, info, each.pixels);
      context.buffers().reset_stats();
      CHECK(over_range(each.run(image), expected) <= each.tolerance);
      const MemoryStats memory = context.buffers().stats();
      CHECK(memory.peak_in_use <= budget);
      if (tight && devices == 1) CHECK(memory.uploads > 1);
    }
  }
  context.buffers().set_budget(0);
}

}  // namespace

TEST_CASE("every operation gives the same pixels when it is split") { check_splitting(checks_of_operations(1), 1); }

TEST_CASE("operations give the same pixels on two devices") { check_splitting(checks_of_operations(2), 2); }

TEST_CASE("reductions give the same numbers when they are split") {
  for (const int devices : {1, 2}) check_splitting(checks_of_reductions(), devices);
}

TEST_CASE("operations that cannot be split say what they need, and that is enough") {
  const Context context = test_context();
  for (const detail::Operation& operation : detail::filters()) {
    if (!cases_of(operation).split.empty()) continue;
    CAPTURE(operation.name);
    context.buffers().set_budget(100'000);
    const AnyImage image = noise(context, {case_grid()}, 1);
    const OperationRunner runner = default_runner(operation, image);
    const std::string message = thrown<OutOfMemory>([&] { runner.bound().apply(image, {}); });
    REQUIRE(message.find("iB at once but the budget on ") != std::string::npos);
    const double unit = message.find(" KiB at once") != std::string::npos ? 0x1p10 : 0x1p20;
    context.buffers().set_budget(std::llround((std::stod(message.substr(message.find("needs ") + 6)) + 0.05) * unit));
    CHECK_NOTHROW(runner.bound().apply(image, {}));
  }
  context.buffers().set_budget(0);
}

TEST_CASE("every operation gives a region from inputs that hold more than it needs" * doctest::skip(!full_run())) {
  const AnyImage image = noise(test_context(), {case_grid()}, 1);
  std::mt19937 random(3);
  for (const detail::Operation& operation : detail::filters()) {
    CAPTURE(operation.name);
    const OperationRunner runner = default_runner(operation, image);
    const AnyImage all = runner.bound().apply(image, {});
    const auto [plan, inputs] = last_pass(runner.bound(), image);
    if (plan.widen) continue;
    const detail::Region region = random_region(all.grid(), random);
    const AnyImage part(image.context(), {Grid({region.count()}), all.type(), all.components()});
    detail::execute_pieces(plan, {inputs.begin(), inputs.end()}, {{part.buffer(), all.info(), region}}, {});
    CHECK(values_of(part) == values_in(all, region));
  }
}
