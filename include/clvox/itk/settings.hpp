#pragma once

// What holds for every clvox filter in the process.

#include "clvox/runtime/context.hpp"

namespace clvox_itk {

/// The context of the filters that are given none. Unless one is set it is clvox::Context::shared(), kept until the
/// process ends. @throws itk::ExceptionObject if there is no device.
CLVOX_ITK_API clvox::Context default_context();
CLVOX_ITK_API void set_default_context(const clvox::Context& context);

/// Off, the default: an image between two clvox filters stays on the device only if ITK would release it anyway.
///
/// On: it always stays. Call its Update() before GetPixel(), SetPixel(), FillBuffer(), GetPixelContainer(), a buffer or
/// neighbourhood range, or grafting it onto a plain image: these find no pixels. Any other access fetches them.
CLVOX_ITK_API void set_resident(bool resident);
CLVOX_ITK_API bool resident();

/// Off, the default: an override goes to the device only where that is expected to be faster than ITK's own code.
/// On: it goes wherever it can. The environment's CLVOX_ITK=always turns it on from the start.
CLVOX_ITK_API void set_always_on_device(bool always);
CLVOX_ITK_API bool always_on_device();

/// Off, the default: an override whose integers could differ from ITK's leaves the work to ITK.
/// On: every class takes its fastest kernels. An integer may then be off by a level for each of ITK's passes, and a
/// sample halfway between two pixels may take the other. The environment's CLVOX_ITK=rounding turns it on from the
/// start.
CLVOX_ITK_API void allow_rounding(bool allowed = true);
CLVOX_ITK_API bool rounding_allowed();

}  // namespace clvox_itk
