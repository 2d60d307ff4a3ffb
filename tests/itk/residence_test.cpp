#include <itkImageRegionConstIterator.h>

#include <future>

#include "clvox/itk/convert.hpp"
#include "itk/few_filters.hpp"

namespace clvox::test {
namespace {

bool is_on_device(const itk::DataObject* image) { return clvox_itk::detail::residence_of(*image)->on_device(); }

// By a way that no virtual function sees.
std::vector<double> unannounced(const Volume& image) {
  const float* first = &(*image.GetPixelContainer())[0];
  return {first, first + image.GetPixelContainer()->Size()};
}

}  // namespace

TEST_CASE("an image stays on the device if ITK would release it, or in resident mode") {
  const auto image = sample<Volume>();
  const auto expected = updated(ItkChain(image).last);
  for (const Context& context : {test_context(), copying_context()}) {
    context.buffers().trim();  // Making the sample left host memory in the cache.
    for (const auto& [resident, release, crossings] :
         {std::tuple{false, false, 3}, {false, true, 1}, {true, false, 1}}) {
      const Session session(resident, context);
      std::vector<double> result;
      // The chain's end is within the count: it must download nothing.
      CHECK(session.transfers([&, flag = release] {
        const OurChain chain(image);
        chain.first->SetReleaseDataFlag(flag);
        chain.middle->SetReleaseDataFlag(flag);
        chain.last->Update();
        result = unannounced(*chain.last->GetOutput());
        CHECK(chain.first->GetOutput()->GetDataReleased() == flag);
      }) == std::pair(crossings, crossings));
      CHECK(close_to(result, expected));
      CHECK(context.buffers().stats().host_bytes == 0);
    }
  }
}

TEST_CASE("a resident image shows its pixels to every access that ITK lets it see") {
  const Session session(true, copying_context());
  const auto image = sample<Volume>();
  const auto expected = updated(ItkChain(image).middle);
  auto chain = std::make_optional<OurChain>(image);
  chain->last->Update();
  const Volume::Pointer middle = chain->middle->GetOutput();
  REQUIRE(is_on_device(middle));
  const auto time = middle->GetMTime();

  SUBCASE("Update") { middle->Update(); }
  SUBCASE("an iterator") { itk::ImageRegionConstIterator<Volume>(middle, middle->GetBufferedRegion()).GoToBegin(); }
  SUBCASE("GetBufferPointer, from several threads, which modifies nothing") {
    CHECK(session.transfers([&] {
      std::array<std::future<const float*>, 4> pointers;
      for (auto& each : pointers)
        each = std::async(std::launch::async, [&] { return std::as_const(*middle).GetBufferPointer(); });
      for (auto& each : pointers) CHECK(each.get() != nullptr);
      chain->last->Update();
    }) == std::pair(0, 1));
    CHECK(middle->GetMTime() == time);
  }
  SUBCASE("DisconnectPipeline") {
    middle->DisconnectPipeline();
    CHECK(close_to(updated(chain->middle), expected));
  }
  SUBCASE("the end of its filter") { chain.reset(); }
  SUBCASE("a graft onto a filter's output") { Cut::New()->GraftOutput(middle); }
  SUBCASE("ReleaseData, and Update") {
    middle->ReleaseData();
    CHECK_FALSE(is_on_device(middle));
    middle->Update();
  }
  CHECK(close_to(unannounced(*middle), expected));
}

TEST_CASE("new pixels for a resident image replace those on the device") {
  const Session session(true);
  const auto other = sample<Volume>(2);
  const OurChain chain(sample<Volume>());
  chain.last->Update();
  SUBCASE("Graft") { chain.first->GraftOutput(other); }
  SUBCASE("SetPixelContainer") { chain.first->GetOutput()->SetPixelContainer(other->GetPixelContainer()); }
  const auto expected = after<Edges::Superclass>(other);
  chain.middle->Modified();
  CHECK(close_to(updated(chain.middle), updated(expected)));
}

TEST_CASE("a result arrives in the memory that was grafted, or in the input's if the filter is in place") {
  for (const bool resident : {false, true}) {
    const Session session(resident, copying_context());
    const auto image = sample<Volume>();
    const auto target = sample<Volume>(2);
    const OurChain chain(image);
    chain.first->GraftOutput(target);
    chain.first->ReleaseDataFlagOn();
    chain.last->Update();
    CHECK(close_to(unannounced(*target), updated(ItkChain(image).first)));

    const auto stock = after<Cut::Superclass>(image);
    stock->ThresholdBelow(100);
    const auto expected = updated(stock);
    const float* memory = image->GetBufferPointer();
    const auto cut = after<Cut>(image);
    cut->ThresholdBelow(100);
    cut->InPlaceOn();
    CHECK(updated(cut) == expected);
    CHECK(cut->GetOutput()->GetBufferPointer() == memory);
    CHECK(image->GetDataReleased());
  }
}

TEST_CASE("the default mode keeps the input of an in-place filter on the device, unless it is observed") {
  const Session session;
  const auto edges = after<Edges>(sample<Volume>());
  const auto cut = after<Cut>(edges);
  cut->InPlaceOn();
  CHECK(session.transfers([&] { cut->Update(); }) == std::pair(1, 1));

  std::vector<double> seen;
  edges->AddObserver(itk::EndEvent(), [&](const itk::EventObject&) { seen = unannounced(*edges->GetOutput()); });
  edges->Modified();
  CHECK(updated(cut) == seen);
}

TEST_CASE("a branch through a CPU filter finds its pixels, and one through the device moves none") {
  const Session session(true);
  const auto source = after<Edges>(sample<Volume>());
  const auto sum = after<Sum>(source);
  const auto ours = after<Edges>(source);
  sum->SetInput2(ours->GetOutput());
  std::vector<double> on_device;
  CHECK(session.transfers([&] { on_device = updated(sum); }) == std::pair(1, 1));

  const auto stock = after<Edges::Superclass>(source);
  stock->AddObserver(itk::StartEvent(),
                     [&](const itk::EventObject&) { CHECK_FALSE(is_on_device(source->GetOutput())); });
  source->Modified();
  sum->SetInput2(stock->GetOutput());
  CHECK(close_to(on_device, updated(sum)));
}

TEST_CASE("images convert both ways, with their grids, as copies") {
  const Session session(true, copying_context());
  const auto image = sample<Volume>();
  const auto values = values_of_itk(*image);
  const AnyImage ours = clvox_itk::to_clvox(image);
  image->FillBuffer(0);
  CHECK(ours.grid().matches(awkward_grid({23, 19, 17})));
  CHECK(ours.grid().start(2) == 11);

  const auto back = clvox_itk::to_itk<Volume>(ours);
  CHECK(copying_context().buffers().stats().host_bytes == 0);
  CHECK(unannounced(*back) == values);
  CHECK(back->GetBufferedRegion() == image->GetBufferedRegion());
  CHECK(back->GetOrigin() == image->GetOrigin());
  CHECK(back->GetDirection() == image->GetDirection());
  CHECK_REFUSED(itk::ExceptionObject, "1 x float32 but those of ITK's image are 1 x int16",
                clvox_itk::to_itk<Shorts>(ours));
  CHECK_REFUSED(itk::ExceptionObject, "3 axes but ITK's image has 2", clvox_itk::to_itk<Plane>(ours));

  const auto source = clvox_itk::DeviceImageSource<Volume>::New();
  source->SetImage(ours);
  const auto edges = after<Edges>(source);
  std::optional<AnyImage> result;
  CHECK(session.transfers([&] { result = clvox_itk::to_clvox(edges->GetOutput()); }) == std::pair(0, 0));
  CHECK(close_to(values_of_itk(*clvox_itk::to_itk<Volume>(*result)), updated(after<Edges::Superclass>(back))));

  const AnyImage pairs = image_of(test_context(), {Grid({2, 1}), PixelType::int16, 2}, {1, 2, 3, 4});
  const auto vectors = clvox_itk::to_itk<itk::VectorImage<short, 2>>(pairs);
  CHECK(vectors->GetPixel({1, 0})[0] == 3);
  CHECK(values_of(clvox_itk::to_clvox(vectors, test_context())) == values_of(pairs));
}

}  // namespace clvox::test
