#pragma once

// All of the core library. Image files are apart, in <clvox/io/image_file.hpp> and the target clvox::io.

#include "clvox/error.hpp"
#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/expr/random.hpp"
#include "clvox/filters/boundary.hpp"
#include "clvox/filters/gaussian.hpp"
#include "clvox/filters/intensity.hpp"
#include "clvox/filters/statistics.hpp"
#include "clvox/filters/threshold.hpp"
#include "clvox/image/call.hpp"
#include "clvox/image/image.hpp"
#include "clvox/image/texture.hpp"
#include "clvox/runtime/context.hpp"
#include "clvox/runtime/kernel_manager.hpp"
#include "clvox/tomo/fdk.hpp"
#include "clvox/tomo/geometry_file.hpp"
#include "clvox/tomo/phantom.hpp"
