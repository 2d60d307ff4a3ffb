#pragma once

#include "binding/operation.hpp"

namespace clvox::detail {

std::vector<Operation> arithmetic_operations();
std::vector<Operation> intensity_operations();
std::vector<Operation> threshold_operations();
std::vector<Operation> component_operations();
std::vector<Operation> histogram_threshold_operations();
std::vector<Operation> histogram_threshold_functions();
std::vector<Operation> local_threshold_operations();
std::vector<Operation> contrast_operations();
Operation rolling_ball_operation();
Operation percentiles_operation();

inline std::vector<Operation> intensity_family() {
  return concatenated({arithmetic_operations(),
                       intensity_operations(),
                       contrast_operations(),
                       {rolling_ball_operation()},
                       threshold_operations(),
                       histogram_threshold_operations(),
                       local_threshold_operations(),
                       component_operations()});
}

/// Those that are no filters.
inline std::vector<Operation> intensity_functions() {
  return concatenated({histogram_threshold_functions(), {percentiles_operation()}});
}

}  // namespace clvox::detail
