#pragma once

#include <string_view>

#include "clvox/filters/transform.hpp"
#include "clvox/image/call.hpp"
#include "clvox/runtime/kernel.hpp"

namespace clvox::detail {

/// For an operation within another: it has the same queue and listener, and no output or progress of its own.
inline Call plain_call(const Call& call) { return {.queue = call.queue, .after = call.after, .notify = call.notify}; }

AnyImage in_float32(const AnyImage& image, const Call& call);

/// The same transform, but its fields and splines go on some way beyond their ends, where they would drop to 0.
Transform extended(const Transform& transform, const Call& call);

Kernel field_kernel(const Context& context, std::string_view name);

}  // namespace clvox::detail
