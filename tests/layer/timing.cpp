#include <fstream>
#include <mutex>

#include "layer/layer.hpp"

namespace clvox::test::layer {
namespace {

struct Times {
  cl_icd_dispatch driver;
  std::string file;
  std::mutex mutex{};
  std::map<std::string, cl_ulong> longest{};
};

Times* times;  // Never freed: static objects may call OpenCL until the process ends.

cl_command_queue timed_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                             cl_int* status) {
  return times->driver.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
}

void note_time(cl_kernel kernel, cl_event event) {
  const cl_icd_dispatch& driver = times->driver;
  cl_ulong start = 0;
  cl_ulong end = 0;
  driver.clWaitForEvents(1, &event);
  driver.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  driver.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  const std::string name = name_of(driver, kernel);
  const std::scoped_lock lock(times->mutex);
  if (end - start <= times->longest[name]) return;
  times->longest[name] = end - start;
  std::ofstream file(times->file);
  for (const auto& [each, nanoseconds] : times->longest) file << nanoseconds / 1000 << ' ' << each << '\n';
}

cl_int timed_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* size,
                    const size_t* group, cl_uint count, const cl_event* waits, cl_event* event) {
  cl_event own = nullptr;
  const cl_int status =
      times->driver.clEnqueueNDRangeKernel(queue, kernel, axes, offset, size, group, count, waits, &own);
  if (status != CL_SUCCESS) return status;
  note_time(kernel, own);
  if (event == nullptr) return times->driver.clReleaseEvent(own);
  *event = own;
  return status;
}

}  // namespace

void time_launches(cl_icd_dispatch& table, Settings& unused) {
  const auto file = unused.extract("longest");
  if (!file) return;
  times = new Times{table, file.mapped()};
  table.clCreateCommandQueue = timed_queue;
  table.clEnqueueNDRangeKernel = timed_launch;
}

}  // namespace clvox::test::layer
