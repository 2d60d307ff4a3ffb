#pragma once

#include <string>
#include <string_view>

#include "clvox/runtime/context.hpp"
#include "clvox/runtime/kernel_manager.hpp"

namespace clvox::detail {

/// A kernel from an embedded file, such as "filters/gaussian_fused.cl".
CLVOX_PRIVATE_API Kernel library_kernel(const Context& context, std::string_view file, std::string_view name,
                                        const Defines& defines = {});

/// A kernel from source that the library wrote at run time. It may include embedded files.
Kernel generated_kernel(const Context& context, const std::string& source, std::string_view name,
                        const Defines& defines = {});

}  // namespace clvox::detail
