#pragma once

// Libraries that are loaded at run time, so that a program starts without them. platform.cpp has the calls.

#include <string>
#include <vector>

namespace clvox::detail {

/// The address of a function that the process has already, or else of that in the first of `files` that loads, which
/// then stays loaded. Null if there is none. So a preloaded library takes precedence, as it does with linking.
void* find_library_function(const char* name, const std::vector<std::string>& files);

/// The same for a pointer of the function's type. Returns whether it was found.
template <class Function>
bool load_function(Function*& function, const char* name, const std::vector<std::string>& files) {
  function = reinterpret_cast<Function*>(find_library_function(name, files));
  return function != nullptr;
}

}  // namespace clvox::detail
