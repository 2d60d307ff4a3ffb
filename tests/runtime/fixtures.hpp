#pragma once

// What the runtime's tests share.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clvox/runtime/kernel_manager.hpp"
#include "runtime/opencl_calls.hpp"
#include "runtime/spy.hpp"
#include "support/support.hpp"

namespace clvox::test {

using Words = std::vector<cl_uint>;

/// `count` words that rise by one from `first`.
Words ramp(std::size_t count, cl_uint first = 0);
Words words_of(const Buffer& buffer);
/// A buffer that is current on the host.
Buffer buffer_of(const Context& context, const Words& words, HostMemory host = HostMemory::ordinary);

/// A context that copies between host and device as for a discrete GPU, through 16 slots of 1 KiB.
ContextOptions copying();
/// That and the default, which shares memory if the device can.
std::vector<ContextOptions> both_modes();

/// Kernels on buffers of words, compiled in the constructor.
class Arithmetic {
 public:
  explicit Arithmetic(const Context& context);

  /// out[i] = first + i
  Event fill(const Buffer& out, cl_uint first, const std::optional<Queue>& queue = {},
             const EventList& after = {}) const;
  /// out[i] = in[i] + amount
  Event add(const Buffer& in, const Buffer& out, cl_uint amount, const std::optional<Queue>& queue = {},
            const EventList& after = {}) const;
  /// out[i] = 3 * out[i] + in[i]
  Event mix(const Buffer& in, const Buffer& out, const std::optional<Queue>& queue = {}) const;
  /// A new buffer, filled on the device.
  Buffer filled(std::size_t count, cl_uint first = 0) const;

 private:
  Context context_;
  KernelManager manager_;
  Kernel fill_;
  Kernel add_;
  Kernel mix_;
};

/// A user event that holds back the commands behind it. It opens at the latest when it goes.
class Gate {
 public:
  explicit Gate(const Context& context);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  const Event& event() const { return event_; }
  void open() { end(CL_COMPLETE); }
  void fail() { end(CL_OUT_OF_RESOURCES); }

 private:
  void end(cl_int status);

  detail::Owned<cl_event> handle_;
  Event event_;
  bool ended_{};
};

/// The wait list that the driver got with a command, and the one that names just these events.
std::multiset<cl_event> wait_list(const Spy& spy, const Event& command);
std::multiset<cl_event> just(const EventList& events);

/// OpenCL objects as an application would make them.
detail::Owned<cl_context> native_context(const std::vector<cl_device_id>& devices);
detail::Owned<cl_command_queue> native_queue(const Context& context, cl_command_queue_properties properties = 0);
detail::Owned<cl_mem> native_buffer(cl_context context, Words words);
Words native_read(const Context& context, cl_mem buffer, std::size_t count, const EventList& after = {});
void native_write(const Context& context, cl_mem buffer, const Words& words, const EventList& after = {});

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

}  // namespace clvox::test
