#include <algorithm>
#include <numeric>

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

constexpr std::string_view launch_source = R"(
kernel void visit(global uint* visits, long width, long height, long depth) {
  const long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x < width && y < height && z < depth) atomic_inc(&visits[(z * height + y) * width + x]);
}
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global uint* out) {
  if (get_global_id(0) + get_global_id(1) == 0) vstore2((uint2)(get_global_size(0), get_local_size(1)), 0, out);
})";

// LIKE_CPU picks the loop's form, so that any device runs both.
constexpr std::string_view loops = R"(
#undef CLVOX_CPU
#define CLVOX_CPU LIKE_CPU
#include <clvox/grid_stride.cl>
kernel void visit(global uint* visits, long count) { CLVOX_FOR_EACH(i, count) atomic_inc(&visits[i]); }
kernel void add_indices(global ulong* sums, long count) {
  ulong sum = 0;
  CLVOX_FOR_EACH(i, count) sum += i;
  sums[get_global_id(0)] = sum;
})";

}  // namespace

TEST_CASE("a launch with no group covers each work-item once") {
  const Context context = test_context();
  const Kernel kernel = KernelManager(context, launch_source).kernel("visit");
  for (const auto& size :
       std::vector<std::vector<std::int64_t>>{{1}, {1000}, {3, 70}, {1, 300}, {65, 9, 5}, {1, 1, 300}}) {
    const Grid grid(size);
    CAPTURE(grid.count());
    const Buffer visits = buffer_of(context, Words(grid.count()));
    kernel.launch({.size = size}, updates(visits), grid.size(0), grid.size(1), grid.size(2));
    CHECK(words_of(visits) == Words(grid.count(), 1));
  }
}

TEST_CASE("a launch in parts covers each work-item once") {
  const Context context = test_context();
  const Kernel kernel = KernelManager(context, launch_source).kernel("visit");
  for (const auto& [size, parts] : std::vector<std::pair<std::vector<std::int64_t>, int>>{
           {{40, 1, 1}, 1}, {{100, 1, 1}, 3}, {{4, 30, 1}, 3}, {{4, 4, 9}, 5}, {{30, 4, 5}, 3}}) {
    const Grid grid(size);
    CAPTURE(grid.count());
    const Buffer visits = buffer_of(context, Words(grid.count()));
    const Spy spy;
    const std::vector<std::int64_t> group{4, size[1] > 1 ? 2 : 1, size[2] > 1 ? 2 : 1};
    kernel.launch({.size = size, .group = group, .most_at_once = 40}, updates(visits), size[0], size[1], size[2]);
    CHECK(spy.calls("clEnqueueNDRangeKernel") == parts);
    CHECK(words_of(visits) == Words(grid.count(), 1));
  }
}

TEST_CASE("a launch takes the group that its kernel requires, and is rounded up to it") {
  const Context context = test_context();
  const Kernel kernel = KernelManager(context, launch_source).kernel("fixed");
  const Buffer out = context.buffers().allocate(8);
  kernel.launch({.size = {9, 3}}, overwrites(out));
  CHECK(words_of(out) == Words{12, 2});
  CHECK_REFUSED(InvalidArgument, "not the 4 x 2 x 1",
                kernel.launch({.size = {8, 8}, .group = {2, 4}}, overwrites(out)));
}

TEST_CASE("an impossible size or group is refused with the kernel's name") {
  const Context context = test_context();
  const Kernel kernel = KernelManager(context, launch_source).kernel("visit");
  const Buffer visits = buffer_of(context, {0});
  const auto launch = [&](const Launch& shape) {
    kernel.launch(shape, updates(visits), cl_long{}, cl_long{}, cl_long{});
  };
  for (const auto& size : std::vector<std::vector<std::int64_t>>{{}, {0}, {4, -1}, {1, 1, 1, 1}}) {
    CHECK_REFUSED(InvalidArgument, "kernel visit: the launch's size", launch({.size = size}));
  }
  const auto most = static_cast<std::int64_t>(kernel.largest_group());
  CHECK_REFUSED(InvalidArgument, "does not suit a launch on 1 axes", launch({.size = {8}, .group = {2, 2}}));
  CHECK_REFUSED(InvalidArgument, "outside the device's", launch({.size = {8}, .group = {0}}));
  CHECK_REFUSED(InvalidArgument, "exceeds its limit", launch({.size = {8, 8}, .group = {most, 2}}));
  CHECK_REFUSED(InvalidArgument, "the launch's size is [-1]", launch(kernel.grid_stride(-1)));
}

TEST_CASE("CLVOX_FOR_EACH visits each element once, in both its forms") {
  const Context context = test_context();
  for (const int like_cpu : {0, 1}) {
    const Kernel kernel = KernelManager(context, loops).kernel("visit", {{"LIKE_CPU", like_cpu}});
    const std::int64_t full = kernel.grid_stride(std::int64_t{1} << 40).size.at(0);
    for (const std::int64_t count : {std::int64_t{0}, std::int64_t{1}, full - 1, full, full + 1, 2 * full + 7}) {
      CAPTURE(like_cpu);
      CAPTURE(count);
      Words expected(count + 3);
      const Buffer visits = buffer_of(context, expected);
      kernel.launch(kernel.grid_stride(count), updates(visits), count);
      std::fill_n(expected.begin(), count, 1);
      CHECK((words_of(visits) == expected));
    }
  }
}

TEST_CASE("CLVOX_FOR_EACH counts past 2^32, in both its forms") {
  const Context context = test_context();
  constexpr std::int64_t count = (std::int64_t{1} << 32) + 1002;
  for (const int like_cpu : {0, 1}) {
    CAPTURE(like_cpu);
    const Kernel kernel = KernelManager(context, loops).kernel("add_indices", {{"LIKE_CPU", like_cpu}});
    const Launch launch = kernel.grid_stride(count);
    const Image<std::uint64_t> sums(context, Grid(launch.size));
    kernel.launch(launch, overwrites(sums), count);
    const auto view = sums.read();
    CHECK(std::accumulate(view.begin(), view.end(), std::uint64_t{0}) == std::uint64_t{count / 2} * (count - 1));
  }
}
