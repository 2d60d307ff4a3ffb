#include "clvox/image/texture.hpp"
#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

bool has_out_of_order_queues() {
  const auto properties = detail::query<cl_command_queue_properties>("clGetDeviceInfo", clGetDeviceInfo,
                                                                     find_device().id, CL_DEVICE_QUEUE_PROPERTIES);
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

}  // namespace

TEST_CASE("contexts on every device work side by side, and refuse each other's objects") {
  const Context home = test_context();
  const Arithmetic run(home);
  const Buffer ours = run.filled(10);
  for (std::size_t i = 0; i < list_devices().size(); ++i) {
    const Context other({.device = std::to_string(i)});
    const Buffer theirs = Arithmetic(other).filled(10, 5);
    CHECK(words_of(theirs) == ramp(10, 5));
    CHECK(other.buffers().stats().in_use == 40);
    CHECK_REFUSED(InvalidArgument, "a buffer belongs to another", run.add(theirs, ours, 1));
    CHECK_REFUSED(InvalidArgument, "the queue belongs to another", run.fill(ours, 1, other.queue()));
    CHECK_REFUSED(InvalidArgument, "another OpenCL context", home.buffers().adopt(theirs.native()));
    CHECK_REFUSED(InvalidArgument, "another OpenCL context", Queue::adopt(home, other.queue().native()));
    CHECK_REFUSED(InvalidArgument, "another OpenCL context", Event::adopt(home, Gate(other).event().native()));
  }
  CHECK(words_of(ours) == ramp(10));
  const Context shared = Context::shared();
  CHECK(Context::shared() == shared);
  CHECK(shared != home);
}

TEST_CASE("no OpenCL object outlives the last handle of its context") {
  for (ContextOptions options : both_modes()) {
    options.profiling = true;
    const Spy spy;
    std::optional<Event> last;
    {
      const Context context(options);
      const Arithmetic run(context);
      Words words(1000);
      const Buffer wrapped = context.buffers().wrap(words.data(), 4000);
      const Buffer pinned = buffer_of(context, ramp(1000), HostMemory::pinned);
      run.add(pinned, wrapped, 1, Queue(context));
      if (context.device().has_images) {
        const Texture texture(AnyImage(pinned, {Grid({10, 100})}));
        context.queue().external({.uses = reads(texture), .enqueue = [](auto, auto&) {}});
      }
      last = run.fill(pinned, 0);
    }
    CHECK(spy.unbalanced() != 0);
    last->wait();
    last.reset();
    CHECK(spy.unbalanced() == 0);
  }
}

TEST_CASE("an application's context, queue, buffer and event are retained once and released once") {
  const Spy spy;
  const DeviceInfo device = find_device();
  const auto native = native_context({device.id});
  const auto memory = native_buffer(native.get(), ramp(100));
  const detail::Owned ready(clCreateUserEvent(native.get(), nullptr));
  detail::Owned<cl_command_queue> commands;
  const auto counts = [&] {
    return std::vector{spy.references(native.get()), spy.references(commands.get()), spy.references(memory.get()),
                       spy.references(ready.get())};
  };
  {
    const Context context = Context::adopt(native.get(), device.id);
    commands = native_queue(context);
    const Queue queue = Queue::adopt(context, commands.get());
    const Event event = Event::adopt(context, ready.get());
    const Buffer buffer = context.buffers().adopt(memory.get(), event);
    CHECK(context.native() == native.get());
    CHECK(queue.native() == commands.get());
    CHECK(event.native() == ready.get());
    CHECK(counts() == std::vector{2, 2, 2, 2});

    const Event sum = Arithmetic(context).add(buffer, buffer, 1, queue);
    CHECK(wait_list(spy, sum) == just(event));
    CHECK(spy.command(sum.native()).queue == commands.get());
    clSetUserEventStatus(ready.get(), CL_COMPLETE);
    CHECK(buffer.native() == memory.get());
    CHECK(native_read(context, memory.get(), 100, buffer.ready()) == ramp(100, 1));
    CHECK(context.buffers().stats().in_use == 0);
  }
  CHECK(counts() == std::vector{1, 1, 1, 1});
  CHECK(spy.unbalanced() == 4);
}

TEST_CASE("adopting refuses null handles, and a device of another context") {
  const Context context = test_context();
  CHECK_REFUSED(InvalidArgument, "is null", Context::adopt(nullptr, context.device().id));
  CHECK_REFUSED(InvalidArgument, "not one of the context's", Context::adopt(context.native(), nullptr));
  CHECK_REFUSED(InvalidArgument, "is null", Queue::adopt(context, nullptr));
  CHECK_REFUSED(InvalidArgument, "is null", Event::adopt(context, nullptr));
  CHECK_REFUSED(InvalidArgument, "is null", context.buffers().adopt(nullptr));
}

TEST_CASE("the application and host views see each other's writes to an adopted or lent buffer") {
  for (const auto& options : both_modes()) {
    const Context context(options);
    const auto own = native_buffer(context.native(), ramp(3));
    for (const Buffer& buffer : {context.buffers().adopt(own.get()), buffer_of(context, ramp(3))}) {
      cl_mem memory = buffer.native();
      CHECK(native_read(context, memory, 3, buffer.ready()) == ramp(3));
      CHECK(words_of(buffer) == ramp(3));
      native_write(context, memory, {7, 8, 9}, buffer.ready(Access::overwrite));
      CHECK(words_of(buffer) == Words{7, 8, 9});
      buffer.write<cl_uint>()[0] = 70;
      CHECK(native_read(context, memory, 3, buffer.ready()) == Words{70, 8, 9});
    }
  }
}

TEST_CASE("a lent buffer that the application retains is never recycled") {
  const Context context;
  const Arithmetic run(context);
  const auto kept = detail::Owned<cl_mem>::retained(run.filled(100, 1).native());
  const Buffer next = run.filled(100, 2);
  context.finish();
  CHECK(native_read(context, kept.get(), 100) == ramp(100, 1));
}

TEST_CASE("commands on an out-of-order queue are chained" * doctest::skip(!has_out_of_order_queues())) {
  const Context context = test_context();
  const Arithmetic run(context);
  const Queue queue = Queue::adopt(context, native_queue(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get());
  const Buffer buffer = run.filled(100);
  context.finish();
  const Spy spy;
  Gate gate(context);
  Event last = run.fill(buffer, 0, queue, gate.event());
  for (int i = 0; i < 5; ++i) {
    const Event next = run.add(buffer, buffer, 1, queue);
    CHECK(wait_list(spy, next) == just(last));
    last = next;
  }
  gate.open();
  queue.finish();
  CHECK(last.done());
  CHECK(words_of(buffer) == ramp(100, 5));
}
