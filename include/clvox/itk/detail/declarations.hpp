#pragma once

// What the classes name of clvox. clvox::itk brings them into every source, which must not get OpenCL's headers by
// that.

#include "clvox/runtime/pixel_type.hpp"

namespace clvox {
class AnyImage;
class Buffer;
class Context;
class Grid;
class Queue;
struct Call;
struct ImageInfo;
}  // namespace clvox
