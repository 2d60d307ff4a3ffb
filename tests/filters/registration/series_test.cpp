#include <algorithm>
#include <cmath>

#include "clvox/registration/register.hpp"
#include "clvox/registration/transforms.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

/// Waves in a soft disc, moved along x and y.
AnyImage drifted_waves(double right, double down) {
  const Grid grid({90, 70});
  std::vector<double> values;
  for (std::int64_t i = 0; i < grid.count(); ++i) {
    const std::int64_t row = i / 90;
    const double x = static_cast<double>(i % 90) - 45 - right;
    const double y = static_cast<double>(row) - 35 - down;
    const double waves = 3 + std::sin(x / 3 + y / 7) + std::cos(x * y / 90 + y / 4);
    values.push_back(waves / (1 + std::exp(std::hypot(x, y) - 26)));
  }
  return image_of(test_context(), {grid}, values);
}

}  // namespace

TEST_CASE("register_series takes the reference's points to each volume's, and reports rising progress") {
  const std::vector<AnyImage> volumes{drifted_waves(-2.5, 1), drifted_waves(0, 0), drifted_waves(4, -3.25)};
  std::vector<double> reported;
  const auto progress = [&](double done) {
    reported.push_back(done);
    return true;
  };
  const std::vector<Registration> found = register_series(volumes, {.reference = 1}, {.progress = progress});
  REQUIRE(found.size() == 3);
  const std::vector<std::vector<double>> expected{{37.5, 31}, {40, 30}, {44, 26.75}};
  for (std::size_t i = 0; i < found.size(); ++i) {
    CAPTURE(i);
    CHECK(largest_difference(map_points(found[i].transform, {40, 30}), expected[i]) < 0.05);
  }
  CHECK((std::ranges::is_sorted(reported) && reported.back() == 1));
}

TEST_CASE("register_series names a bad reference, and the volume that fails") {
  const AnyImage waves = drifted_waves(0, 0);
  const AnyImage flat = image_of(test_context(), waves.info(), std::vector<double>(waves.grid().count(), 3));
  CHECK_REFUSED(InvalidArgument, "the number of volumes is 1", register_series({waves}));
  CHECK_REFUSED(InvalidArgument, "reference is 2", register_series({waves, waves}, {.reference = 2}));
  CHECK_REFUSED(InvalidArgument, "(volume 1)", register_series({waves, flat}));
}
