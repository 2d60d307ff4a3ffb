#include "faults/strikes.hpp"

using namespace clvox;
using namespace clvox::test;
using layer::FaultKind;

namespace {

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

}  // namespace

TEST_CASE("a chain of filters recovers from any failed call, or names it") {
  check_struck(strike_warm(filter_chain, small_staging(false)),
               {"clCreateBuffer", "clEnqueueWriteBuffer", "clEnqueueReadBuffer", "clEnqueueCopyBuffer",
                "clSetKernelArg", "clEnqueueNDRangeKernel", "clFlush", "clGetEventInfo", "clCreateCommandQueue"});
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
