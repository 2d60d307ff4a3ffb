// Devices and contexts.

#include <map>

#include "bindings.hpp"
#include "runtime/internal.hpp"

namespace clvox::python {
namespace {

using namespace nb::literals;

nb::tuple device_members(const DeviceInfo& device) {
  return nb::make_tuple(device.name, device.vendor, device.platform, device.driver, name_of(device.type),
                        device.compute_units, device.memory, device.largest_buffer, device.shares_host_memory,
                        device.has_doubles, device.product, device.driver_name, device.passed_over);
}

std::vector<nb::tuple> described(const std::vector<DeviceInfo>& devices) {
  std::vector<nb::tuple> all;
  all.reserve(devices.size());
  for (const DeviceInfo& device : devices) all.push_back(device_members(device));
  return all;
}

// Arrays of one PyOpenCL context must meet in one context of ours, which may be the one that they came from.
using NativeContext = std::pair<std::uintptr_t, std::uintptr_t>;
std::map<NativeContext, std::weak_ptr<detail::ContextState>> live_contexts;

Kept<Context> remembered(const Context& context) {
  std::erase_if(live_contexts, [](const auto& entry) { return entry.second.expired(); });
  live_contexts[{reinterpret_cast<std::uintptr_t>(context.native()),
                 reinterpret_cast<std::uintptr_t>(context.device().id)}] = detail::Internal::state(context);
  return Kept(context);
}

template <class Work>
auto with_driver(const Work& work) {
  use_opencl();
  const ReleasedGil others_may_run;
  return work();
}

Kept<Context> open_context(const std::string& device, std::uint64_t memory_budget,
                           const std::optional<std::filesystem::path>& cache_directory,
                           std::uint64_t host_memory_budget, const std::filesystem::path& scratch_directory,
                           double time_limit) {
  return remembered(with_driver([&] {
    return Context({.device = device,
                    .memory_budget = memory_budget,
                    .cache_directory = cache_directory,
                    .host_memory_budget = host_memory_budget,
                    .scratch_directory = scratch_directory,
                    .time_limit = time_limit});
  }));
}

Kept<Context> adopt_context(std::uintptr_t context, std::uintptr_t device) {
  use_opencl();
  if (auto known = live_contexts[{context, device}].lock()) return Kept(detail::Internal::make_context(known));
  return remembered(Context::adopt(from_address<cl_context>(context), from_address<cl_device_id>(device)));
}

void finish_context(const Kept<Context>& context) {
  const Event last = context->queue().external({.enqueue = [](auto&&...) {}, .name = "finish"});
  await(last);
  context->finish();
}

nb::tuple memory_members(const Kept<Context>& context) {
  const MemoryStats all = context->buffers().stats();
  return nb::make_tuple(all.budget, all.in_use, all.peak_in_use, all.cached, all.uploads, all.downloads,
                        all.uploaded_bytes, all.downloaded_bytes, all.copied_bytes);
}

}  // namespace

void bind_contexts(nb::module_& module) {
  const nb::call_guard<ReleasedGil> unlocked;
  using Self = const Kept<Context>&;
  nb::class_<Kept<Context>>(module, "Context")
      .def_static("open", open_context, "device"_a, "memory_budget"_a, "cache_directory"_a.none(),
                  "host_memory_budget"_a, "scratch_directory"_a, "time_limit"_a)
      .def_static("adopt", adopt_context)
      .def("identity", [](Self self) { return reinterpret_cast<std::uintptr_t>(detail::Internal::state(*self).get()); })
      .def("devices", [](Self self) { return described(self->devices()); })
      .def("native_queue", [](Self self) { return reinterpret_cast<std::uintptr_t>(self->queue().native()); })
      .def("memory_stats", memory_members)
      .def("finish", finish_context, unlocked)
      .def(
          "trim", [](Self self) { self->buffers().trim(); }, unlocked);
  module.def("list_devices", [] { return described(with_driver(list_devices)); });
}

}  // namespace clvox::python
