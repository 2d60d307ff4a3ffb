#include "runtime/spy.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>

namespace clvox::test {
namespace {

struct Fault {
  cl_int status;
  int times;
  int spared;
};

struct Notes {
  std::map<std::string, int> calls;
  std::vector<SeenCommand> commands;
  std::map<const void*, int> references;
  std::map<std::string, Fault> faults;
  std::map<const void*, std::size_t> buffer_sizes;
  std::size_t free_bytes{std::numeric_limits<std::size_t>::max()};
  std::map<cl_device_info, cl_uint> answers;
};

std::mutex mutex;
std::optional<Notes> notes;

// Runs `action` on the notes if a spy is watching.
template <class Action>
void note(const Action& action) {
  const std::scoped_lock lock(mutex);
  if (notes) action(*notes);
}

// Counts the call, and returns the status that it is to fail with.
cl_int enter(const char* function) {
  cl_int status = CL_SUCCESS;
  note([&](Notes& seen) {
    ++seen.calls[function];
    const auto found = seen.faults.find(function);
    if (found == seen.faults.end()) return;
    Fault& fault = found->second;
    if (fault.spared-- <= 0 && fault.times-- > 0) status = fault.status;
  });
  return status;
}

void count(const void* object, int change) {
  if (object == nullptr) return;
  note([&](Notes& seen) {
    if ((seen.references[object] += change) != 0) return;
    seen.references.erase(object);
    if (const auto freed = seen.buffer_sizes.extract(object)) seen.free_bytes += freed.mapped();
  });
}

template <class Function, class... Arguments>
auto create(const char* function, Function real, cl_int* status, Arguments... arguments) {
  decltype(real(arguments..., status)) object = nullptr;
  if (const cl_int fault = enter(function); fault == CL_SUCCESS) {
    object = real(arguments..., status);
  } else if (status != nullptr) {
    *status = fault;
  }
  count(object, 1);
  return object;
}

template <class Call>
cl_int enqueue(const char* function, cl_command_queue queue, cl_uint length, const cl_event* waits, cl_event* event,
               const Call& call) {
  cl_int status = enter(function);
  if (status == CL_SUCCESS) status = call();
  if (status != CL_SUCCESS) return status;
  cl_event made = event != nullptr ? *event : nullptr;
  count(made, 1);
  note([&](Notes& seen) { seen.commands.push_back({function, queue, {waits, waits + length}, made}); });
  return status;
}

}  // namespace

Spy::Spy() {
  const std::scoped_lock lock(mutex);
  if (notes) throw std::logic_error("there is a spy already");
  notes.emplace();
}

Spy::~Spy() {
  const std::scoped_lock lock(mutex);
  notes.reset();
}

int Spy::calls(const std::string& function) const {
  const std::scoped_lock lock(mutex);
  return notes->calls[function];
}

std::vector<SeenCommand> Spy::commands() const {
  const std::scoped_lock lock(mutex);
  return notes->commands;
}

SeenCommand Spy::command(cl_event event) const {
  const auto all = commands();
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](const auto& one) { return one.event == event; });
  if (event == nullptr || found == all.rend()) throw std::logic_error("no command returned that event");
  return *found;
}

int Spy::references(const void* object) const {
  const std::scoped_lock lock(mutex);
  const auto found = notes->references.find(object);
  return found == notes->references.end() ? 0 : found->second;
}

int Spy::unbalanced() const {
  const std::scoped_lock lock(mutex);
  return static_cast<int>(notes->references.size());
}

void Spy::fail(const std::string& function, cl_int status, int times, int spared) {
  note([&](Notes& seen) { seen.faults[function] = {status, times, spared}; });
}

void Spy::limit_memory(std::size_t bytes) {
  note([&](Notes& seen) {
    seen.buffer_sizes.clear();
    seen.free_bytes = bytes;
  });
}

void Spy::answer(cl_device_info key, cl_uint value) {
  note([&](Notes& seen) { seen.answers[key] = value; });
}

}  // namespace clvox::test

using namespace clvox::test;

// The loader's function of this name.
#define REAL(name)                                                                          \
  [] {                                                                                      \
    static auto* const real = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)); \
    return real;                                                                            \
  }()

#define COUNTED(Name, Type)               \
  cl_int clRetain##Name(Type object) {    \
    count(object, 1);                     \
    return REAL(clRetain##Name)(object);  \
  }                                       \
  cl_int clRelease##Name(Type object) {   \
    count(object, -1);                    \
    return REAL(clRelease##Name)(object); \
  }

// The body of a function whose parameters are `queue`, then the macro's further arguments, then the usual last three.
#define ENQUEUE(name, ...) \
  return enqueue(#name, queue, length, waits, event, [&] { return REAL(name)(__VA_ARGS__, length, waits, event); })

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Event, cl_event)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Sampler, cl_sampler)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t size, void* value, size_t* written) {
  const cl_int status = REAL(clGetDeviceInfo)(device, key, size, value, written);
  note([&](Notes& seen) {
    if (value != nullptr && seen.answers.contains(key)) std::memcpy(value, &seen.answers[key], sizeof(cl_uint));
  });
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint length, const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return create(__func__, REAL(clCreateContext), status, properties, length, devices, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* status) {
  return create(__func__, REAL(clCreateCommandQueue), status, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  note([&](Notes& seen) {
    if (bytes > seen.free_bytes) seen.faults["clCreateBuffer"] = {CL_MEM_OBJECT_ALLOCATION_FAILURE, 1, 0};
  });
  cl_mem buffer = create(__func__, REAL(clCreateBuffer), status, context, flags, bytes, host);
  if (buffer != nullptr) note([&](Notes& seen) { seen.free_bytes -= seen.buffer_sizes[buffer] = bytes; });
  return buffer;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* shape,
                     void* host, cl_int* status) {
  return create(__func__, REAL(clCreateImage), status, context, flags, format, shape, host);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalised, cl_addressing_mode border, cl_filter_mode filter,
                           cl_int* status) {
  return create(__func__, REAL(clCreateSampler), status, context, normalised, border, filter);
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return create(__func__, REAL(clCreateUserEvent), status, context);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint length, const char** texts, const size_t* sizes,
                                     cl_int* status) {
  return create(__func__, REAL(clCreateProgramWithSource), status, context, length, texts, sizes);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint length, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries, cl_int* each,
                                     cl_int* status) {
  return create(__func__, REAL(clCreateProgramWithBinary), status, context, length, devices, sizes, binaries, each);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint length, cl_kernel* kernels, cl_uint* found) {
  const cl_int status = REAL(clCreateKernelsInProgram)(program, length, kernels, found);
  for (cl_uint i = 0; status == CL_SUCCESS && i < length; ++i) count(kernels[i], 1);
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                              const size_t* size, const size_t* group, cl_uint length, const cl_event* waits,
                              cl_event* event) {
  ENQUEUE(clEnqueueNDRangeKernel, queue, kernel, axes, offset, size, group);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                            const void* host, cl_uint length, const cl_event* waits, cl_event* event) {
  ENQUEUE(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, host);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void* host, cl_uint length, const cl_event* waits, cl_event* event) {
  ENQUEUE(clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, host);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, cl_uint length, const cl_event* waits, cl_event* event) {
  ENQUEUE(clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset, bytes);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_corner,
                               const size_t* to_corner, const size_t* region, size_t from_row, size_t from_slice,
                               size_t to_row, size_t to_slice, cl_uint length, const cl_event* waits, cl_event* event) {
  ENQUEUE(clEnqueueCopyBufferRect, queue, from, to, from_corner, to_corner, region, from_row, from_slice, to_row,
          to_slice);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, size_t offset, const size_t* origin,
                                  const size_t* region, cl_uint length, const cl_event* waits, cl_event* event) {
  ENQUEUE(clEnqueueCopyBufferToImage, queue, from, to, offset, origin, region);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint length, const cl_event* waits, cl_event* event) {
  ENQUEUE(clEnqueueBarrierWithWaitList, queue);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* host, cl_uint length, const cl_event* waits,
                               cl_event* event) {
  ENQUEUE(clEnqueueUnmapMemObject, queue, buffer, host);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint length, const cl_event* waits, cl_event* event, cl_int* status) {
  void* host = nullptr;
  const cl_int result = enqueue(__func__, queue, length, waits, event, [&] {
    cl_int mapped = CL_SUCCESS;
    host = REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, bytes, length, waits, event, &mapped);
    return mapped;
  });
  if (status != nullptr) *status = result;
  return host;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
