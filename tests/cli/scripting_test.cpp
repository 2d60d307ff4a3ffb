// --json, info, and the flags that say how to read an image.

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/program.hpp"
#include "io/file_samples.hpp"

using namespace clvox;
using namespace clvox::test;
using nlohmann::json;

namespace {

json json_from(const Workspace& work, const Words& arguments, int status = 0) {
  const Outcome outcome = work.run(arguments + Words{"--json"});
  REQUIRE_MESSAGE(outcome.status == status, outcome.err);
  return json::parse(outcome.out);
}

}  // namespace

TEST_CASE("info describes a file without a device, under keys that stay") {
  const Workspace work;
  const std::string name = "a \"b\"\\\n\xFF.mha";
  work.put(name,
           "NDims = 2\nDimSize = 2 1\nOffset = 1 2\nTransformMatrix = 0 1 -1 0\nElementType = "
           "MET_SHORT\nElementDataFile = LOCAL\nabcd");
  const Setting no_drivers{.environment = {"OCL_ICD_VENDORS=" + work.path().string(), "OCL_ICD_FILENAMES="}};
  CHECK_HAS(work.succeeds({"info", name}, no_drivers).out,
            "size       2 x 1\ntype       int16 (4 bytes)\nspacing    1, 1 (not in the file");
  CHECK(json::parse(work.succeeds({"info", name, "--json"}, no_drivers).out) == json::parse(R"({
    "path": "a \"b\"\\\n\ufffd.mha", "format": "MetaImage", "size": [2, 1], "type": "int16", "components": 1, "bytes": 4,
    "spacing": [1, 1], "has_spacing": false, "origin": [1, 2], "direction": [[0, -1], [1, 0]], "channels": 1, "times": 1,
    "unit": "none", "content": "quantity", "channel_names": [], "time_step": null, "label_names": {},
    "series": [], "scan": null, "outputs": [], "notes": [], "warnings": [], "error": null})"));

  for (int i = 0; i < 4; ++i) {
    work.put(std::to_string(i) + ".dcm", dicom_slice(i % 2, {i, i}, {{0x0020'0011, {"IS", i < 2 ? "3" : "4"}}}));
  }
  CHECK_HAS(work.succeeds({"info", "."}).out, "series     3: 2 images (shown)\n           4: 2 images\n");
  work.fails(1, "choose one (--series)", {"cast", ".", "out.mha"});
  CHECK(json_from(work, {"statistics", ".", "--series", "4"})["mean"] == 2.5);
}

TEST_CASE("--json gives one object for results, for written files and for failures") {
  const Workspace work;
  work.put("a.mha", image_of(test_context(), {Grid({4})}, {1, 1, 0, 2}));
  work.put("b.mha", image_of(test_context(), {Grid({4})}, {1, 1, 0, 4}));
  work.put("nan.mha", image_of(test_context(), {Grid({2})}, {INFINITY, -INFINITY}));
  CHECK(json_from(work, {"--version"})["version"].is_string());
  CHECK(json_from(work, {"devices"})["devices"].size() == list_devices().size());
  CHECK(json_from(work, {"statistics", "nan.mha"}).at("mean").is_null());
  CHECK(json_from(work, {"histogram", "a.mha", "--bins", "2", "--lower", "0", "--upper", "3"})["counts"] == json{3, 1});
  const json written = json_from(work, {"run", "a.mha", "c.mha", "cast"});
  CHECK(written["outputs"] == json{"c.mha"});
  CHECK(written["ran_on"] == json{test_context().device().name});
  const json compared = json_from(work, {"compare", "a.mha", "b.mha", "--tolerance", "0.1"}, 1);
  CHECK(compared["largest_share"] == 0.5);
  CHECK(compared["rms"] == 1);
  CHECK_HAS(compared["error"].get<std::string>(), "above the tolerance");
  CHECK_HAS(json_from(work, {"gausian"}, 2)["error"].get<std::string>(), "is no command");
  const json report = json_from(work, {"selftest", "--only", "staged-transfers$"})["reports"][0];
  CHECK(report["ok"] == 1);
  CHECK(report["checks"][0]["difference"] == 0);
  if (!full_run()) return;

  CHECK(json_from(work, {"label-statistics", "a.mha", "a.csv"})["labels"][0]["centroid"] == json{0.5});
  CHECK(json_from(work, {"tune", "--seconds", "1e-9"})["choices"][0]["best"].is_null());
  work.succeeds({"geometry", "g.xml", "--views", "36", "--parallel"});
  work.succeeds({"phantom", "--size", "16", "--spacing", "1", "--geometry", "g.xml", "--detector", "24", "--pixel", "1",
                 "--projections", "p.mha"});
  CHECK(std::abs(json_from(work, {"center", "p.mha", "--geometry", "g.xml"})["center"].get<double>() - 11.5) < 0.25);
  CHECK(json_from(work,
                  {"solve", "p.mha", "v.mha", "--geometry", "g.xml", "--iterations", "2", "--residuals"})["residuals"]
            .size() == 2);
}

#ifdef CLVOX_HAVE_TIFF
TEST_CASE("--channel and --input-spacing reach each image that needs them") {
  const Workspace work;
  work.put("two.tif", tiff_pages("ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n", {1, 2, 3, 4}));
  work.succeeds({"cast", "two.tif", "a.mha"});
  CHECK(json_from(work, {"info", "a.mha"})["channels"] == 2);
  work.succeeds({"run", "two.tif", "a.mha", "--channel", "1", "cast", "--input-spacing", "2,2,5"});
  CHECK(values_of(work.image("a.mha")) == std::vector<double>{2, 4});
  CHECK(work.image("a.mha").grid().matches(Grid({1, 1, 2}, {.spacing = {2.0, 2.0, 5.0}})));
  const Words flags{"--channel", "1", "--input-spacing", "2,2,5", "--tolerance", "0"};
  work.succeeds(Words{"compare", "a.mha", "two.tif"} + flags);
  work.succeeds(Words{"compare", "two.tif", "a.mha"} + flags);
  work.fails(1, "it has no channel 1", Words{"compare", "a.mha", "a.mha"} + flags);
  CHECK(json_from(work, {"info", "two.tif"})["channels"] == 2);
}
#endif
