#pragma once

#include "binding/operation.hpp"

namespace clvox::detail {

std::vector<Operation> bias_family();

}  // namespace clvox::detail
