#pragma once

#include "binding/operation.hpp"

namespace clvox::detail {

std::vector<Operation> label_operations();
std::vector<Operation> object_operations();
std::vector<Operation> reconstruction_operations();
std::vector<Operation> watershed_operations();
std::vector<Operation> many_labels_operations();
std::vector<Operation> edge_operations();
Operation distance_operation();
Operation skeleton_operation();
Operation thickness_operation();
Operation fast_marching_operation();
Operation active_contour_operation();
Operation active_contour_function();
Operation label_voting_function();
Operation compare_labels_operation();

inline std::vector<Operation> segmentation_family() {
  return concatenated({label_operations(),
                       object_operations(),
                       {distance_operation(), thickness_operation(), skeleton_operation()},
                       reconstruction_operations(),
                       watershed_operations(),
                       {fast_marching_operation(), active_contour_operation()},
                       many_labels_operations(),
                       edge_operations()});
}

/// Those that are no filters.
inline std::vector<Operation> segmentation_functions() {
  return {active_contour_function(), label_voting_function(), compare_labels_operation()};
}

}  // namespace clvox::detail
