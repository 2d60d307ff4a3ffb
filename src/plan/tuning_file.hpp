#pragma once

// The tuned choices on disk, in one file for each device and driver. It is disposable: a bad one counts as none.

#include <filesystem>
#include <string_view>

#include "plan/tuning.hpp"

namespace clvox::detail {

std::string format_choices(const KernelChoices& choices, const DeviceInfo& device);
/// Empty unless the text is, whole and unchanged, what format_choices() gave for that device. It takes any bytes.
KernelChoices parse_choices(std::string_view text, const DeviceInfo& device);

/// Empty if the context has no cache directory.
std::filesystem::path tuning_file(const Context& context);

KernelChoices load_choices(const Context& context);
/// Without choices it removes the file. @throws IoError; InvalidArgument if the context has no cache directory.
void store_choices(const Context& context, const KernelChoices& choices);

}  // namespace clvox::detail
