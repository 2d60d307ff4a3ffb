// Drivers hide a missing dependency, so these read the wait lists. A gate keeps the earlier commands from ending.

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

struct ThreeQueues {
  Context context = test_context();
  Arithmetic run{context};
  Queue first{context};
  Queue second{context};
  Queue third{context};
  Buffer a = run.filled(100);
  Buffer b = run.filled(100);
  Buffer c = run.filled(100);
  Spy spy;
  Gate gate{context};

  ThreeQueues() { context.finish(); }
};

}  // namespace

TEST_CASE_FIXTURE(ThreeQueues, "a read waits for the last write on another queue") {
  const Event write = run.fill(a, 5, first, gate.event());
  const Event read = run.add(a, b, 1, second);
  CHECK(wait_list(spy, write) == just(gate.event()));
  CHECK(wait_list(spy, read) == just(write));
  CHECK(spy.command(read.native()).queue == second.native());
  gate.open();
  CHECK(words_of(b) == ramp(100, 6));
}

TEST_CASE_FIXTURE(ThreeQueues, "a write waits for the last read on each queue, and reads not for each other") {
  run.add(a, b, 1, first, gate.event());
  const Event last_on_first = run.add(a, b, 2, first);
  const Event on_second = run.add(a, c, 3, second, gate.event());
  const Event write = run.fill(a, 50, third);
  CHECK(wait_list(spy, on_second) == just(gate.event()));
  CHECK(wait_list(spy, write) == just({last_on_first, on_second}));
  gate.open();
  CHECK(words_of(b) == ramp(100, 2));
  CHECK(words_of(c) == ramp(100, 3));
  CHECK(words_of(a) == ramp(100, 50));
}

TEST_CASE_FIXTURE(ThreeQueues, "a write waits for the last write, and then stands for it") {
  const Event one = run.fill(a, 1, first, gate.event());
  const Event two = run.fill(a, 2, second);
  const Event three = run.fill(a, 3, third);
  CHECK(wait_list(spy, two) == just(one));
  CHECK(wait_list(spy, three) == just(two));
  gate.open();
  CHECK(words_of(a) == ramp(100, 3));
}

TEST_CASE_FIXTURE(ThreeQueues, "a wait list leaves out the same queue, ended commands and repeats") {
  const Event write = run.fill(a, 1, first, gate.event());
  const Event same_queue = run.add(a, b, 1, first);
  CHECK(wait_list(spy, same_queue).empty());
  const Event twice = run.add(b, c, 1, second, {same_queue, same_queue});
  CHECK(wait_list(spy, twice) == just(same_queue));
  gate.open();
  twice.wait();
  CHECK(wait_list(spy, run.fill(a, 2, third, {write, gate.event()})).empty());
}

TEST_CASE_FIXTURE(ThreeQueues, "work on unrelated buffers passes a queue that is held up") {
  const Event held = run.fill(a, 1, first, gate.event());
  run.add(b, c, 4, second);
  CHECK(words_of(c) == ramp(100, 4));
  second.finish();
  CHECK_FALSE(held.done());
}

TEST_CASE_FIXTURE(ThreeQueues, "a copy reads its source and writes its target") {
  const Event write = run.fill(a, 9, first, gate.event());
  const Event read = run.add(b, c, 1, second, gate.event());
  CHECK(wait_list(spy, b.copy_from(a, third)) == just({write, read}));
  CHECK_REFUSED(InvalidArgument, "400 bytes but the target 8", context.buffers().allocate(8).copy_from(a));
  gate.open();
  CHECK(words_of(b) == ramp(100, 9));
  CHECK(words_of(c) == ramp(100, 1));
}

TEST_CASE_FIXTURE(ThreeQueues, "a buffer that is both input and output counts as updated") {
  const Event read = run.add(a, b, 0, first, gate.event());
  const Event in_place = run.add(a, a, 7, second);
  CHECK(wait_list(spy, in_place) == just(read));
  CHECK(just(a.ready()) == just(in_place));
  gate.open();
  CHECK(words_of(a) == ramp(100, 7));
}

TEST_CASE_FIXTURE(ThreeQueues, "a recycled block inherits its events from every queue") {
  context.buffers().trim();
  const Event on_first = run.add(a, b, 1, first, gate.event());
  const Event on_second = run.add(a, c, 2, second, gate.event());
  a = context.buffers().allocate(a.bytes());
  const Event by_new_owner = run.fill(a, 70, third);
  CHECK(spy.calls("clCreateBuffer") == 0);
  CHECK(wait_list(spy, by_new_owner) == just({on_first, on_second}));
  gate.open();
  CHECK(words_of(b) == ramp(100, 1));
  CHECK(words_of(c) == ramp(100, 2));
}

TEST_CASE_FIXTURE(ThreeQueues, "an event list appends, waits and is a wait list") {
  EventList list = run.fill(a, 1, first, gate.event());
  list.append({run.fill(b, 2, second, gate.event()), Event()});
  CHECK(list.size() == 3);
  CHECK(list.native().size() == 2);
  CHECK_FALSE(list.done());
  const auto handles = list.native();
  CHECK(list.append(list).size() == 6);

  const std::multiset<cl_event> both(handles.begin(), handles.end());
  CHECK(wait_list(spy, run.fill(c, 3, third, list)) == both);
  CHECK(wait_list(spy, c.upload(third, list)) == both);
  gate.open();
  list.wait();
  CHECK(list.done());
  list.clear();
  CHECK(list.empty());
}

TEST_CASE("upload, kernel and download take a queue each, chained by their buffers") {
  const Context context(copying());
  const Arithmetic run(context);
  const Buffer in = buffer_of(context, ramp(5000), HostMemory::pinned);
  const Buffer out = context.buffers().allocate(in.bytes(), HostMemory::pinned);
  run.fill(out, 0);
  out.download().wait();
  in.upload().wait();
  in.write();

  const Spy spy;
  Gate gate(context);
  const Event up = in.upload(gate.event());
  const Event kernel = run.add(in, out, 1);
  const Event down = out.download();
  CHECK(wait_list(spy, up) == just(gate.event()));
  CHECK(wait_list(spy, kernel) == just(up));
  CHECK(wait_list(spy, down) == just(kernel));
  const auto queue_of = [&](const Event& event) { return spy.command(event.native()).queue; };
  CHECK(std::set{queue_of(up), queue_of(kernel), queue_of(down)}.size() == 3);
  gate.open();
  CHECK(words_of(out) == ramp(5000, 1));
}

TEST_CASE("an event of another context is waited for, on the device where both share an OpenCL context") {
  const Context context = test_context();
  const Context sibling = Context::adopt(context.native(), context.device().id);
  const Context stranger;
  const Arithmetic run(context);
  const Buffer here = run.filled(100);
  const Buffer far = stranger.buffers().allocate(400);
  const Buffer near = sibling.buffers().allocate(400);

  const Spy spy;
  const Event unrelated = Arithmetic(stranger).fill(far, 0);
  CHECK(wait_list(spy, run.fill(here, 1, {}, unrelated)).empty());
  CHECK(unrelated.done());

  Gate gate(sibling);
  const Event related = Arithmetic(sibling).fill(near, 0, {}, gate.event());
  CHECK(wait_list(spy, run.fill(here, 2, {}, related)) == just(related));
  gate.open();
  CHECK(words_of(here) == ramp(100, 2));
}
