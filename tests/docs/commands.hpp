#pragma once

#include <string>

#include "docs/inputs.hpp"

namespace clvox::test {

/// Runs the clvox commands of a shell block whose first line is number `line` of `page`. Each must succeed.
void run_block(const Workspace& folder, const std::string& page, int line, const std::string& block);

}  // namespace clvox::test
