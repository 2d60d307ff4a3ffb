#include <algorithm>
#include <limits>
#include <numeric>

#include "cli/program.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

const Words preview{"preview", "in.mha", "out.mha"};

int level_at(const AnyImage& picture, std::int64_t x, std::int64_t y) {
  return picture.read<std::uint8_t>()[y * picture.grid().size(0) + x];
}

}  // namespace

TEST_CASE("preview shows the three central slices in proportion") {
  const Workspace work;
  std::vector<double> indices(64);
  std::iota(indices.begin(), indices.end(), 0);
  work.put("in.mha", image_of(test_context(), {Grid({4, 4, 4}, {.spacing = {1.0, 2.0, 4.0}})}, indices));
  work.succeeds(preview + Words{"--window", "-100,155"});
  const AnyImage picture = work.image("out.mha");
  // x, y and z are 128, 256 and 512 long. The panels begin at 0, 136 and 272, and z points up.
  REQUIRE(picture.grid().sizes() == std::vector<std::int64_t>{528, 512});
  const auto voxel = [](int x, int y, int z) { return 100 + x + 4 * y + 16 * z; };
  CHECK(level_at(picture, 0, 127) == 0);
  CHECK(level_at(picture, 0, 128) == voxel(0, 0, 2));
  CHECK(level_at(picture, 127, 200) == voxel(3, 1, 2));
  CHECK(level_at(picture, 136, 0) == voxel(0, 2, 3));
  CHECK(level_at(picture, 527, 511) == voxel(2, 3, 0));
}

TEST_CASE("the default window ignores outliers and NaN") {
  const Workspace work;
  std::vector<double> values(32 * 32, 15);
  std::fill_n(values.begin(), 32, 10);
  std::fill_n(values.begin() + 32, 32, 35);
  std::fill_n(values.begin() + 64, 32, std::numeric_limits<double>::quiet_NaN());
  values.back() = 1e9;
  work.put("in.mha", image_of(test_context(), {Grid({32, 32})}, values));
  work.succeeds(preview);
  const AnyImage picture = work.image("out.mha");
  REQUIRE(picture.grid().sizes() == std::vector<std::int64_t>{512, 512});
  CHECK(std::vector{level_at(picture, 0, 0), level_at(picture, 0, 16), level_at(picture, 0, 32),
                    level_at(picture, 0, 48)} == std::vector{0, 255, 0, 51});
}

TEST_CASE("a lone bright pixel shows, and colours stay colours") {
  const Workspace work;
  std::vector<double> values(32 * 32 * 3);
  values[1] = 0.25;
  work.put("in.mha", image_of(test_context(), {Grid({32, 32}), PixelType::float32, 3}, values));
  work.succeeds(preview);
  const auto shown = values_of(work.image("out.mha"));
  CHECK(std::vector(shown.begin(), shown.begin() + 3) == std::vector<double>{0, 255, 0});
}

TEST_CASE("a bad window is refused") {
  const Workspace work;
  work.fails(2, "--window takes 2 values", preview + Words{"--window", "3"});
  work.fails(1, "the window is 3,1", preview + Words{"--window", "3,1"});
}

TEST_CASE("--labels draws each label's outline in a colour of its own, and leaves the rest gray") {
  const Workspace work;
  const Grid grid({8, 8});
  std::vector<double> labels(64);
  for (const int y : {2, 3, 4}) {
    std::fill_n(labels.begin() + 8 * y + 1, 3, 7);
    std::fill_n(labels.begin() + 8 * y + 4, 2, 70000);
  }
  work.put("in.mha", image_of(test_context(), {grid}, std::vector<double>(64, 100)));
  work.put("labels.mha", image_of(test_context(), {grid, PixelType::uint32}, labels));
  work.succeeds(preview + Words{"--window", "0,255", "--labels", "labels.mha"});
  const AnyImage picture = work.image("out.mha");
  REQUIRE(picture.components() == 3);
  const auto shown = values_of(picture);
  const auto colour_at = [&](std::ptrdiff_t x, std::ptrdiff_t y) {
    return std::vector(shown.begin() + 3 * (512 * y + x), shown.begin() + 3 * (512 * y + x + 1));
  };
  // A pixel is 64 wide in the picture, so the labels meet between 255 and 256.
  const std::vector<double> gray(3, 100);
  for (const int x : {63, 65, 254, 257, 382, 384}) CHECK(colour_at(x, 200) == gray);
  CHECK(colour_at(64, 200) != gray);
  CHECK(colour_at(255, 200) == colour_at(64, 200));
  CHECK(colour_at(100, 128) == colour_at(64, 200));
  CHECK(colour_at(256, 200) != gray);
  CHECK(colour_at(256, 200) != colour_at(255, 200));
  CHECK(colour_at(383, 319) == colour_at(256, 200));

  work.put("labels.mha", image_of(test_context(), {Grid({16, 4})}, labels));
  work.fails(1, "but the labels are", preview + Words{"--labels", "labels.mha"});
}

TEST_CASE("--labels outlines an object in all three slices of a volume") {
  const Workspace work;
  std::vector<double> labels(64);
  labels[2 + 4 * 2 + 16 * 2] = 1;
  work.put("in.mha", image_of(test_context(), {Grid({4, 4, 4})}, std::vector<double>(64)));
  work.put("labels.mha", image_of(test_context(), {Grid({4, 4, 4}), PixelType::uint8}, labels));
  work.succeeds(preview + Words{"--window", "0,1", "--labels", "labels.mha"});
  const auto shown = values_of(work.image("out.mha"));
  int coloured = 0;
  for (std::size_t i = 0; i < shown.size(); i += 3) coloured += shown[i] + shown[i + 1] + shown[i + 2] > 0 ? 1 : 0;
  CHECK(coloured == 3 * 4 * 127);  // The voxel is a square of 128.
}
