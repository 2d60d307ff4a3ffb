#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>

#include "layer/layer.hpp"

namespace clvox::test::layer {
namespace {

struct Records {
  cl_icd_dispatch driver;
  std::filesystem::path folder;
  std::mutex mutex{};
  std::map<cl_program, std::string> sources{};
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
  if (const auto source = records->sources.extract(program); source && status == CL_SUCCESS) {
    const std::string flags = options != nullptr ? options : "";
    const std::string name = std::to_string(std::hash<std::string>()(flags + source.mapped()));
    std::ofstream(records->folder / (name + ".cl")) << source.mapped();
    std::ofstream(records->folder / (name + ".options")) << flags;
  }
  return status;
}

cl_int recorded_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* size,
                       const size_t* group, cl_uint count, const cl_event* waits, cl_event* event) {
  const std::string name = name_of(records->driver, kernel);
  std::unique_lock lock(records->mutex);
  if (records->launched.insert(name).second) std::ofstream(records->folder / "launched", std::ios::app) << name + '\n';
  lock.unlock();
  return records->driver.clEnqueueNDRangeKernel(queue, kernel, axes, offset, size, group, count, waits, event);
}

}  // namespace

void record(cl_icd_dispatch& table, Settings& unused) {
  const auto folder = unused.extract("record");
  if (!folder) return;
  std::filesystem::create_directories(folder.mapped());
  records = new Records{table, folder.mapped()};
  table.clCreateProgramWithSource = recorded_source;
  table.clBuildProgram = recorded_build;
  table.clEnqueueNDRangeKernel = recorded_launch;
}

}  // namespace clvox::test::layer
