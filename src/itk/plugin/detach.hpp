#pragma once

#include <functional>

namespace clvox_itk::detail {

/// Runs `work` at idle priority in a copy of this process, which the program neither sees nor waits for. It does
/// nothing where a copy could disturb the program.
void run_detached(const std::function<void()>& work);

}  // namespace clvox_itk::detail
