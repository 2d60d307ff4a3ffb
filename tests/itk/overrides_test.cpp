// Which classes get an override, and when it goes to the device.

#include <fmt/core.h>
#include <itkAddImageAdaptor.h>
#include <itkFlipImageFilter.h>
#include <itkMedianImageFilter.h>
#include <itkVersion.h>
#include <sys/wait.h>
#include <unistd.h>

#include <complex>
#include <cstdlib>
#include <filesystem>

#include "itk/earlier_runs.hpp"
#include "itk/few_filters.hpp"
#include "itk/rehearsal.hpp"

namespace clvox::test {
namespace {

using clvox_itk::detail::is_rehearsing;
using StockSmooth = Smooth::Superclass;

template <class Filter>
clvox_itk::DeviceFilter* device_filter(const itk::SmartPointer<Filter>& filter) {
  return dynamic_cast<clvox_itk::DeviceFilter*>(filter.GetPointer());
}

struct OwnSmooth : StockSmooth {
  itkFactorylessNewMacro(OwnSmooth);  // NOLINT(modernize-use-auto)
};

struct OwnFactory : itk::ObjectFactoryBase {
  OwnFactory() {
    RegisterOverride(typeid(StockSmooth).name(), "own", "own", true, itk::CreateObjectFunction<OwnSmooth>::New());
  }
  const char* GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char* GetDescription() const override { return "The application's"; }
};

/// Runs a Gaussian too small to pay for the compiler by itself, in a program that has spent minutes on such runs.
StockSmooth::Pointer smooth_until_rehearsal(double variance) {
  using namespace clvox_itk::detail;
  clvox_itk::set_always_on_device(false);
  clvox_itk::register_factories();
  const auto smooth = after<StockSmooth>(sample<Volume>(1, {24, 24, 24}));
  smooth->SetVariance(variance);
  smooth->Update();
  REQUIRE_FALSE(is_rehearsing());
  const double taps = gaussian_taps({Numbers(3, variance), {}, 32, true, 3}, numbers(smooth->GetInput()->GetSpacing()));
  note_itk_run(advise({.type = &typeid(Smooth), .name = smooth->GetNameOfClass(), .effort = {taps}, .pixels = 1}), 600);
  smooth->Modified();
  smooth->Update();
  REQUIRE_FALSE(device_filter(smooth)->RanOnDevice());
  REQUIRE(is_rehearsing());
  return smooth;
}

}  // namespace

TEST_CASE("a filter that the program uses has an override for any pixels that clvox has, and otherwise stays ITK's") {
  const Session session;
  using Doubles = itk::Image<double, 2>;
  using Longs = itk::Image<long long, 2>;
  const auto program = [] { return updated(after<itk::MedianImageFilter<Longs, Doubles>>(sample<Longs>())); };
  const auto expected = program();
  CHECK(clvox_itk::take_report().rows.empty());
  clvox_itk::register_factories();
  CHECK(program() == expected);
  CHECK(clvox_itk::take_report().rows.at(0).device == test_context().device().name);

  CHECK(device_filter(itk::FlipImageFilter<itk::Image<itk::RGBPixel<unsigned char>, 2>>::New()) != nullptr);
  CHECK(device_filter(itk::FlipImageFilter<itk::Image<std::complex<float>, 2>>::New()) == nullptr);
  CHECK(device_filter(itk::CastImageFilter<itk::AddImageAdaptor<Volume>, Volume>::New()) == nullptr);
}

TEST_CASE("the application's own factory comes first, even if it is registered later") {
  const Session session;
  clvox_itk::register_factories();
  const itk::SmartPointer<OwnFactory> factory = new OwnFactory;
  factory->UnRegister();
  itk::ObjectFactoryBase::RegisterFactory(factory);
  const auto own = StockSmooth::New();
  CHECK(dynamic_cast<OwnSmooth*>(own.GetPointer()) != nullptr);
  CHECK(own->GetReferenceCount() == 1);
  itk::ObjectFactoryBase::UnRegisterFactory(factory);
  CHECK(device_filter(StockSmooth::New()) != nullptr);
}

TEST_CASE("an override leaves cheap work to ITK, while a named class or one with a context runs on the device") {
  const Session session;
  clvox_itk::set_always_on_device(false);
  clvox_itk::register_factories();
  const auto image = sample<Volume>(1, {4, 4, 4});
  const auto cut = after<Cut::Superclass>(image);
  cut->Update();
  CHECK(clvox_itk::take_report().rows.at(0).reason == "the device would be no faster at this size");
  device_filter(cut)->SetContext(test_context());
  cut->Update();
  CHECK(device_filter(cut)->RanOnDevice());
  const auto named = after<Cut>(image);
  named->Update();
  CHECK(named->RanOnDevice());
}

TEST_CASE("the cost model counts the compiler and the transfers, and learns from what it sees") {
  const Session session;
  using clvox_itk::detail::advise;
  struct Unseen {};
  clvox_itk::detail::Run run{.type = &typeid(Unseen), .name = "MedianImageFilter", .effort = {125}, .pixels = 1e4};
  const auto small = advise(run);
  CHECK(std::string(small.against).starts_with("preparing"));
  CHECK_FALSE(small.rehearse);
  note_due(*small.history);
  CHECK(advise(run).against != nullptr);  // So short a run is timed first.
  for (int i = 0; i < 8; ++i) note_itk_run(advise(run), 0.01);
  CHECK(advise(run).against == nullptr);

  run.effort = {343};
  run.pixels = 1e9;
  const auto large = advise(run);
  CHECK(large.against == nullptr);
  note_itk_run(large, 1e-3);
  CHECK(advise(run).against != nullptr);

  run = {.type = &typeid(Unseen), .name = "CastImageFilter", .pixels = 1e8, .bytes_on_host = 8e8, .threads = 64};
  CHECK(advise(run).against != nullptr);
  run.bytes_on_device = std::exchange(run.bytes_on_host, 0);
  CHECK(advise(run).saving > 0);
}

TEST_CASE("a process compiles only if the last one would have gained by that, and passes on its own gain") {
  const Session session(false, Context());
  struct Repeated {};
  for (const double taps : {27, 45, 75}) {
    const clvox_itk::detail::Run run{
        .type = &typeid(Repeated), .name = "MedianImageFilter", .effort = {taps}, .pixels = 1e6};
    const std::string key = fmt::format("{} {}", run.type->name(), taps);
    clvox_itk::detail::store_earlier_runs(
        key, {.compiled = taps == 75, .gain = taps == 45 ? 5 : 0.9, .size = 19, .itk = 0.5e-6});
    const auto advice = advise(run);
    CHECK((advice.against == nullptr) == (taps > 27));
    CHECK_FALSE(advice.rehearse);
    taps > 27 ? note_device_run(advice, 0.01) : note_itk_run(advice, 0.5);
    const auto stored = clvox_itk::detail::load_earlier_runs(key);
    CHECK((stored.gain > 0.2 && stored.gain < 0.5));
    CHECK(stored.compiled == (taps > 27));
  }
}

TEST_CASE("kernels compile in the background while ITK's code runs, and the result stays the same") {
  const Session session(false, Context({.cache_directory = ""}));
  const auto smooth = smooth_until_rehearsal(7.0);
  const auto expected = updated(smooth);
  clvox_itk::detail::wait_for_rehearsal();
  smooth->Modified();
  CHECK(updated(smooth) == expected);
  CHECK(device_filter(smooth)->RanOnDevice());
}

TEST_CASE("a process that forks and exits while it compiles" * doctest::skip()) {
  clvox_itk::set_default_context(Context({.cache_directory = ""}));
  const auto smooth = smooth_until_rehearsal(11.0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    itk::MultiThreaderBase::SetGlobalDefaultThreader(itk::MultiThreaderBase::ThreaderEnum::Platform);
    clvox_itk::set_always_on_device(true);
    const auto again = StockSmooth::New();
    again->SetInput(smooth->GetInput());
    again->Update();
    clvox_itk::detail::wait_for_rehearsal();
    _exit(device_filter(again)->RanOnDevice() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  std::exit(status == 0 ? 42 : 1);
}

TEST_CASE("compiling in the background is safe at a fork and at the exit") {
  const std::string command = "POCL_KERNEL_CACHE=0 '" + std::filesystem::read_symlink("/proc/self/exe").string() +
                              "' --no-skip '--test-case=a process that forks*' >/dev/null";
  const int status = std::system(command.c_str());
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 42));
}

}  // namespace clvox::test
