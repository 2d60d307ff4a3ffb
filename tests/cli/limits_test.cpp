#include "cli/program.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("sizes and numbers of views beyond the limits are refused") {
  const Workspace work;
  work.fails(1, "the limit is 2^48", {"phantom", "--size", "100000", "--spacing", "1", "--volume", "a.mha"});
  work.fails(1, "at most 1048576", {"geometry", "a.xml", "--views", "1000000000", "--parallel"});
  work.put("scan.mha", noise(test_context(), {Grid({4, 4, 8})}, 1));
  work.fails(1, "the limit is 2^48", {"fdk", "scan.mha", "a.mha", "--parallel", "--center", "1.5", "--size", "100000"});
}
