#include "runtime/memory/memory_sources.hpp"

#include <fmt/core.h>

#include "base/platform.hpp"
#include "base/raw_file.hpp"
#include "base/text.hpp"
#include "clvox/error.hpp"

namespace clvox::detail {
namespace {

bool lacks_room(cl_int status) {
  return is_out_of_memory(status) || status == CL_OUT_OF_RESOURCES || status == CL_INVALID_BUFFER_SIZE ||
         status == CL_MAP_FAILURE;
}

}  // namespace

Block created_block(cl_mem memory, cl_int status, std::string_view call) {
  if (lacks_room(status)) return {.refusal = fmt::format(" ({} gave {})", call, status_name(status))};
  check(status, call);
  return {.memory = memory, .owner = std::shared_ptr<_cl_mem>(memory, opencl().clReleaseMemObject)};
}

Block device_block(cl_context context, cl_mem_flags flags, std::uint64_t bytes, void* host) {
  cl_int status = CL_SUCCESS;
  cl_mem memory = opencl().clCreateBuffer(context, flags, bytes, host, &status);
  return created_block(memory, status, "clCreateBuffer");
}

Block allocator_block(const std::shared_ptr<Allocator>& allocator, cl_context context, std::uint64_t bytes) {
  cl_mem memory = allocator->allocate(context, bytes);
  if (memory == nullptr) return {};
  const auto give_back = [allocator, bytes](cl_mem buffer) { allocator->release(buffer, bytes); };
  Block block{.memory = memory, .owner = std::shared_ptr<_cl_mem>(memory, give_back)};
  const auto size = query<std::size_t>("clGetMemObjectInfo", opencl().clGetMemObjectInfo, memory, CL_MEM_SIZE);
  if (size < bytes) {
    throw InvalidArgument(fmt::format("the allocator was asked for {} bytes but gave a buffer of {}", bytes, size));
  }
  return block;
}

Block ordinary_host_block(std::uint64_t bytes) {
  void* pages = allocate_pages(bytes);
  if (pages == nullptr) return {};
  return {.host = pages, .owner = std::shared_ptr<void>(pages, free_pages)};
}

Block disk_block(const std::filesystem::path& folder, std::uint64_t bytes) {
  std::string reason;
  try {
    const auto place = folder.empty() ? std::filesystem::temp_directory_path() : folder;
    // The free space is checked first, since a claim that fails would fill the disk on its way.
    if (const std::uint64_t free = std::filesystem::space(place).available; free < bytes) {
      reason = fmt::format("{} has {} free", place.string(), readable_bytes(free));
    } else {
      const auto file = std::make_shared<RawFile>(place, RawFile::Mode::scratch);
      const std::shared_ptr<void> pages = file->map(bytes);
      return {.host = pages.get(), .owner = pages, .bytes = bytes, .file = file};
    }
  } catch (const std::filesystem::filesystem_error& error) {
    reason = fmt::format("{} cannot take it: {}", error.path1().string(), error.code().message());
  }
  throw OutOfMemory(fmt::format("the host has no room for {} more, and {}", readable_bytes(bytes), reason));
}

Block pinned_host_block(cl_context context, cl_command_queue queue, std::uint64_t bytes) {
  const Block buffer = device_block(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
  if (!buffer.owner) return {};
  cl_int status = CL_SUCCESS;
  void* host = opencl().clEnqueueMapBuffer(queue, buffer.memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                           nullptr, nullptr, &status);
  if (lacks_room(status)) return {};
  check(status, "clEnqueueMapBuffer");
  const auto unmap = [queue, memory = buffer.memory, keep = buffer.owner](void* mapped) {
    opencl().clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr);
    opencl().clFinish(queue);
  };
  return {.host = host, .owner = std::shared_ptr<void>(host, unmap)};
}

}  // namespace clvox::detail
