#pragma once

#include "cli/program.hpp"

namespace clvox::test {

/// A working folder with a small file under each name that the docs read.
struct InputFolder : Workspace {
  InputFolder();
};

/// The value of every volume there at its two balls, whose radius is 4. The rest is a tenth of it.
constexpr double ball_value = 1000;

}  // namespace clvox::test
