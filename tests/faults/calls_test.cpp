// Fails the n-th OpenCL call of a pipeline, for every n.

#include <functional>
#include <set>

#include "faults/pipelines.hpp"
#include "support/layer.hpp"

using namespace clvox;
using namespace clvox::test;
using layer::FaultKind;

namespace {

using Pipeline = bool (*)(const Context&);
using Calls = std::set<std::string>;

// Calls `attempt` under a fault at every `stride`-th call, and `afterwards` once the fault is over. Returns the
// functions that were struck.
Calls strike_each_call(layer::Fault fault, int stride, const std::function<bool()>& attempt,
                       const std::function<void()>& afterwards) {
  Calls functions;
  for (fault.call = 0;; fault.call += stride) {
    bool right = false;
    std::string error;
    layer_control().arm(fault);
    try {
      right = attempt();
    } catch (const DeviceError& thrown) {
      error = thrown.what();
    } catch (const OutOfMemory& thrown) {
      error = thrown.what();
    }
    const std::string struck = layer_control().disarm();
    INFO("fault ", static_cast<int>(fault.kind), " with status ", fault.status, " at call ", fault.call, ", ", struck);
    INFO("error: ", error);
    // On a lost device it may be a later call that ends the work. CLBlast does not say which of its calls failed.
    const std::string cause = fault.kind == FaultKind::late ? "failed on the device" : struck;
    const bool named =
        fault.kind == FaultKind::lost || error.find(cause) != std::string::npos || error.starts_with("CLBlast's");
    CHECK((error.empty() ? right : named));
    afterwards();
    if (struck.empty()) return functions;
    functions.insert(struck);
  }
}

// In one context, which has its kernels already but must allocate anew each time.
Calls strike_warm(Pipeline pipeline, const ContextOptions& options) {
  const Context context(options);
  const auto check_sound = [&] {
    thrown<DeviceError>([&] { context.finish(); });  // A failure that nothing waited for.
    CHECK(pipeline(context));
    context.finish();
    context.buffers().trim();
    CHECK(context.buffers().stats().in_use == 0);
    return layer_control().live_objects();
  };
  check_sound();
  const std::int64_t usual = check_sound();
  Calls functions;
  for (const auto& [kind, status] : {std::pair(FaultKind::once, CL_OUT_OF_HOST_MEMORY),
                                     {FaultKind::twice, CL_MEM_OBJECT_ALLOCATION_FAILURE},
                                     {FaultKind::late, CL_MEM_OBJECT_ALLOCATION_FAILURE},
                                     {FaultKind::lost, CL_OUT_OF_RESOURCES}}) {
    functions.merge(strike_each_call(
        {.kind = kind, .status = status}, 1, [&] { return pipeline(context); },
        [&] { CHECK(check_sound() == usual); }));
  }
  return functions;
}

// From the search for a device on. A context that came to be must work afterwards.
Calls strike_cold(Pipeline pipeline, const ContextOptions& options, int stride) {
  REQUIRE(pipeline(Context(options)));
  const std::int64_t usual = layer_control().live_objects();
  std::optional<Context> context;
  return strike_each_call(
      {.kind = FaultKind::once, .status = CL_OUT_OF_HOST_MEMORY}, stride,
      [&] { return pipeline(context.emplace(options)); },
      [&] {
        if (context) CHECK(pipeline(*context));
        context.reset();
        CHECK(layer_control().live_objects() == usual);
      });
}

void check_struck(const Calls& struck, const Calls& expected) {
  for (const std::string& function : expected) CHECK_MESSAGE(struck.contains(function), function);
}

}  // namespace

TEST_CASE("a chain of filters recovers from any failed call, or names it") {
  check_struck(
      strike_warm(filter_chain, small_staging(false)),
      {"clCreateBuffer", "clEnqueueWriteBuffer", "clEnqueueReadBuffer", "clEnqueueCopyBuffer", "clSetKernelArg",
       "clEnqueueNDRangeKernel", "clFlush", "clGetEventInfo", "clWaitForEvents", "clCreateCommandQueue"});
  check_struck(strike_warm(filter_chain, small_staging(true)), {"clEnqueueMapBuffer"});
}

TEST_CASE("so does work in tiles") {
  for (const bool zero_copy : {false, true}) {
    check_struck(strike_warm(filter_in_tiles, small_staging(zero_copy)), {"clEnqueueNDRangeKernel"});
  }
}

TEST_CASE("so does work in other libraries") {
  for (const Pipeline pipeline : {fourier_shift, small_solve}) {
    check_struck(strike_warm(pipeline, small_staging(false)), {"clEnqueueNDRangeKernel"});
  }
}

TEST_CASE("so do opening a device, building a kernel and making a texture") {
  const ScratchFolder cache;
  ContextOptions options = small_staging(false);
  check_struck(strike_cold(own_kernel, options, 1), {"clCreateContext", "clCreateProgramWithSource", "clBuildProgram"});
  options.cache_directory = cache.path();
  check_struck(strike_cold(own_kernel, options, 1), {"clCreateProgramWithBinary"});
}

TEST_CASE("so does setting up other libraries") {
  // Each attempt builds all the programs again.
  for (const Pipeline pipeline : {fourier_shift, small_solve}) {
    CHECK_FALSE(strike_cold(pipeline, small_staging(false), full_run() ? 1 : 61).empty());
  }
}
