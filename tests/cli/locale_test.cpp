#include "cli/program.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("flags, files and printed numbers ignore the locale, and files take any name") {
  const Workspace work;
  const Setting german{{"LC_ALL=de_DE.UTF-8", "XDG_CACHE_HOME=" + (work / "Größe 日本").string()}};
  work.succeeds({"geometry", "Maß é.xml", "--views", "2", "--sid", "1234.5", "--sdd", "2000"}, german);
  CHECK_HAS(work.bytes("Maß é.xml"), ">1234.5<");
  work.fails(2, "not a number", {"geometry", "a.xml", "--views", "2", "--sid", "1234,5", "--sdd", "2000"}, german);
  work.put("Maß é.mhd", image_of(test_context(), {Grid({2})}, {0.25, 1234.5}));
  CHECK_HAS(work.succeeds({"statistics", "Maß é.mhd"}, german).out, "0.25,1234.5,");
  work.succeeds({"tune", "--forget"}, german);
  CHECK(std::filesystem::exists(work / "Größe 日本/clvox/tuning"));
}
