#include "cli/program.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("label-statistics writes its table whole or not at all") {
  const Workspace work;
  const Grid grid({5, 1}, {.spacing = {2, 3}});
  work.put("in.mha", image_of(test_context(), {grid}, {1, 4, 0, 0, 8}));
  work.put("other.mha", noise(test_context(), {Grid({4, 1})}, 1));
  work.succeeds({"label", "in.mha", "labels.mha"});
  work.succeeds({"label-statistics", "labels.mha", "out.csv", "--intensity", "in.mha"});
  CHECK(work.bytes("out.csv").ends_with("variance\n1,2,12,1,0,0,0,1,0,1,4,5,2.5,4.5\n2,1,6,8,0,4,0,4,0,8,8,8,8,0\n"));
  work.succeeds({"label-statistics", "labels.mha", "out.csv"});
  CHECK(work.bytes("out.csv").ends_with("last_y\n1,2,12,1,0,0,0,1,0\n2,1,6,8,0,4,0,4,0\n"));

  work.fails(1, "the intensity image", {"label-statistics", "labels.mha", "out.csv", "--intensity", "other.mha"});
  work.fails(1, "missing.mha", {"label-statistics", "missing.mha", "new.csv"});
  work.fails(1, "nowhere", {"label-statistics", "labels.mha", "nowhere/out.csv"});
}
