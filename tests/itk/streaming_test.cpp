#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>
#include <itkMetaImageIO.h>

#include <cstdlib>
#include <fstream>
#include <numeric>

#include "itk/few_filters.hpp"

namespace clvox::test {
namespace {

void write_volume(const Volume* image, const std::filesystem::path& path, unsigned chunks = 1) {
  const auto writer = itk::ImageFileWriter<Volume>::New();
  writer->SetImageIO(itk::MetaImageIO::New());
  writer->SetInput(image);
  writer->SetFileName(path.string());
  writer->SetNumberOfStreamDivisions(chunks);
  writer->Update();
}

std::string bytes_in(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace

TEST_CASE("a region takes ITK's padding, and only that is uploaded") {
  const Session session(true, copying_context());
  const auto image = sample<Volume>(1, {23, 19, 40});
  const Volume::RegionType region({{9, 2, 30}}, {{4, 3, 2}});
  const ItkChain stock(image);
  stock.last->GetOutput()->SetRequestedRegion(region);
  stock.last->Update();
  const Volume::RegionType padded = image->GetRequestedRegion();

  const OurChain ours(image);
  ours.last->GetOutput()->SetRequestedRegion(region);
  session.transfers([&] { ours.last->Update(); });
  CHECK(image->GetRequestedRegion() == padded);
  CHECK(ours.last->GetOutput()->GetBufferedRegion() == region);
  CHECK(copying_context().buffers().stats().uploaded_bytes == 23 * 19 * padded.GetSize(2) * sizeof(float));
  CHECK(close_to(values_of_itk(*ours.last->GetOutput()), values_of_itk(*stock.last->GetOutput())));

  ours.last->GetOutput()->SetRequestedRegion(Volume::RegionType({{900, 2, 30}}, {{4, 3, 2}}));
  CHECK_THROWS_AS(ours.last->Update(), itk::InvalidRequestedRegionError);
}

TEST_CASE("a streamed result equals the whole one, and only the first chunk allocates") {
  // Seven chunks of 7 slices, and one of a single slice. Those of an odd size are not aligned.
  for (const std::int64_t width : {24, 23}) {
    const auto image = sample<Volume>(1, {width, 19, 50});
    const auto expected = updated(OurChain(image).last);
    for (const Context& context : {test_context(), copying_context()}) {
      for (const bool resident : {false, true}) {
        CAPTURE(width);
        CAPTURE(resident);
        const Session session(resident, context);
        context.buffers().trim();
        const OurChain chain(image);
        std::vector<std::array<std::uint64_t, 3>> taken;
        chain.last->AddObserver(itk::EndEvent(), [&](const itk::EventObject&) {
          const MemoryStats stats = context.buffers().stats();
          taken.push_back(
              {stats.allocations, stats.host_allocations, chain.first->GetOutput()->GetPixelContainer()->Capacity()});
        });
        const auto streamer = after<Streamer>(chain.last);
        streamer->SetNumberOfStreamDivisions(8);
        CHECK(updated(streamer) == expected);
        REQUIRE(taken.size() == 8);
        for (std::size_t i = 0; i < 3; ++i) CHECK(taken.back()[i] == taken.front()[i]);
      }
    }
  }
}

TEST_CASE("a streamed writer writes the same file") {
  const Session session(true);
  const ScratchFolder folder;
  const auto image = sample<Volume>(1, {24, 19, 50});
  const OurChain chain(image);
  write_volume(chain.last->GetOutput(), folder / "chunks.mha", 5);
  CHECK(clvox_itk::take_report().rows.at(1).runs == 5);
  chain.first->Modified();
  write_volume(chain.last->GetOutput(), folder / "whole.mha");
  const auto pixels = [&](const char* name) {
    const std::string all = bytes_in(folder / name);
    return all.substr(all.size() - 24 * 19 * 50 * sizeof(float));
  };
  CHECK((pixels("chunks.mha") == pixels("whole.mha")));
}

TEST_CASE("the example gives ITK's result, with no device too, and in resident mode moves the volume once each way") {
  const ScratchFolder folder;
  write_volume(sample<Volume>(1, {40, 35, 30}), folder / "in.mha");
  const auto run = [&](const std::string& mode, const std::string& variable = "") {
    const std::string out = (folder / (mode + ".mha")).string();
    const std::string command = "CLVOX_ITK=always " + variable + " CLVOX_ITK_REPORT=1 '" CLVOX_ITK_EXAMPLE "' '" +
                                (folder / "in.mha").string() + "' '" + out + "' " + mode + " 2>'" +
                                (folder / mode).string() + "'";
    REQUIRE(std::system(command.c_str()) == 0);
    const auto reader = itk::ImageFileReader<Volume>::New();
    reader->SetImageIO(itk::MetaImageIO::New());
    reader->SetFileName(out);
    return updated(reader);
  };
  const auto count = [&](const std::string& mode, const std::string& text) {
    const std::string report = bytes_in(folder / mode);
    int found = 0;
    for (auto at = report.find(text); at != std::string::npos; at = report.find(text, at + 1)) ++found;
    return found;
  };
  const auto expected = run("itk");
  const auto marked = std::count(expected.begin(), expected.end(), 255.0);
  CHECK((marked > 4000 && marked < 38000));
  for (const char* mode : {"default", "resident"}) {
    const auto mask = run(mode);
    // Only a gradient within rounding of the threshold may fall on the other side.
    CHECK(std::inner_product(mask.begin(), mask.end(), expected.begin(), 0, std::plus(), std::not_equal_to()) <= 2);
  }
  CHECK(count("itk", " up, ") == 0);
  CHECK(count("default", "(1 up, 1 down)") == 3);
  for (const char* transfers : {"(1 up, 0 down)", "(0 up, 0 down)", "(0 up, 1 down)"})
    CHECK(count("resident", transfers) == 1);

  CHECK(run("default", "OCL_ICD_FILENAMES= OCL_ICD_VENDORS=absent.icd") == expected);
  CHECK(count("default", "because clvox: no OpenCL device") == 3);
  CHECK(run("default", "CLVOX_ITK= XDG_CACHE_HOME='" + (folder / "cache").string() + "'") == expected);
  CHECK(count("default", "by ITK on the CPU") == 3);
  CHECK(run("default", "CLVOX_ITK=off") == expected);
  CHECK(count("default", "ImageFilter") == 0);
}

}  // namespace clvox::test
