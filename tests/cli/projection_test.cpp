#include "cli/program.hpp"
#include "clvox/tomo/geometry_file.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

// The centre of mass of a picture, in physical coordinates.
std::vector<double> centroid_of(const AnyImage& picture) {
  const Grid& grid = picture.grid();
  const std::vector<double> values = values_of(picture);
  double mass = 0;
  std::vector<double> moments(2);
  for (int row = 0; row < grid.size(1); ++row) {
    for (int column = 0; column < grid.size(0); ++column) {
      const double value = values[row * grid.size(0) + column];
      mass += value;
      for (std::size_t i = 0; i < 2; ++i) moments[i] += value * grid.point({1.0 * column, 1.0 * row, 0})[i];
    }
  }
  return {moments[0] / mass, moments[1] / mass};
}

}  // namespace

TEST_CASE("project gives a block's chords") {
  const Workspace work;
  work.put("block.mha", image_of(test_context(), {Grid::centered({5, 6, 9}, 2.0)}, std::vector(270, 0.5)));
  write_geometry(Geometry({{100, 200, 0}, {100, 200, 90}}), work / "two.xml");
  const Words project{"project", "block.mha", "views.mha", "--geometry", "two.xml", "--detector", "1"};
  work.fails(2, "--pixel", project);
  work.succeeds(project + Words{"--pixel", "1"});
  CHECK(largest_difference(values_of(work.image("views.mha")), {8, 4}) < 1e-4);
}

TEST_CASE("drr shows a bead where the pose puts it") {
  const Workspace work;
  const Grid grid({21, 21, 21}, {.origin = {90, 190, 290}});
  std::vector<double> units(grid.count(), -1000);
  units[(13 * 21 + 12) * 21 + 15] = 1000;  // At (5, 2, 3) from the middle.
  work.put("ct.mha", image_of(test_context(), {grid, PixelType::int16}, units));
  write_geometry(Geometry({CircularView{}}), work / "along_z.xml");
  const Words drr{"drr", "ct.mha", "out.mha", "--geometry", "along_z.xml", "--detector", "21", "--pixel", "1"};
  const auto lands_at = [&](const Words& flags, const std::vector<double>& expected) {
    work.succeeds(drr + flags);
    return largest_difference(centroid_of(work.image("out.mha")), expected) < 1e-3;
  };
  CHECK(lands_at({"--water", "0.1"}, {5, 2}));
  CHECK(values_of(work.image("out.mha"))[12 * 21 + 15] == doctest::Approx(0.2));
  CHECK(lands_at({"--isocenter", "101,204,300"}, {4, -2}));
  CHECK(lands_at({"--rotate", "90,0,90"}, {3, 5}));  // By way of (5, -3, 2).
  work.put("pose.tfm",
           "#Insight Transform File V1.0\nTransform: TranslationTransform_double_3_3\nParameters: 103 200 300\n"
           "FixedParameters:\n");
  CHECK(lands_at({"--transform", "pose.tfm"}, {2, 2}));
  work.fails(2, "whole pose", drr + Words{"--transform", "pose.tfm", "--rotate", "1,2,3"});
  work.fails(1, "water is -1", drr + Words{"--water", "-1"});
}
