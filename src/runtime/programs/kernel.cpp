#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/programs/binding.hpp"
#include "runtime/programs/launch_cuts.hpp"

namespace clvox {

using namespace detail;

namespace {

using Sides = LaunchSides;

std::size_t volume(const Sides& sides) { return sides[0] * sides[1] * sides[2]; }

// The default work-group: up to 256 work-items, wide along x so that neighbours touch neighbouring memory. Only a few
// sizes arise, which matters where the driver compiles the kernel anew for each.
Sides suitable_group(const KernelState& kernel, const DeviceInfo& device, const std::vector<std::int64_t>& size) {
  std::size_t left = std::bit_floor(std::min<std::size_t>(kernel.largest_group, 256));
  Sides group{1, 1, 1};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const bool last =
        std::all_of(size.begin() + static_cast<std::ptrdiff_t>(axis) + 1, size.end(), [](auto n) { return n == 1; });
    const std::size_t wanted = last ? left : size[axis] == 1 ? 1 : size[axis] <= 8 ? 8 : 64;
    group.at(axis) = std::min({wanted, left, std::bit_floor(device.largest_group_sides.at(axis))});
    left /= group.at(axis);
    if (last) break;
  }
  return group;
}

Sides group_of(const KernelState& kernel, const DeviceInfo& device, const Launch& launch) {
  const bool required = kernel.required_group[0] != 0;
  if (launch.group.empty()) return required ? kernel.required_group : suitable_group(kernel, device, launch.size);

  const auto refuse = [&](std::string_view reason) {
    throw InvalidArgument(
        fmt::format("kernel {}: a group of {} {}", kernel.name, fmt::join(launch.group, " x "), reason));
  };
  if (launch.group.size() != launch.size.size())
    refuse(fmt::format("does not suit a launch on {} axes", launch.size.size()));
  Sides group{1, 1, 1};
  for (std::size_t axis = 0; axis < launch.group.size(); ++axis) {
    group.at(axis) = static_cast<std::size_t>(launch.group[axis]);
    if (launch.group[axis] < 1 || group.at(axis) > device.largest_group_sides.at(axis)) {
      refuse(fmt::format("is outside the device's {}", fmt::join(device.largest_group_sides, " x ")));
    }
  }
  if (required && group != kernel.required_group) {
    refuse(fmt::format("is not the {} that it requires", fmt::join(kernel.required_group, " x ")));
  }
  if (!required && volume(group) > kernel.largest_group)
    refuse(fmt::format("exceeds its limit of {}", kernel.largest_group));
  return group;
}

}  // namespace

const std::string& Kernel::name() const { return state_->name; }

std::size_t Kernel::largest_group() const { return state_->largest_group; }

Launch Kernel::grid_stride(std::int64_t count) const {
  const DeviceInfo& device = context_->device;
  const bool on_cpu = device.type == DeviceType::cpu;
  // On a CPU each work-item takes one long run, and a group of them would only share a core.
  std::int64_t group = on_cpu ? 1 : static_cast<std::int64_t>(suitable_group(*state_, device, {count})[0]);
  if (state_->required_group[0] != 0) group = static_cast<std::int64_t>(state_->required_group[0]);
  const std::int64_t full = device.cores * group * (on_cpu ? 8 : 256);
  return {.size = {count == 0 ? 1 : std::min(count, full)}, .group = {group}};
}

Event Kernel::submit(const Launch& launch, const Arguments& list) const {
  const KernelState& kernel = *state_;
  if (launch.size.empty() || launch.size.size() > 3 || *std::min_element(launch.size.begin(), launch.size.end()) < 1) {
    throw InvalidArgument(fmt::format("kernel {}: the launch's size is [{}]; it takes 1 to 3 positive numbers",
                                      kernel.name, fmt::join(launch.size, ", ")));
  }
  if (std::ranges::min(launch.offset) < 0) {
    throw InvalidArgument(fmt::format("kernel {}: the launch's offset is [{}]; it cannot be negative", kernel.name,
                                      fmt::join(launch.offset, ", ")));
  }
  Binding::check(kernel, list, context_->device);
  const Sides group = group_of(kernel, context_->device, launch);
  Sides size = group;
  for (std::size_t axis = 0; axis < launch.size.size(); ++axis) {
    size.at(axis) *= (static_cast<std::size_t>(launch.size[axis]) + group.at(axis) - 1) / group.at(axis);
  }
  const auto axes = static_cast<cl_uint>(kernel.required_group[0] != 0 ? 3 : launch.size.size());
  const QueueState& queue = launch.queue ? queue_in(context_, *launch.queue, kernel.name) : *context_->default_queue;

  Command command{.name = kernel.name,
                  .call = "clEnqueueNDRangeKernel",
                  .kind = CommandKind::kernel,
                  .after = events_in(context_, launch.after)};
  Binding::refresh_textures(list, context_, queue, command);
  const bool continues = launch.offset != decltype(launch.offset){};
  std::vector<DeviceAccess::Claim> claims = Binding::claims(list);
  for (DeviceAccess::Claim& claim : claims) {
    if (continues && claim.access == Access::overwrite) claim.access = Access::update;
  }
  const DeviceAccess access(context_, std::move(claims), kernel.name);
  command.uses = access.uses();
  EventPtr event;
  cut_launch(size, group, launch.most_at_once, [&](const std::size_t* within, const std::size_t* part) {
    Sides first{};
    for (std::size_t axis = 0; axis < 3; ++axis)
      first.at(axis) = static_cast<std::size_t>(launch.offset.at(axis)) + (within != nullptr ? within[axis] : 0);
    const std::size_t* const offset = first != Sides{} ? first.data() : nullptr;
    if (event) command.after = {event};  // So that the last part fails if any does.
    event = context_->timeline.submit(queue, command, [&](cl_command_queue on, WaitList waits, cl_event* end) {
      Binding::set(kernel, list);
      return opencl().clEnqueueNDRangeKernel(on, kernel.handle.get(), axes, offset, part, group.data(), waits.count,
                                             waits.events, end);
    });
    access.commit();
  });
  return Internal::make<Event>(context_, std::move(event));
}

}  // namespace clvox
