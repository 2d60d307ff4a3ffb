#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>

#include "plan/window_sum.hpp"

using namespace clvox;
using namespace clvox::detail;
using namespace clvox::test;

TEST_CASE("two devices take tiles from one queue") {
  // A machine with one device uses it twice.
  const Context context({.device = list_devices().size() > 1 ? "0,1" : "0,0", .memory_budget = 40'000});
  REQUIRE(context.devices().size() == 2);
  const ImageInfo info{Grid({37, 29, 23}), PixelType::int32};
  const Index radius{2, 1, 1};
  const auto values = small_numbers(info.grid, 1);

  std::mutex mutex;
  std::condition_variable arrived;
  std::set<cl_context> used;
  Plan plan = window_sum_plan(info, radius);
  plan.enqueue = [&, enqueue = plan.enqueue](Step& step) {
    std::unique_lock lock(mutex);
    used.insert(step.context().native());
    arrived.notify_all();
    arrived.wait_for(lock, std::chrono::seconds(20), [&] { return used.size() == 2; });  // So that neither takes all.
    lock.unlock();
    enqueue(step);
  };
  CHECK(values_of(execute(plan, context, {image_of(context, info, values)}, {})) ==
        window_sums(values, info.grid, radius));
  CHECK(used.size() == 2);

  plan.enqueue = [&](Step&) { throw DeviceError("the device is lost"); };
  CHECK_REFUSED(DeviceError, "lost", execute(plan, context, {image_of(context, info, values)}, {}));
}

TEST_CASE("all devices are the GPUs, or else the CPUs") {
  const auto all = find_devices("all");
  REQUIRE(!all.empty());
  const auto same_kind = [&](const DeviceInfo& device) {
    return (device.type == DeviceType::cpu) == (all[0].type == DeviceType::cpu);
  };
  CHECK(std::ssize(all) == std::ranges::count_if(list_devices(), same_kind));
  CHECK_REFUSED(InvalidArgument, "no device matches \"77\"", find_devices("0,77"));
}
