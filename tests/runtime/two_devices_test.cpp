// CTest has PoCL offer two devices for this file.

#include <algorithm>

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

// The first two devices of one platform, or none.
std::vector<cl_device_id> two_devices() {
  const auto devices = list_devices();
  const auto pair =
      std::adjacent_find(devices.begin(), devices.end(), [](auto& a, auto& b) { return a.platform == b.platform; });
  return pair == devices.end() ? std::vector<cl_device_id>() : std::vector{pair[0].id, pair[1].id};
}

}  // namespace

TEST_CASE("two contexts share one OpenCL context of two devices" * doctest::skip(two_devices().empty())) {
  const auto ids = two_devices();
  const ScratchFolder cache;
  const Spy spy;
  for (int round = 0; round < 2; ++round) {
    const auto native = native_context(ids);
    const Context first = Context::adopt(native.get(), ids[0], {.cache_directory = cache.path()});
    const Context second = Context::adopt(native.get(), ids[1], {.cache_directory = cache.path()});
    CHECK(second.device().id == ids[1]);
    CHECK_REFUSED(InvalidArgument, "context or device", Queue::adopt(first, second.queue().native()));

    const Buffer made = Arithmetic(second).filled(1000, 3);
    cl_mem memory = made.native();
    const Buffer taken = first.buffers().adopt(memory, made.ready());
    const Buffer result = first.buffers().allocate(taken.bytes());
    Arithmetic(first).add(taken, result, 1);
    CHECK(words_of(result) == ramp(1000, 4));
  }
  CHECK(spy.calls("clCreateProgramWithBinary") >= 2);
  CHECK(spy.unbalanced() == 0);
}
