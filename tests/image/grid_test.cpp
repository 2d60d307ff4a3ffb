#include <cmath>

#include "image/checks.hpp"
#include "support/support.hpp"

using namespace clvox;

TEST_CASE("a grid places its pixels as ITK does") {
  const Grid grid({4, 5, 6},
                  {.spacing = {0.5, 2, 3}, .origin = {10, 20, 30}, .direction = {0, -1, 0, 1, 0, 0, 0, 0, 1}});
  CHECK(grid.count() == 120);
  CHECK(grid.point({2, 1, 1}) == std::array<double, 3>{8, 21, 33});
  CHECK(Grid(grid.sizes(), grid.options()).matches(grid));
}

TEST_CASE("the axes that a grid lacks are one pixel thick") {
  const Grid line({7}, {.spacing = 2.0, .origin = 3.0});
  CHECK(line.axes() == 1);
  CHECK(line.size(2) == 1);
  CHECK(line.spacing(1) == 1);
  CHECK(line.origin(1) == 0);
  CHECK(line.direction(2, 2) == 1);
}

TEST_CASE("a centred grid has its middle at the origin") {
  CHECK(Grid::centered({4, 5}, {0.5, 2}).point({1.5, 2, 0}) == std::array<double, 3>{0, 0, 0});
}

TEST_CASE("a grid refuses what cannot be one") {
  CHECK_REFUSED(InvalidArgument, "size along y is 0", Grid({3, 0}));
  CHECK_REFUSED(InvalidArgument, "1 to 3 axes", Grid({1, 2, 3, 4}));
  CHECK_REFUSED(InvalidArgument, "spacing is -1", Grid({3, 3}, {.spacing = -1.0}));
  CHECK_REFUSED(InvalidArgument, "origin along x is nan", Grid({3, 3}, {.origin = {NAN, 0}}));
  CHECK_REFUSED(InvalidArgument, "3 values for 2 axes", Grid({3, 3}, {.spacing = {1, 1, 1}}));
  CHECK_REFUSED(InvalidArgument, "no inverse", Grid({3, 3}, {.direction = {1, 1, 1, 1}}));
  CHECK_REFUSED(InvalidArgument, "more than any memory", Grid({1LL << 32, 1LL << 32, 2}));
}

TEST_CASE("grids match through rounding in a file, but not half a pixel apart") {
  const auto at = [](double origin) { return Grid({100, 100}, {.spacing = 4.0, .origin = origin}); };
  CHECK(at(-341.66461).matches(at(-341.66462)));
  CHECK_REFUSED(InvalidArgument, "origin of a is (-341, -341) but that of b is (-339, -339)",
                detail::require_same_grid("test", "a", at(-341), "b", at(-339)));
  CHECK_REFUSED(InvalidArgument, "spacing", detail::require_same_grid("test", "a", at(0), "b", Grid({100, 100})));
  CHECK_REFUSED(InvalidArgument, "size", detail::require_same_grid("test", "a", at(0), "b", Grid({100, 99})));
}
