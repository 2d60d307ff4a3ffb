#pragma once

// Sizes that are still being measured.

#include <cstdlib>

namespace clvox::detail {

inline int trial(const char* name, int usual) {
  const char* given = std::getenv(name);
  return given == nullptr ? usual : std::atoi(given);
}

}  // namespace clvox::detail
