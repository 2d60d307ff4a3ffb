#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>

#include "layer/layer.hpp"

namespace clvox::test::layer {
namespace {

struct Records {
  cl_icd_dispatch driver;
  std::filesystem::path folder;
  bool asks_for_scratch{};
  std::mutex mutex{};
  std::map<cl_program, std::string> sources{};
  std::map<cl_program, std::string> names{};  ///< Of the files of those that were built from source.
  std::map<cl_kernel, std::map<cl_uint, size_t>> local_arguments{};
  std::set<std::string> launched{};
};

Records* records;  // Never freed: static objects may call OpenCL until the process ends.

cl_program recorded_source(cl_context context, cl_uint count, const char** texts, const size_t* sizes, cl_int* status) {
  cl_program program = records->driver.clCreateProgramWithSource(context, count, texts, sizes, status);
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    source.append(texts[i], sizes != nullptr && sizes[i] != 0 ? sizes[i] : std::strlen(texts[i]));
  }
  const std::scoped_lock lock(records->mutex);
  records->sources[program] = std::move(source);
  return program;
}

cl_int recorded_build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  const cl_int status = records->driver.clBuildProgram(program, count, devices, options, notify, data);
  const std::scoped_lock lock(records->mutex);
  records->names.erase(program);
  if (const auto source = records->sources.extract(program); source && status == CL_SUCCESS) {
    const std::string flags = options != nullptr ? options : "";
    const std::string name = std::to_string(std::hash<std::string>()(flags + source.mapped()));
    std::ofstream(records->folder / (name + ".cl")) << source.mapped();
    std::ofstream(records->folder / (name + ".options")) << flags;
    records->names[program] = name;
  }
  return status;
}

cl_int recorded_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  std::unique_lock lock(records->mutex);
  records->local_arguments[kernel][index] = value == nullptr ? size : 0;
  lock.unlock();
  return records->driver.clSetKernelArg(kernel, index, size, value);
}

template <class T>
T kernel_info(cl_kernel kernel, cl_kernel_info key) {
  T answer{};
  records->driver.clGetKernelInfo(kernel, key, sizeof(T), static_cast<void*>(&answer), nullptr);
  return answer;
}

// 0 if the driver does not know the key.
cl_ulong bytes_used(cl_kernel kernel, cl_command_queue queue, cl_kernel_work_group_info key) {
  const cl_icd_dispatch& driver = records->driver;
  cl_device_id device = nullptr;
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
  cl_ulong bytes = 0;
  driver.clGetKernelWorkGroupInfo(kernel, device, key, sizeof bytes, &bytes, nullptr);
  return bytes;
}

void note_launch(cl_command_queue queue, cl_kernel kernel, size_t items) {
  constexpr cl_kernel_work_group_info intel_spill_size = 0x4109;
  const std::scoped_lock lock(records->mutex);
  const auto program = records->names.find(kernel_info<cl_program>(kernel, CL_KERNEL_PROGRAM));
  size_t local = 0;
  const auto parameters = kernel_info<cl_uint>(kernel, CL_KERNEL_NUM_ARGS);
  for (cl_uint index = 0; index < parameters; ++index) local += records->local_arguments[kernel][index];
  cl_ulong scratch = 0;
  if (records->asks_for_scratch) {
    scratch = bytes_used(kernel, queue, CL_KERNEL_PRIVATE_MEM_SIZE) + bytes_used(kernel, queue, intel_spill_size);
  }
  std::ostringstream line;
  line << (program != records->names.end() ? program->second : "-") << ' ' << name_of(records->driver, kernel) << ' '
       << items << ' ' << local << ' ' << scratch << '\n';
  if (records->launched.insert(line.str()).second) {
    std::ofstream(records->folder / "launched", std::ios::app) << line.str();
  }
}

cl_int recorded_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* size,
                       const size_t* group, cl_uint count, const cl_event* waits, cl_event* event) {
  note_launch(queue, kernel, group != nullptr ? std::accumulate(group, group + axes, size_t{1}, std::multiplies()) : 0);
  return records->driver.clEnqueueNDRangeKernel(queue, kernel, axes, offset, size, group, count, waits, event);
}

}  // namespace

void record(cl_icd_dispatch& table, Settings& unused) {
  const auto folder = unused.extract("record");
  if (!folder) return;
  std::filesystem::create_directories(folder.mapped());
  records = new Records{table, folder.mapped(), unused.erase("scratch") != 0};
  table.clCreateProgramWithSource = recorded_source;
  table.clBuildProgram = recorded_build;
  table.clSetKernelArg = recorded_argument;
  table.clEnqueueNDRangeKernel = recorded_launch;
}

}  // namespace clvox::test::layer
