// Wherever the device fails, the pipeline gives what stock ITK gives.

#include <sys/wait.h>
#include <unistd.h>

#include "clvox/runtime/kernel_manager.hpp"
#include "itk/few_filters.hpp"
#include "support/layer.hpp"

namespace clvox::test {
namespace {

/// Two filters, and then one that runs in place.
template <class Blur, class Magnitude, class Threshold>
std::vector<double> cut_edges(const Volume::Pointer& image) {
  const auto smooth = after<Blur>(image);
  smooth->SetVariance(1.0);
  const auto edges = after<Magnitude>(smooth);
  const auto cut = after<Threshold>(edges);
  cut->InPlaceOn();
  cut->ThresholdAbove(1e9F);
  return updated(cut);
}

std::vector<double> our_cut_edges(const Volume::Pointer& image) { return cut_edges<Smooth, Edges, Cut>(image); }

std::vector<double> itk_cut_edges(const Volume::Pointer& image) {
  return cut_edges<Smooth::Superclass, Edges::Superclass, Cut::Superclass>(image);
}

/// ITK's threshold, with a kernel that does not compile.
class Misspelt : public clvox_itk::detail::Filter<Misspelt, Cut::Superclass> {
 public:
  int attempts{};

 private:
  void Describe(clvox_itk::detail::Job& job) override {
    job.compute([this](const auto& inputs, const auto&, const Call&) {
      ++attempts;
      KernelManager(inputs[0].context(), "kernel void cut(global float* a) { a[0] = undeclared; }").kernel("cut");
    });
  }
};

}  // namespace

TEST_CASE("a kernel that the compiler refuses leaves its class to ITK, and the report has the compiler's words") {
  const Session session(false, Context());
  const auto image = sample<Volume>();
  const auto stock = after<Cut::Superclass>(image);
  const auto broken = after<Misspelt>(image);
  for (const float limit : {100.F, 150.F}) {
    stock->ThresholdAbove(limit);
    broken->ThresholdAbove(limit);
    CHECK(updated(broken) == updated(stock));
    CHECK(clvox_itk::take_report().rows.at(0).reason.find("undeclared") != std::string::npos);
  }
  CHECK(broken->attempts == 1);
  const auto other = after<Edges>(image);
  other->Update();
  CHECK(other->RanOnDevice());
}

TEST_CASE("a fault at any point leaves ITK the pixels of an image with no source that is filtered in place") {
  std::vector<double> expected = values_of_itk(*sample<Volume>());
  for (double& value : expected) value = static_cast<float>(value) + 1000.F;
  for (const bool zero_copy : {true, false}) {
    int faults = 0;
    for (;; ++faults) {
      const Session session(false, Context({.zero_copy = zero_copy}));
      const auto image = sample<Volume>();
      const float* const memory = image->GetBufferPointer();
      const auto sum = after<Sum>(image);
      sum->SetConstant2(1000);
      sum->InPlaceOn();
      layer_control().arm({layer::FaultKind::late, faults, CL_INVALID_OPERATION});
      CHECK_NOTHROW(sum->Update());
      const bool struck = !layer_control().disarm().empty();
      CHECK(values_of_itk(*sum->GetOutput()) == expected);
      CHECK(sum->GetOutput()->GetBufferPointer() == memory);
      if (!struck) break;
    }
    CHECK(faults > 0);
  }
}

TEST_CASE("ITK's code takes over when any call of the driver fails") {
  const auto image = sample<Volume>();
  const auto expected = itk_cut_edges(image);
  layer::Control& control = layer_control();
  for (const layer::FaultKind kind : {layer::FaultKind::lost, layer::FaultKind::late}) {
    for (const bool resident : {false, true}) {
      int fallbacks = 0;
      for (std::int64_t call = 0;; call += full_run() || kind == layer::FaultKind::late ? 1 : 23) {
        CAPTURE(call);
        const Session session(resident, Context({.zero_copy = !resident}));
        control.arm({kind, call, CL_INVALID_OPERATION});
        std::vector<double> found;
        CHECK_NOTHROW(found = our_cut_edges(image));
        const std::string struck = control.disarm();
        CAPTURE(struck);
        CHECK((found.size() == expected.size() && close_to(found, expected)));
        if (struck.empty()) break;
        fallbacks += clvox_itk::take_report().text().find("by ITK") != std::string::npos ? 1 : 0;
      }
      CHECK(fallbacks > 2);
    }
  }
}

TEST_CASE("a device that has failed is not tried again, and the report says why") {
  const auto image = sample<Volume>();
  const Session session(false, Context());
  layer_control().arm({layer::FaultKind::late, 0, CL_INVALID_OPERATION});
  our_cut_edges(image);
  layer_control().disarm();
  clvox_itk::take_report();
  const std::int64_t launches = layer_control().launches();
  our_cut_edges(image);
  CHECK(layer_control().launches() == launches);
  const clvox_itk::Report report = clvox_itk::take_report();
  CHECK(report.rows.size() == 3);
  for (const clvox_itk::ReportRow& row : report.rows) CHECK(row.reason.find("CL_") != std::string::npos);
}

TEST_CASE("a forked child runs ITK's code") {
  const Session session;
  const auto image = sample<Volume>();
  const auto expected = our_cut_edges(image);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    itk::MultiThreaderBase::SetGlobalDefaultNumberOfThreads(1);  // Some versions of ITK lose their own threads too.
    const bool right = close_to(our_cut_edges(image), expected);
    _exit(right && clvox_itk::take_report().text().find("forked") != std::string::npos ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

}  // namespace clvox::test
