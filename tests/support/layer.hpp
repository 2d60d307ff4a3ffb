#pragma once

#include <dlfcn.h>

#include <stdexcept>

#include "layer/control.hpp"
#include "support/support.hpp"

namespace clvox::test {

/// The layer of tests/layer, which OPENCL_LAYERS must name.
inline layer::Control& layer_control() {
  test_context();  // The loader starts its layers at the first call.
  void* const library = dlopen("libclvox_layer.so", RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) throw std::runtime_error("the OpenCL loader did not load the tests' layer");
  return *reinterpret_cast<layer::Control* (*)()>(dlsym(library, "clvox_layer_control"))();
}

}  // namespace clvox::test
