#include "filters/operations.hpp"

#include "support/pieces.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("every operation gives a region, bit for bit, from only the input that it needs") {
  const AnyImage image = noise(test_context(), {Grid({41, 37, 29})}, 1);
  for (const detail::Operation& operation : detail::operations()) {
    CAPTURE(operation.name);
    const detail::Plan plan = operation.settings().plan(image.info(), std::nullopt);
    const AnyImage all = detail::execute(plan, image.context(), {image}, {});
    std::mt19937 random(2);
    for (int turn = 0; turn < 10; ++turn) {
      CAPTURE(turn);
      const auto region = random_region(all.grid(), random);
      CHECK(largest_difference(compute_region(plan, image.context(), {image}, region), values_in(all, region)) == 0);
    }
  }
}
