#pragma once

#include "binding/operation.hpp"

namespace clvox::detail {

std::vector<Operation> label_operations();
std::vector<Operation> object_operations();
std::vector<Operation> reconstruction_operations();
std::vector<Operation> watershed_operations();
Operation distance_operation();

inline std::vector<Operation> segmentation_family() {
  return concatenated({label_operations(),
                       object_operations(),
                       {distance_operation()},
                       reconstruction_operations(),
                       watershed_operations()});
}

}  // namespace clvox::detail
