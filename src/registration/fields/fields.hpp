#pragma once

#include <string_view>

#include "clvox/image/call.hpp"
#include "clvox/runtime/kernel.hpp"

namespace clvox::detail {

/// For an operation within another: it has the same queue and listener, and no output or progress of its own.
inline Call plain_call(const Call& call) { return {.queue = call.queue, .after = call.after, .notify = call.notify}; }

AnyImage in_float32(const AnyImage& image, const Call& call);

Kernel field_kernel(const Context& context, std::string_view name);

}  // namespace clvox::detail
