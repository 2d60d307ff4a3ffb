#pragma once

// Small tools for calling OpenCL: error checks, owning handles and queries.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/opencl_loader.hpp"

namespace clvox::detail {

/// Such as "CL_OUT_OF_RESOURCES".
std::string status_name(cl_int status);

bool is_out_of_memory(cl_int status);

/// Throws OutOfMemory or DeviceError, naming the call, unless the status is CL_SUCCESS.
void check(cl_int status, std::string_view call);

inline void retain(cl_context object) { check(opencl().clRetainContext(object), "clRetainContext"); }
inline void retain(cl_command_queue object) { check(opencl().clRetainCommandQueue(object), "clRetainCommandQueue"); }
inline void retain(cl_mem object) { check(opencl().clRetainMemObject(object), "clRetainMemObject"); }
inline void retain(cl_event object) { check(opencl().clRetainEvent(object), "clRetainEvent"); }

inline void release(cl_context object) { opencl().clReleaseContext(object); }
inline void release(cl_command_queue object) { opencl().clReleaseCommandQueue(object); }
inline void release(cl_mem object) { opencl().clReleaseMemObject(object); }
inline void release(cl_event object) { opencl().clReleaseEvent(object); }
inline void release(cl_program object) { opencl().clReleaseProgram(object); }
inline void release(cl_kernel object) { opencl().clReleaseKernel(object); }
inline void release(cl_sampler object) { opencl().clReleaseSampler(object); }

/// One reference to an OpenCL object.
template <class T>
class Owned {
 public:
  Owned() = default;
  explicit Owned(T object) : object_(object) {}
  Owned(Owned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (object_ != nullptr) release(object_);
  }

  static Owned retained(T object) {
    retain(object);
    return Owned(object);
  }

  T get() const { return object_; }
  /// Hands the reference to the caller.
  T take() { return std::exchange(object_, nullptr); }

 private:
  T object_{};
};

/// Calls a clGet...Info function whose answer is a T. `keys` are the arguments before the size.
template <class T, class Function, class... Keys>
T query(std::string_view call, Function function, Keys... keys) {
  T value{};
  check(function(keys..., sizeof(T), &value, nullptr), call);  // NOLINT(bugprone-sizeof-expression): T may be a handle
  return value;
}

/// The same for an answer that is an array of T.
template <class T, class Function, class... Keys>
std::vector<T> query_list(std::string_view call, Function function, Keys... keys) {
  std::size_t bytes = 0;
  check(function(keys..., 0, nullptr, &bytes), call);
  std::vector<T> values(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a handle
  if (bytes != 0) check(function(keys..., bytes, values.data(), nullptr), call);
  return values;
}

/// Drops the terminator, and the blanks that drivers pad their answers with.
std::string tidy_answer(const std::vector<char>& text);

template <class Function, class... Keys>
std::string query_text(std::string_view call, Function function, Keys... keys) {
  return tidy_answer(query_list<char>(call, function, keys...));
}

}  // namespace clvox::detail
