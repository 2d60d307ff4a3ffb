#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

void copy_first_to_second(cl_command_queue queue, const std::vector<cl_mem>& buffers) {
  detail::check(clEnqueueCopyBuffer(queue, buffers.at(0), buffers.at(1), 0, 0, 400, 0, nullptr, nullptr), "copy");
}

}  // namespace

TEST_CASE("external commands get current buffers, and their results reach the host") {
  for (const auto& options : both_modes()) {
    const Context context(options);
    const Buffer in = buffer_of(context, ramp(100, 3));
    const Buffer out = buffer_of(context, ramp(100));
    context.queue().external({.uses = arguments(reads(in), overwrites(out)), .enqueue = copy_first_to_second});
    CHECK(out.current() == Current::device);
    CHECK(words_of(out) == ramp(100, 3));
    CHECK(context.buffers().stats().uploads == 1);
  }
}

TEST_CASE("external commands run between two barriers that carry the order") {
  const Context context = test_context();
  const Arithmetic run(context);
  const Queue other(context);
  const Buffer in = run.filled(100);
  const Buffer out = run.filled(100);
  const Buffer unrelated = run.filled(100);
  context.finish();
  const Spy spy;
  Gate gate(context);
  const Event write = run.fill(in, 9, other, gate.event());
  const Event extra = run.fill(unrelated, 0, other);
  const Event external = context.queue().external(
      {.uses = arguments(reads(in), overwrites(out)), .enqueue = copy_first_to_second, .after = extra});

  const auto commands = spy.commands();
  REQUIRE(commands.size() == 5);
  CHECK(commands[2].call == "clEnqueueBarrierWithWaitList");
  CHECK(std::multiset(commands[2].waits.begin(), commands[2].waits.end()) == just({write, extra}));
  CHECK(commands[3].call == "clEnqueueCopyBuffer");
  CHECK(commands[4].event == external.native());
  CHECK(wait_list(spy, run.fill(in, 0, other)) == just(external));
  CHECK(wait_list(spy, run.add(out, out, 1, other)) == just(external));
  gate.open();
  CHECK(words_of(out) == ramp(100, 10));
}

TEST_CASE("an exception from external commands passes, and what they enqueued stays in order") {
  const Context context = test_context();
  const Buffer in = buffer_of(context, ramp(100, 3));
  const Buffer out = context.buffers().allocate(400);
  const auto half_done = [](cl_command_queue queue, const std::vector<cl_mem>& buffers) {
    copy_first_to_second(queue, buffers);
    throw std::range_error("gave up");
  };
  CHECK_REFUSED(std::range_error, "gave up",
                context.queue().external({.uses = arguments(reads(in), overwrites(out)), .enqueue = half_done}));
  CHECK(words_of(out) == ramp(100, 3));
  CHECK_REFUSED(InvalidArgument, "fft: there is no function", context.queue().external({.name = "fft"}));
}
