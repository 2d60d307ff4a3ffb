#pragma once

#include "binding/operation.hpp"

namespace clvox::detail {

Operation gaussian_operation();
std::vector<Operation> recursive_gaussian_operations();
std::vector<Operation> mean_operations();
std::vector<Operation> rank_operations();
Operation bilateral_operation();
std::vector<Operation> diffusion_operations();
Operation total_variation_operation();
Operation non_local_means_operation();

inline std::vector<Operation> smoothing_family() {
  return concatenated({{gaussian_operation()},
                       recursive_gaussian_operations(),
                       mean_operations(),
                       rank_operations(),
                       {bilateral_operation()},
                       diffusion_operations(),
                       {total_variation_operation(), non_local_means_operation()}});
}

}  // namespace clvox::detail
