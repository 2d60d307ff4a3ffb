#include "faults/strikes.hpp"

using namespace clvox;
using namespace clvox::test;
using layer::FaultKind;

namespace {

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

}  // namespace

TEST_CASE("opening a device, building a kernel and making a texture recover from any failed call, or name it") {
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
