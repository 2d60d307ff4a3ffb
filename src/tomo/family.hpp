#pragma once

#include "binding/operation.hpp"
#include "clvox/tomo/drr.hpp"

namespace clvox::detail {

std::vector<Option> fdk_options(FdkOptions& options);
std::vector<Option> solver_options(SolverOptions& options);
std::vector<Option> preprocess_options(PreprocessOptions& options);
std::vector<Option> drr_options(DrrOptions& options);

/// The options of the operation `solve`.
struct SolverChoice : SolverOptions {
  std::size_t method{};
};

/// Its binding, for a caller that sets members which no Option describes.
BoundOptions bind_solver(const std::shared_ptr<SolverChoice>& options);

std::vector<Operation> tomography_family();

}  // namespace clvox::detail
