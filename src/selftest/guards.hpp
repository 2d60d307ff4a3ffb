#pragma once

// Which check of the self-test a kernel must pass at its first use.

#include <string_view>
#include <vector>

#include "runtime/programs/first_use.hpp"

namespace clvox::selftest {

struct Guard {
  std::string_view source;  ///< A part of KernelUse::source, such as the name of the kernels' file.
  /// If it is given, the guard is only for the kernel of this name, or for kernels that have this in their macros.
  std::string_view only;
  /// They run in turn until one has used the kernel, and that one decides.
  std::vector<std::string_view> checks;
};

const std::vector<Guard>& guards();

/// The first that applies, or null.
const Guard* guard_of(const detail::KernelUse& use);

}  // namespace clvox::selftest
