#include "operations/operations.hpp"

#include <algorithm>

#include "filters/bias/family.hpp"
#include "filters/convolution/family.hpp"
#include "filters/features/family.hpp"
#include "filters/intensity/family.hpp"
#include "filters/measure/family.hpp"
#include "filters/morphology/family.hpp"
#include "filters/resampling/family.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/smoothing/family.hpp"
#include "registration/demons.hpp"
#include "registration/family.hpp"
#include "tomo/family.hpp"

namespace clvox::detail {

// The families are listed, since operations that registered themselves would be dropped from a static library.
std::span<const Operation> filters() {
  static const std::vector<Operation> all = concatenated({intensity_family(),
                                                          smoothing_family(),
                                                          features_family(),
                                                          convolution_family(),
                                                          morphology_family(),
                                                          resampling_family(),
                                                          segmentation_family(),
                                                          {demons_operation()}});
  return all;
}

std::span<const Operation> operations() {
  static const std::vector<Operation> all = concatenated({{filters().begin(), filters().end()},
                                                          measure_family(),
                                                          registration_family(),
                                                          intensity_functions(),
                                                          segmentation_functions(),
                                                          bias_family(),
                                                          tomography_family()});
  return all;
}

std::string function_name(const Operation& operation) {
  std::string name(operation.function.name.empty() ? operation.name : operation.function.name);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

}  // namespace clvox::detail
