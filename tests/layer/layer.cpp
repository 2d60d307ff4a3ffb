#include "layer/layer.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <sstream>

#include "layer/pretending.hpp"

namespace {

clvox::test::layer::Settings read_settings() {
  const char* const text = std::getenv("CLVOX_LAYER");
  std::istringstream items(text != nullptr ? text : "");
  clvox::test::layer::Settings settings;
  for (std::string item; std::getline(items, item, ',');) {
    const std::size_t equals = item.find('=');
    settings[item.substr(0, equals)] = item.substr(equals + 1);
  }
  return settings;
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr) std::memcpy(param_value, &version, std::min(param_value_size, sizeof version));
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
  using namespace clvox::test::layer;
  static cl_icd_dispatch table;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof table / sizeof(void*));
  std::memcpy(&table, target_dispatch, *num_entries_ret * sizeof(void*));
  Settings unused = read_settings();
  narrow(table, unused);
  pretend(table, unused);
  record(table, unused);
  time_launches(table, unused);
  watch(table);
  if (!unused.empty()) {
    // The loader would go on without a layer that returns an error.
    std::cerr << "CLVOX_LAYER has the unknown setting " << unused.begin()->first << '\n';
    std::_Exit(2);
  }
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}
