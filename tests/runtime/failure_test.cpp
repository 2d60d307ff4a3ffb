// Commands that fail on the device, made so through user events. Drivers differ most here.

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

// Some drivers end a command as soon as one event in its wait list fails, and some only when all have ended.
bool has_ended(const Event& event) {
  return detail::query<cl_int>("clGetEventInfo", clGetEventInfo, event.native(), CL_EVENT_COMMAND_EXECUTION_STATUS) <=
         0;
}

struct Failing {
  explicit Failing(const ContextOptions& options = {}) : context(options) { context.finish(); }

  void check_still_usable() const {
    CHECK_NOTHROW(context.finish());
    run.fill(a, 8, first);
    run.add(a, b, 1, second);
    CHECK(words_of(b) == ramp(100, 9));
  }

  Context context;
  Arithmetic run{context};
  Queue first{context};
  Queue second{context};
  Buffer a = run.filled(100);
  Buffer b = run.filled(100);
  Gate gate{context};
};

}  // namespace

TEST_CASE_FIXTURE(Failing, "a command behind a failed event is never enqueued, and fails at the next wait") {
  gate.fail();
  {
    const Spy spy;
    const Event dropped = run.fill(a, 1, first, gate.event());
    const Event dependent = run.add(a, b, 1, second);
    bool called = false;
    const Event external = first.external({.uses = reads(b), .enqueue = [&](auto, auto&) { called = true; }});
    CHECK(spy.commands().empty());
    CHECK_FALSE(called);
    CHECK(dropped.done());
    for (const Event& event : {dropped, dependent, external}) CHECK_REFUSED(DeviceError, "failed on", event.wait());
    CHECK_REFUSED(DeviceError, "failed on", EventList(dependent).native());
  }
  check_still_usable();
}

TEST_CASE_FIXTURE(Failing, "finish reports a failure once, and only on a queue that it touched") {
  gate.fail();
  run.fill(a, 1, first, gate.event());
  CHECK_NOTHROW(second.finish());
  SUBCASE("queue") { CHECK_REFUSED(DeviceError, "failed on the device", first.finish()); }
  SUBCASE("context") { CHECK_REFUSED(DeviceError, "failed on the device", context.finish()); }
  check_still_usable();
}

TEST_CASE("what a failed command wrote cannot be viewed until it is overwritten") {
  for (const auto& options : both_modes()) {
    Failing test(options);
    test.gate.fail();
    test.run.fill(test.a, 1, test.first, test.gate.event());
    CHECK_REFUSED(DeviceError, "failed on the device", test.a.read());
    CHECK_REFUSED(DeviceError, "failed on the device", test.a.read());
    CHECK_REFUSED(DeviceError, "failed on the device", test.a.write());
    test.a.overwrite<cl_uint>()[0] = 40;
    test.run.add(test.a, test.b, 2);
    CHECK(words_of(test.b)[0] == 42);
    test.check_still_usable();
  }
}

TEST_CASE("a failed transfer leaves its source current") {
  Failing test(copying());
  test.gate.fail();
  const Buffer on_host = buffer_of(test.context, ramp(100, 3), HostMemory::pinned);
  CHECK_REFUSED(DeviceError, "failed on the device", on_host.upload(test.gate.event()).wait());
  test.run.add(on_host, test.b, 1);
  CHECK_REFUSED(DeviceError, "failed on the device", test.b.download(test.gate.event()).wait());
  CHECK(words_of(test.b) == ramp(100, 4));
}

TEST_CASE_FIXTURE(Failing, "a failure does not pass to the next owner of a block") {
  gate.fail();
  CHECK_REFUSED(DeviceError, "failed on the device", run.fill(a, 1, first, gate.event()).wait());
  context.buffers().reset_stats();
  a = context.buffers().allocate(a.bytes());
  check_still_usable();
  CHECK(context.buffers().stats().allocations == 0);
}

TEST_CASE("a failure that wrapped memory could not report when it went is left for finish") {
  for (const auto& options : both_modes()) {
    Failing test(options);
    Words words(100);
    test.gate.fail();
    test.run.fill(test.context.buffers().wrap(words.data(), 400), 1, test.first, test.gate.event());
    CHECK_REFUSED(DeviceError, "failed on the device", test.context.finish());
  }
}

TEST_CASE_FIXTURE(Failing, "an event list waits for all before it throws") {
  gate.fail();
  const Event good = run.fill(b, 1, second);
  CHECK_REFUSED(DeviceError, "failed on the device", EventList({gate.event(), good}).wait());
  CHECK(good.done());
}

TEST_CASE_FIXTURE(Failing, "late: an event that fails with commands queued behind it fails them all") {
  const Event direct = run.fill(a, 1, first, gate.event());
  const Event dependent = run.add(a, b, 1, second);
  gate.fail();
  CHECK_REFUSED(DeviceError, "failed on the device", dependent.wait());
  CHECK_REFUSED(DeviceError, "failed on the device", direct.wait());
  CHECK_REFUSED(DeviceError, "failed on the device", b.read());
  check_still_usable();
}

TEST_CASE_FIXTURE(Failing, "late: a command that fails behind a running one stays out of wait lists") {
  const Spy spy;
  Gate slow(context);
  const Event running = run.fill(a, 1, first, slow.event());
  const Event doomed = run.fill(a, 2, first, gate.event());
  gate.fail();
  const auto waits = wait_list(spy, run.fill(a, 3, second));
  CHECK(waits == just(has_ended(doomed) ? running : doomed));
  slow.open();
  CHECK_REFUSED(DeviceError, "failed on the device", context.finish());
  check_still_usable();
}

TEST_CASE_FIXTURE(Failing, "late: a write that fails early does not hide the read that it was waiting for") {
  const Queue third(context);
  const Spy spy;
  Gate slow(context);
  const Event read = run.add(a, b, 1, first, slow.event());
  const Event doomed = run.fill(a, 50, second, gate.event());
  gate.fail();
  const Event write = run.fill(a, 60, third);
  CHECK(wait_list(spy, write) == just(has_ended(doomed) ? read : doomed));
  CHECK_FALSE(doomed.done());
  slow.open();
  CHECK_REFUSED(DeviceError, "failed on the device", doomed.wait());
  CHECK(words_of(b) == ramp(100, 1));
}
