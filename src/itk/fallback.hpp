#pragma once

// Failures of the device, after which ITK's own code does the work.

#include <exception>
#include <functional>
#include <string>
#include <string_view>

#include "clvox/itk/device_filter.hpp"
#include "clvox/runtime/context.hpp"

namespace clvox_itk::detail {

/// Whether the word is among those of the variable CLVOX_ITK.
bool environment_says(std::string_view word);

/// The filter's queue, if it is worth trying. `name` is that of its class.
/// @throws clvox::InvalidArgument with the reason for the report, if there is no device or it has failed before.
clvox::Queue usable_queue(const DeviceFilter& filter, const std::string& name);
/// The same for the queue that `find` gives.
clvox::Queue usable_queue(const std::function<clvox::Queue()>& find, const std::string& name);

/// A kernel that does not build keeps that class off the context from here on, and a fault of the device all classes.
void remember_failure(const clvox::Context& context, const std::string& name, const std::exception& failure);

}  // namespace clvox_itk::detail
