#pragma once

#include <cstdlib>

namespace clvox::detail {

/// A setting that is still being measured: the environment variable's number, or else `usual`.
inline int knob(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : usual;
}

}  // namespace clvox::detail
