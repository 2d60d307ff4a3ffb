#include <itkConstantBoundaryCondition.h>

#include "clvox/itk/custom_filter.hpp"
#include "clvox/itk/tomography.hpp"
#include "clvox/tomo/phantom.hpp"
#include "itk/few_filters.hpp"

namespace clvox::test {
namespace {

class BrokenKernel : public clvox_itk::DeviceImageFilter<BrokenKernel, Volume> {
  void Enqueue(const std::vector<AnyImage>& /*inputs*/, const AnyImage& output, const Queue& /*queue*/) override {
    KernelManager(output.context(), "kernel void present(int unused) {}").kernel("absent");
  }
};

}  // namespace

TEST_CASE("a filter runs again only if it or its input is modified") {
  const Session session(true);
  const auto image = sample<Volume>();
  const OurChain chain(image);
  const auto runs = [&] {
    chain.last->Update();
    std::uint64_t total = 0;
    for (const auto& row : clvox_itk::take_report().rows) total += row.runs;
    return total;
  };
  CHECK(runs() == 3);
  CHECK(runs() == 0);
  chain.last->SetUseImageSpacing(true);
  CHECK(runs() == 0);
  chain.last->SetVariance(1.0);
  CHECK(runs() == 1);
  image->Modified();
  CHECK(runs() == 3);
}

TEST_CASE(
    "progress rises from 0 to 1 between the start and the end, and an abort leaves a pipeline that can run again") {
  const Session session;
  const auto image = sample<Volume>();
  const OurChain chain(image);
  chain.middle->ReleaseDataFlagOn();
  std::vector<float> progress;
  int aborts = 0;
  bool abort = true;
  chain.last->AddObserver(itk::AbortEvent(), [&](const itk::EventObject&) { ++aborts; });
  chain.last->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject&) {
    progress.push_back(chain.last->GetProgress());
    if (abort) chain.last->AbortGenerateDataOn();
  });
  CHECK_THROWS_AS(chain.last->Update(), itk::ProcessAborted);
  CHECK(aborts == 1);
  CHECK(chain.middle->GetOutput()->GetPixelContainer()->Size() == 23 * 19 * 17);

  abort = false;
  progress.clear();
  CHECK(close_to(updated(chain.last), updated(ItkChain(image).last)));
  CHECK(progress.front() == 0);
  CHECK(progress.back() == 1);
  CHECK(std::is_sorted(progress.begin(), progress.end()));
}

TEST_CASE("errors are ITK's exceptions") {
  const Session session;
  const auto image = sample<Volume>();
  CHECK_REFUSED(itk::ExceptionObject, "is required", Smooth::New()->Update());
  CHECK_REFUSED(itk::ExceptionObject, "absent", after<BrokenKernel>(image)->Update());
  const auto smooth = after<Smooth>(image);
  smooth->SetMaximumError(2.0);
  CHECK_REFUSED(itk::ExceptionObject, "Maximum Error", smooth->Update());
}

TEST_CASE("each filter runs in the context and on the queue that it is given") {
  const Session session(true);
  const auto image = sample<Volume>();
  const Context other({.profiling = true});
  const OurChain chain(image);
  chain.middle->SetQueue(Queue(other, "mine"));
  CHECK(chain.middle->GetContext() == other);
  CHECK(chain.last->GetContext() == test_context());
  CHECK(close_to(updated(chain.last), updated(ItkChain(image).last)));
  int kernels = 0;
  for (const ProfileRecord& record : other.take_profile().records) {
    if (record.kind != CommandKind::kernel) continue;
    CHECK(record.queue == "mine");
    ++kernels;
  }
  CHECK(kernels > 0);
}

TEST_CASE("an image too large for the device is split, and if no part fits ITK's code runs") {
  const auto image = sample<Volume>(1, {40, 40, 60});
  const auto expected = updated(ItkChain(image).last);
  for (const std::uint64_t budget : {300'000, 8}) {
    const Session session(true, Context({.memory_budget = budget, .zero_copy = false}));
    const OurChain chain(image);
    CHECK(close_to(updated(chain.last), expected));
    CHECK(chain.first->RanOnDevice() == (budget > 8));
  }
}

TEST_CASE("the factories give an unchanged program our classes, and the report says what ran where") {
  const Session session;
  const auto image = sample<Volume>();
  itk::ConstantBoundaryCondition<Volume> zeros;
  const auto program = [&] {
    const ItkChain chain(image);
    chain.last->SetInputBoundaryCondition(&zeros);
    return updated(after<Streamer>(chain.last));
  };
  const auto expected = program();
  clvox_itk::register_factories();
  clvox_itk::register_factories();
  CHECK(close_to(program(), expected));

  const clvox_itk::Report report = clvox_itk::take_report();
  REQUIRE(report.rows.size() == 3);
  CHECK(report.rows[0].filter == "DiscreteGaussianImageFilter");
  CHECK(report.rows[0].device == test_context().device().name);
  CHECK(report.rows[0].uploads == report.rows[0].runs);
  CHECK((report.rows[0].transfer_seconds > 0 && report.rows[0].transfer_seconds < report.rows[0].seconds));
  CHECK(report.rows[2].device.empty());
  for (const char* line :
       {"by ITK on the CPU", "because its boundary condition is not zero flux", "ms for transfers",
        "itk::StreamingImageFilter<itk::Image<float, 3u>, itk::Image<float, 3u> >: has no override"}) {
    CHECK_MESSAGE(report.text().find(line) != std::string::npos, report.text());
  }

  const auto is_ours = [](const auto& filter) {
    return dynamic_cast<clvox_itk::DeviceFilter*>(filter.GetPointer()) != nullptr;
  };
  clvox_itk::unregister_factories();
  CHECK_FALSE(is_ours(Sum::Superclass::New()));
  clvox_itk::register_filters<Sum>();
  const auto sum = Sum::Superclass::New();
  CHECK(is_ours(sum));
  CHECK(sum->GetReferenceCount() == 1);
  CHECK_FALSE(is_ours(Smooth::Superclass::New()));
  clvox_itk::unregister_factories();
  CHECK_FALSE(is_ours(Sum::Superclass::New()));
}

TEST_CASE("the Joseph class gives a box's chords, whole or streamed, onto its first input or a grid") {
  const Session session;
  const auto box =
      test::to_itk<Volume>(image_of(test_context(), {Grid::centered({11, 9, 7})}, std::vector<double>(693, 1)));
  const auto joseph = clvox_itk::JosephForwardProjectionImageFilter<Volume>::New();
  joseph->SetInput(1, box);
  joseph->SetGeometry(Geometry::circle(2, {}, 180));
  CHECK_REFUSED(itk::ExceptionObject, "it has no detector", joseph->Update());
  const Grid views = Grid::centered({2, 1, 2});
  joseph->SetOutputGrid(views);
  CHECK(largest_difference(updated(joseph), {6, 6, 10, 10}) < 1e-5);

  const auto before = test::to_itk<Volume>(image_of(test_context(), {views}, {1, 2, 3, 4}));
  joseph->SetInput(0, before);
  const auto streamer = after<Streamer>(joseph);
  streamer->SetNumberOfStreamDivisions(2);
  CHECK(largest_difference(updated(streamer), {7, 8, 13, 14}) < 1e-5);
}

TEST_CASE("the FDK class reconstructs a ball, whole or streamed, onto its first input or a grid") {
  const Session session;
  const Geometry orbit = Geometry::circle(90, {.source_to_isocenter = 300, .source_to_detector = 450});
  const AnyImage scan =
      project_phantom(test_context(), {{.semi_axes = {20, 20, 20}}}, orbit, Grid::centered({48, 48}, 2.0));
  const auto views = test::to_itk<Volume>(scan);
  const auto fdk = clvox_itk::FDKConeBeamReconstructionFilter<Volume>::New();
  fdk->SetInput(1, views);
  CHECK_REFUSED(itk::ExceptionObject, "it has no geometry", fdk->Update());
  fdk->SetGeometry(orbit);
  fdk->UpdateOutputInformation();
  CHECK(clvox_itk::detail::grid_of(*fdk->GetOutput()).matches(field_of_view(scan.grid(), orbit)));

  const Grid inside = Grid::centered({9, 10, 11}, 2.0);
  fdk->SetOutputGrid(inside);
  const auto whole = updated(fdk);
  CHECK(largest_difference(whole, std::vector<double>(990, 1)) < 0.02);

  const auto volume = test::to_itk<Volume>(image_of(test_context(), {inside}, std::vector<double>(990, 4)));
  fdk->SetInput(0, volume);
  const auto streamer = after<Streamer>(fdk);
  streamer->SetNumberOfStreamDivisions(3);
  auto added = updated(streamer);
  for (double& value : added) value -= 4;
  CHECK(largest_difference(added, whole) < 1e-6);

  fdk->SetGeometry(orbit.subset({0, 1, 2}));
  CHECK_REFUSED(itk::ExceptionObject, "90 views", fdk->UpdateLargestPossibleRegion());
}

}  // namespace clvox::test
