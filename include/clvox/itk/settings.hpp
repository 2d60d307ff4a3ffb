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

}  // namespace clvox_itk
