#pragma once

// Everything that depends on the operating system.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace clvox::detail {

/// Unset if the variable is missing or empty.
std::optional<std::string> environment(const char* name);

/// The user's folder for disposable files. Empty if there is none.
std::filesystem::path user_cache_directory();

/// Page-aligned memory, or null if there is no room.
void* allocate_pages(std::uint64_t bytes);
void free_pages(void* pages);

bool is_terminal(std::FILE* stream);

/// Runs `work` with this thread in the "C" locale, for libraries that print numbers into source code.
void in_c_locale(const std::function<void()>& work);

}  // namespace clvox::detail
