#include "bindings.hpp"

NB_MODULE(_core, module) {
  using namespace clvox::python;
  module.attr("version") = CLVOX_PACKAGE_VERSION;
  bind_process(module);
  bind_contexts(module);
  bind_images(module);
  bind_files(module);
  bind_geometry(module);
  bind_expressions(module);
  bind_operations(module);
  bind_tomography(module);
  bind_scans(module);
}
