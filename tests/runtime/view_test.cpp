#include <algorithm>
#include <type_traits>

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

static_assert(!std::is_copy_constructible_v<HostView<float>> && std::is_move_constructible_v<HostView<float>>);

TEST_CASE("contents cross only when the other side needs them") {
  for (const auto& options : both_modes()) {
    const Context context(options);
    const Arithmetic run(context);
    const Buffer out = context.buffers().allocate(4000);
    CHECK(out.current() == Current::neither);
    const Buffer in = buffer_of(context, ramp(1000));
    CHECK(in.current() == Current::host);
    run.add(in, out, 1);
    run.add(in, out, 2);
    CHECK(in.current() == Current::both);
    CHECK(out.current() == Current::device);
    CHECK(words_of(out) == ramp(1000, 2));
    CHECK(words_of(out) == ramp(1000, 2));
    CHECK(out.current() == Current::both);

    in.overwrite();
    run.fill(in, 0);  // Neither of these two needs what the other left.
    in.overwrite();
    const MemoryStats stats = context.buffers().stats();
    CHECK(stats.uploads == 1);
    CHECK(stats.downloads == 1);
    CHECK(stats.uploaded_bytes + stats.downloaded_bytes == 8000);
    CHECK(stats.copied_bytes == (options.zero_copy && context.device().shares_host_memory ? 0 : 8000));
  }
}

TEST_CASE("a writing view shows the device's results, and the device then sees the changes") {
  for (const auto& options : both_modes()) {
    const Context context(options);
    const Arithmetic run(context);
    const Buffer buffer = run.filled(3, 10);
    buffer.write<cl_uint>()[1] += 100;
    run.add(buffer, buffer, 1);
    CHECK(words_of(buffer) == Words{11, 112, 13});
  }
}

TEST_CASE("an open view refuses whatever would make it stale") {
  for (const auto& options : both_modes()) {
    const Context context(options);
    const Arithmetic run(context);
    const Buffer buffer = run.filled(10);
    const Buffer other = run.filled(10);

    auto reading = buffer.read<cl_uint>();
    run.add(buffer, other, 1);
    CHECK(words_of(buffer) == ramp(10));
    CHECK_REFUSED(InvalidArgument, "fill: the buffer would be written while a host view reads", run.fill(buffer, 1));
    CHECK_REFUSED(InvalidArgument, "a host view reads", buffer.write());
    CHECK_REFUSED(InvalidArgument, "a host view reads", buffer.copy_from(other));
    CHECK_REFUSED(InvalidArgument, "a host view reads", buffer.native());
    reading.close();
    CHECK(reading.data() == nullptr);
    CHECK(reading.size() == 0);

    auto writing = buffer.write<cl_uint>();
    CHECK_REFUSED(InvalidArgument, "a host view is writing", run.add(buffer, other, 5));
    CHECK_REFUSED(InvalidArgument, "a host view is writing", buffer.read());
    CHECK_REFUSED(InvalidArgument, "a host view is writing", buffer.upload());
    auto moved = std::move(writing);
    CHECK_REFUSED(InvalidArgument, "a host view is writing", buffer.overwrite());
    moved.close();
    CHECK(words_of(other) == ramp(10, 1));
    CHECK_NOTHROW(run.fill(buffer, 1));
  }
}

TEST_CASE("a buffer that was never written cannot be read") {
  const Context context = test_context();
  const Arithmetic run(context);
  const Buffer empty = context.buffers().allocate(40);
  CHECK_REFUSED(InvalidArgument, "nothing has been written", empty.read());
  CHECK_REFUSED(InvalidArgument, "nothing has been written", run.add(empty, run.filled(10), 1));
  CHECK_REFUSED(InvalidArgument, "nothing has been written", empty.download());
}

TEST_CASE("a view keeps its buffer and its context alive") {
  for (const auto& options : both_modes()) {
    const auto view = Arithmetic(Context(options)).filled(100, 7).read<cl_uint>();
    CHECK(Words(view.begin(), view.end()) == ramp(100, 7));
  }
}

TEST_CASE("a writing view waits for the commands that still read the old contents") {
  for (const auto& options : both_modes()) {
    const Context context(options);
    const Arithmetic run(context);
    const Buffer in = buffer_of(context, ramp(100000), HostMemory::pinned);
    const Buffer out = context.buffers().allocate(in.bytes());
    for (cl_uint round = 0; round < 10; ++round) {
      run.add(in, out, 1);
      std::ranges::copy(ramp(100000, round + 1), in.overwrite<cl_uint>().begin());
      CHECK(words_of(out) == ramp(100000, round + 1));
    }
  }
}
