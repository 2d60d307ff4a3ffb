#pragma once

// Sees and disturbs the OpenCL calls of this test program, which defines those functions itself and passes them on.

#include <cstddef>
#include <string>
#include <vector>

#include "clvox/runtime/opencl.hpp"

namespace clvox::test {

/// One enqueued command, as the driver got it.
struct SeenCommand {
  std::string call;
  cl_command_queue queue;
  std::vector<cl_event> waits;
  cl_event event;
};

/// Watches for as long as it lives. There is one at a time.
class Spy {
 public:
  Spy();
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy();

  /// How often a function was called, such as "clCreateBuffer".
  int calls(const std::string& function) const;
  std::vector<SeenCommand> commands() const;
  /// The latest command that returned this event.
  SeenCommand command(cl_event event) const;

  /// Creations and retains less releases: of one object, and the number of objects for which that is not 0.
  int references(const void* object) const;
  int unbalanced() const;

  /// Makes the next `times` calls of a function that creates memory or enqueues return `status`, after `spared` more.
  void fail(const std::string& function, cl_int status, int times = 1, int spared = 0);
  /// Makes clCreateBuffer fail where the buffers made since now would together exceed `bytes`.
  void limit_memory(std::size_t bytes);
  /// Makes every device give this answer.
  void answer(cl_device_info key, cl_uint value);
};

}  // namespace clvox::test
