#include "cli/program.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("each real volume keeps its geometry through gaussian" * doctest::skip(!has_data())) {
  const Workspace work;
  for (const std::string name : {"ct-head-phantom.mha", "ct-head-small.mha", "ct-oblique.nii.gz", "mr-oblique.nii.gz",
                                 "mr-coronal.nrrd", "fluorescence-neurons.tif", "fluorescence-psf.tif"}) {
    CAPTURE(name);
    const auto input = std::filesystem::absolute(data_file("volumes/" + name));
    work.succeeds({"gaussian", input, name, "--sigma", "2", "--no-use-spacing", "--type", "float32"});
    const ImageInfo output = read_image_info(work / name);
    CHECK(output.type == PixelType::float32);
    CHECK(output.grid.matches(read_image_info(input).grid));
  }
}

TEST_CASE("a cut-off file of any format gives one line") {
  const Workspace work;
  work.put("out.mha", "old");
  for (const std::string name : {"a.nrrd", "a.nii", "a.nii.gz", "a.tif", "a.png"}) {
    work.put(name, noise(test_context(), {Grid({40, 30, name == "a.png" ? 1 : 5}), PixelType::uint16}, 1));
    const std::string whole = work.bytes(name);
    work.put(name, whole.substr(0, whole.size() * 6 / 10));
    work.fails(1, name + ": it is cut off", {"gaussian", name, "out.mha", "--sigma", "1"});
  }
}

TEST_CASE("a volume is no PNG, but its preview is") {
  const Workspace work;
  work.put("in.mha", noise(test_context(), {Grid({8, 8, 8}), PixelType::uint8}, 1));
  work.put("out.png", "old");
  work.fails(1, "PNG holds one slice, but the image is 8 x 8 x 8", {"gaussian", "in.mha", "out.png", "--sigma", "1"});
  work.succeeds({"preview", "in.mha", "out.png"});
  work.succeeds({"preview", "in.mha", "out.mha"});
  CHECK(values_of(work.image("out.png")) == values_of(work.image("out.mha")));
}
