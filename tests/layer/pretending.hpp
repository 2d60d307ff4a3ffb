#pragma once

#include "layer/layer.hpp"

namespace clvox::test::layer {

/// Makes the driver seem another, or a faulty one.
///   driver=TEXT, platform=TEXT   its version and its platform's name
///   free=BYTES                   what AMD's query gives as free, less the buffers that are alive. As with ROCm, more
///                                can be had all the same, but "overdrawn" is then printed.
///   patch=FILE                   in every source, replaces the file's first line by its second
///   trace=1                      prints "launch" and "flush" for those calls
void pretend(cl_icd_dispatch& table, Settings& unused);

}  // namespace clvox::test::layer
