// The paths of a discrete GPU, on any device.

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

void check_round_trip(const Context& context, std::size_t count, HostMemory host = HostMemory::ordinary) {
  const Buffer buffer = buffer_of(context, ramp(count), host);
  Arithmetic(context).add(buffer, buffer, 1);
  CHECK(words_of(buffer) == ramp(count, 1));
}

}  // namespace

TEST_CASE("transfers of any size pass through a ring that never grows") {
  const Context context(copying());
  for (const std::size_t count : {64, 255, 256, 257, 4096, 4097, 50001}) {
    CAPTURE(count);
    const Spy spy;
    check_round_trip(context, count);
    const auto chunks = static_cast<int>((count + 255) / 256);
    CHECK(spy.calls("clEnqueueWriteBuffer") == chunks);
    CHECK(spy.calls("clEnqueueReadBuffer") == chunks);
    CHECK(spy.calls("clEnqueueMapBuffer") == (count == 64 ? 16 : 0));
    CHECK(context.buffers().stats().staging_bytes == 16 << 10);
  }
  context.buffers().trim();
  CHECK(context.buffers().stats().staging_bytes == 0);
  check_round_trip(context, 5000);
}

TEST_CASE("small transfers, pinned buffers and a context without a ring take one command each way") {
  ContextOptions options = copying();
  std::size_t count = 5000;
  HostMemory host = HostMemory::ordinary;
  SUBCASE("small") { count = 63; }
  SUBCASE("pinned") { host = HostMemory::pinned; }
  SUBCASE("no ring") { options.staging_bytes = 0; }
  const Context context(options);
  const Spy spy;
  check_round_trip(context, count, host);
  CHECK(spy.calls("clEnqueueWriteBuffer") == 1);
  CHECK(spy.calls("clEnqueueReadBuffer") == 1);
  CHECK(spy.calls("clEnqueueMapBuffer") == (host == HostMemory::pinned ? 1 : 0));
  CHECK(context.buffers().stats().staging_bytes == 0);
}

TEST_CASE("transfers make do with the pinned memory that there is") {
  for (const int slots : {0, 1, 3}) {
    CAPTURE(slots);
    Spy spy;
    spy.fail("clEnqueueMapBuffer", CL_MAP_FAILURE, 1000, slots);
    {
      const Context context(copying());
      check_round_trip(context, 5000);
      check_round_trip(context, 6000, HostMemory::pinned);
      CHECK(context.buffers().stats().staging_bytes == slots << 10);
    }
    CHECK(spy.unbalanced() == 0);
  }
}

TEST_CASE("a transfer that the driver refuses half way can be repeated") {
  const Context context(copying());
  const Buffer buffer = buffer_of(context, ramp(5000));
  Spy spy;
  spy.fail("clEnqueueWriteBuffer", CL_INVALID_OPERATION, 1, 7);
  CHECK_REFUSED(DeviceError, "clEnqueueWriteBuffer failed with CL_INVALID_OPERATION", buffer.upload());
  CHECK(buffer.current() == Current::host);
  Arithmetic(context).add(buffer, buffer, 1);
  spy.fail("clEnqueueReadBuffer", CL_INVALID_OPERATION, 1, 7);
  CHECK_REFUSED(DeviceError, "clEnqueueReadBuffer failed", buffer.read());
  CHECK(words_of(buffer) == ramp(5000, 1));
}

TEST_CASE("a transfer behind an event that this thread has yet to complete does not block it") {
  const Context context(copying());
  const Arithmetic run(context);
  const Buffer in = buffer_of(context, ramp(50000));
  const Buffer out = context.buffers().allocate(in.bytes());
  Gate gate(context);
  in.upload(gate.event());
  run.add(in, out, 1);
  const Event down = out.download();
  CHECK_FALSE(down.done());
  gate.open();
  CHECK(words_of(out) == ramp(50000, 1));
}
