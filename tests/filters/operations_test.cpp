#include "filters/operations.hpp"

#include "clvox/filters/gaussian.hpp"
#include "support/pieces.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("every operation gives a region, bit for bit, from only the input that it needs") {
  const AnyImage image = noise(test_context(), {Grid({41, 37, 29})}, 1);
  for (const detail::Operation& operation : detail::operations()) {
    CAPTURE(operation.name);
    const detail::Settings settings = operation.settings();
    for (const detail::Field& field : settings.fields) {
      if (const auto* other = std::get_if<std::optional<AnyImage>*>(&field.value)) **other = gaussian(image);
    }
    const AnyImage all = settings.apply(image, {});
    const detail::Plan plan = settings.plan(image.info(), std::nullopt);
    std::mt19937 random(2);
    for (int turn = 0; turn < 10; ++turn) {
      CAPTURE(turn);
      auto region = random_region(all.grid(), random);
      if (plan.widen) region = plan.widen(region);
      CHECK(largest_difference(compute_region(plan, image.context(), settings.inputs(image), region),
                               values_in(all, region)) == 0);
    }
  }
}
