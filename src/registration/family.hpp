#pragma once

#include <vector>

#include "binding/operation.hpp"

namespace clvox::detail {

/// The operations of registration that are no filters.
std::vector<Operation> registration_family();

}  // namespace clvox::detail
