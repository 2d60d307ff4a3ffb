#include "filters/operations.hpp"

#include <array>

namespace clvox::detail {

std::span<const Operation> operations() {
  static const std::array rows{gaussian_operation()};
  return rows;
}

}  // namespace clvox::detail
