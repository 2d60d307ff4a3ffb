#include "process.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "bindings.hpp"
#include "clvox/error.hpp"

namespace clvox::python {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> used;
std::atomic<bool> forked;
std::atomic<bool> exiting;
std::atomic<unsigned long> main_thread;

template <class T>
bool is_a(const Error& error) {
  return dynamic_cast<const T*>(&error) != nullptr;
}

const char* python_name(const Error& error) {
  if (is_a<InvalidArgument>(error)) return "InvalidArgument";
  if (is_a<OutOfMemory>(error)) return "OutOfMemory";
  if (is_a<BuildError>(error)) return "BuildError";
  if (is_a<DeviceError>(error)) return "DeviceError";
  if (is_a<IoError>(error)) return "IoError";
  return is_a<Cancelled>(error) ? "Cancelled" : "Error";
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a file, whose bytes need not be UTF-8.
    const nb::object message = nb::bytes(error.what()).attr("decode")("utf-8", "backslashreplace");
    const nb::object type = nb::module_::import_("clvox._errors").attr(python_name(error));
    PyErr_SetObject(type.ptr(), message.ptr());
  }
}

}  // namespace

void use_opencl() {
  if (forked) {
    throw DeviceError(
        "this process was forked from one that had used OpenCL, whose drivers do not survive that; "
        "start it with multiprocessing.get_context(\"spawn\")");
  }
  if (!used) used = true;
}

bool driver_is_abandoned() { return forked || exiting; }

bool hears_signals() { return PyThread_get_thread_ident() == main_thread; }

void SignalWatch::check() {
  if (std::chrono::steady_clock::now() - checked_ < 50ms) return;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  checked_ = std::chrono::steady_clock::now();
}

// A driver's own wait cannot be interrupted, so this one polls. It oversleeps by a small share of the time waited.
void await(const EventList& events) {
  SignalWatch signals;
  const auto begun = std::chrono::steady_clock::now();
  while (hears_signals() && !events.done()) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - begun;
    if (waited < 2ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 64, 10ms));
    }
    signals.check();
  }
  events.wait();
}

void bind_process(nb::module_& module) {
  main_thread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // What is abandoned is leaked on purpose.
  module.def("note_fork", [] {
    forked = used.load();
    main_thread = PyThread_get_thread_ident();
  });
  module.def("note_exit", [] { exiting = true; });
}

}  // namespace clvox::python
