#pragma once

// The private module clvox._core. The package around it has the names, defaults and documentation that users see.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "process.hpp"

namespace clvox::python {

void bind_process(nb::module_& module);
void bind_contexts(nb::module_& module);
void bind_geometry(nb::module_& module);
void bind_images(nb::module_& module);
void bind_files(nb::module_& module);
void bind_expressions(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_tomography(nb::module_& module);
void bind_scans(nb::module_& module);

/// An OpenCL object from PyOpenCL's `int_ptr`.
template <class Native>
Native from_address(std::uintptr_t address) {
  return reinterpret_cast<Native>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace clvox::python
