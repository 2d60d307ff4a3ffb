#pragma once

#include "clvox/filters/boundary.hpp"
#include "filters/operations.hpp"

namespace clvox::detail {

/// The pixels of an image that fill `wanted`, which may reach beyond it. It is never empty.
Region pixels_for(const Region& wanted, const Grid& grid, Boundary boundary);

/// The fields `boundary` and `constant`.
std::vector<Field> boundary_fields(Boundary& boundary, double& constant);

}  // namespace clvox::detail
