#pragma once

// Small pieces of work that between them make every kind of OpenCL call. Each says whether all its pixels are right.

#include "clvox/runtime/context.hpp"

namespace clvox::test {

/// Options under which small images already pass through the staging ring in several chunks.
ContextOptions small_staging(bool zero_copy);

/// Host memory of each kind, two queues, an expression, a filter, a copy and a reduction.
bool filter_chain(const Context& context);
/// A filter under a budget that makes tiles of it.
bool filter_in_tiles(const Context& context);
/// One launch of a user's kernel, which samples a texture where the device has them.
bool own_kernel(const Context& context);
/// Through VkFFT.
bool fourier_shift(const Context& context);
/// Through CLBlast, if the build has it.
bool small_solve(const Context& context);

}  // namespace clvox::test
