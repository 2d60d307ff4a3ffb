#include <algorithm>
#include <mutex>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "layer/control.hpp"
#include "layer/layer.hpp"

namespace clvox::test::layer {
namespace {

cl_icd_dispatch sound;

struct Object {
  int references{};
  std::int64_t bytes{};
  bool is_queue{};
  cl_int failure{};  ///< Of an event whose command failed late.
};

class Watcher : public Control {
 public:
  void arm(const Fault& fault) override {
    const std::scoped_lock lock(mutex_);
    fault_ = fault;
    calls_ = 0;
  }

  std::string disarm() override {
    const std::scoped_lock lock(mutex_);
    fault_.reset();
    return std::exchange(struck_, {});
  }

  std::int64_t launches() override {
    const std::scoped_lock lock(mutex_);
    return launches_;
  }

  std::int64_t live_objects() override {
    const std::scoped_lock lock(mutex_);
    return std::ssize(objects_);
  }

  std::int64_t live_bytes() override {
    const std::scoped_lock lock(mutex_);
    std::int64_t bytes = 0;
    for (const auto& entry : objects_) bytes += entry.second.bytes;
    return bytes;
  }

  /// Counts a call, and returns the fault that strikes it.
  std::optional<Fault> enter(const char* function, bool returns_event) {
    const std::scoped_lock lock(mutex_);
    if (std::string_view(function) == "clEnqueueNDRangeKernel") ++launches_;
    if (!fault_ || (fault_->kind == FaultKind::late && !returns_event)) return std::nullopt;
    if (calls_++ == fault_->call) {
      struck_ = function;
      if (fault_->kind == FaultKind::lost) stop_device();
      return fault_;
    }
    if (fault_->kind == FaultKind::twice && struck_ == function) return std::exchange(fault_, std::nullopt);
    return fault_->kind == FaultKind::lost && !struck_.empty() ? fault_ : std::nullopt;
  }

  void add(void* handle, Object object = {}) {
    const std::scoped_lock lock(mutex_);
    object.references = 1;
    if (handle != nullptr) objects_[handle] = object;
  }

  void count(void* handle, int change) {
    const std::scoped_lock lock(mutex_);
    if ((objects_[handle].references += change) == 0) objects_.erase(handle);
  }

  cl_int failure_of(cl_event event) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(event);
    return found != objects_.end() ? found->second.failure : CL_SUCCESS;
  }

 private:
  // A lost device touches no more memory.
  void stop_device() const {
    for (const auto& [handle, object] : objects_) {
      if (object.is_queue) sound.clFinish(static_cast<cl_command_queue>(handle));
    }
  }

  std::mutex mutex_;
  std::optional<Fault> fault_;
  std::int64_t calls_{};
  std::int64_t launches_{};
  std::string struck_;
  std::map<void*, Object> objects_;
};

Watcher* watcher;  // Never freed: static objects may call OpenCL until the process ends.

template <class T, class... Arguments>
constexpr bool among = (std::is_same_v<T, Arguments> || ...);

/// Stands in for one entry of the table.
template <auto entry, class Function = std::decay_t<decltype(sound.*entry)>>
struct Watched;

template <auto entry, class Result, class... Arguments>
struct Watched<entry, Result (*)(Arguments...)> {
  static inline const char* name;
  using List = std::tuple<Arguments...>;
  static constexpr bool returns_status = std::is_same_v<Result, cl_int>;

  static Result call(Arguments... arguments) {
    const List list{arguments...};
    cl_event* event = nullptr;
    if constexpr (among<cl_event*, Arguments...>) event = std::get<cl_event*>(list);
    // A map that failed late would have to return a pointer.
    if (const auto fault = watcher->enter(name, event != nullptr && returns_status)) return fail(*fault, list);

    if (event != nullptr) *event = nullptr;
    const Result result = (sound.*entry)(arguments...);
    if (event != nullptr) watcher->add(*event);
    if constexpr (std::is_same_v<List, std::tuple<cl_context, cl_mem_flags, size_t, void*, cl_int*>>) {
      watcher->add(result, {.bytes = static_cast<std::int64_t>(std::get<2>(list))});
    } else if constexpr (!returns_status && !std::is_same_v<Result, void*>) {
      watcher->add(result, {.is_queue = std::is_same_v<Result, cl_command_queue>});
    }
    return result;
  }

  static Result fail(const Fault& fault, const List& list) {
    if constexpr (!returns_status) {
      if (cl_int* status = std::get<sizeof...(Arguments) - 1>(list)) *status = fault.status;
      return nullptr;
    } else {
      if constexpr (among<cl_event*, Arguments...>) {
        if (fault.kind == FaultKind::late) {
          // A barrier takes the command's place. Later commands run all the same, as they do with some drivers.
          cl_event* const event = std::get<cl_event*>(list);
          const cl_int status = sound.clEnqueueBarrierWithWaitList(
              std::get<0>(list), std::get<sizeof...(Arguments) - 3>(list), std::get<const cl_event*>(list), event);
          watcher->add(*event, {.failure = fault.status});
          return status;
        }
      }
      return fault.status;
    }
  }
};

template <auto entry, int change, class Handle>
cl_int counted(Handle handle) {
  watcher->count(handle, change);
  return (sound.*entry)(handle);
}

template <auto entry>
constexpr auto watched = Watched<entry>::call;

cl_int kernels_in_program(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* found) {
  const cl_int status = watched<&cl_icd_dispatch::clCreateKernelsInProgram>(program, room, kernels, found);
  for (cl_uint i = 0; status == CL_SUCCESS && i < (found != nullptr ? std::min(room, *found) : room); ++i) {
    watcher->add(kernels[i]);
  }
  return status;
}

cl_int event_info(cl_event event, cl_event_info key, size_t size, void* answer, size_t* written) {
  const cl_int status = watched<&cl_icd_dispatch::clGetEventInfo>(event, key, size, answer, written);
  if (status == CL_SUCCESS && key == CL_EVENT_COMMAND_EXECUTION_STATUS && answer != nullptr) {
    if (auto& state = *static_cast<cl_int*>(answer); state == CL_COMPLETE) state = watcher->failure_of(event);
  }
  return status;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const cl_int status = watched<&cl_icd_dispatch::clWaitForEvents>(count, events);
  const bool failed = std::any_of(events, events + count, [](auto event) { return watcher->failure_of(event) != 0; });
  return status == CL_SUCCESS && failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

template <auto entry>
void watch_entry(cl_icd_dispatch& table, const char* name) {
  Watched<entry>::name = name;
  table.*entry = watched<entry>;
}

}  // namespace

#define WATCH(function) watch_entry<&cl_icd_dispatch::function>(table, #function)
#define COUNT(Kind)                                                    \
  table.clRetain##Kind = counted<&cl_icd_dispatch::clRetain##Kind, 1>; \
  table.clRelease##Kind = counted<&cl_icd_dispatch::clRelease##Kind, -1>

void watch(cl_icd_dispatch& table) {
  sound = table;
  watcher = new Watcher;
  COUNT(Context), COUNT(CommandQueue), COUNT(MemObject), COUNT(Sampler), COUNT(Program), COUNT(Kernel), COUNT(Event);
  WATCH(clGetPlatformIDs), WATCH(clGetPlatformInfo), WATCH(clGetDeviceIDs), WATCH(clGetDeviceInfo);
  WATCH(clCreateContext), WATCH(clGetContextInfo), WATCH(clCreateCommandQueue), WATCH(clGetCommandQueueInfo);
  WATCH(clCreateBuffer), WATCH(clCreateSubBuffer), WATCH(clCreateImage), WATCH(clGetSupportedImageFormats);
  WATCH(clGetMemObjectInfo), WATCH(clGetImageInfo), WATCH(clCreateSampler);
  WATCH(clCreateProgramWithSource), WATCH(clCreateProgramWithBinary), WATCH(clBuildProgram), WATCH(clGetProgramInfo);
  WATCH(clGetProgramBuildInfo), WATCH(clCreateKernel), WATCH(clCreateKernelsInProgram), WATCH(clSetKernelArg);
  WATCH(clGetKernelInfo), WATCH(clGetKernelArgInfo), WATCH(clGetKernelWorkGroupInfo);
  WATCH(clCreateUserEvent), WATCH(clGetEventInfo), WATCH(clGetEventProfilingInfo), WATCH(clWaitForEvents);
  WATCH(clFlush), WATCH(clFinish), WATCH(clEnqueueBarrierWithWaitList), WATCH(clEnqueueMarkerWithWaitList);
  WATCH(clEnqueueNDRangeKernel), WATCH(clEnqueueMapBuffer), WATCH(clEnqueueUnmapMemObject), WATCH(clEnqueueFillBuffer);
  WATCH(clEnqueueReadBuffer), WATCH(clEnqueueWriteBuffer), WATCH(clEnqueueCopyBuffer), WATCH(clEnqueueReadBufferRect);
  WATCH(clEnqueueWriteBufferRect), WATCH(clEnqueueCopyBufferRect), WATCH(clEnqueueCopyBufferToImage);
  table.clCreateKernelsInProgram = kernels_in_program;
  table.clGetEventInfo = event_info;
  table.clWaitForEvents = wait_for_events;
}

}  // namespace clvox::test::layer

extern "C" clvox::test::layer::Control* clvox_layer_control() { return clvox::test::layer::watcher; }
