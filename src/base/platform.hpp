#pragma once

// What depends on the operating system. platform.cpp has all of it, with the calls behind RawFile and PrivateFolder.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "clvox/export.hpp"

namespace clvox::detail {

/// Unset if the variable is missing or empty.
CLVOX_PRIVATE_API std::optional<std::string> environment(const char* name);

/// Such as "Linux 6.1.0 x86_64".
std::string operating_system();

CLVOX_PRIVATE_API std::int64_t process_id();

/// Whether exit() ends the other threads before it destroys the statics of shared libraries, as Windows does.
bool exit_ends_threads_first();

/// The user's folder for disposable files. Empty if there is none.
CLVOX_PRIVATE_API std::filesystem::path user_cache_directory();

/// Page-aligned memory, or null if there is no room.
void* allocate_pages(std::uint64_t bytes);
void free_pages(void* pages);

/// Lets the system take back the memory behind a mapping of a file. The contents stay.
void release_pages(void* mapping, std::uint64_t bytes);

CLVOX_PRIVATE_API std::uint64_t physical_memory();

/// What is left of the process's limits on its address space and its data (`ulimit -v` and `-d`), if it has any.
std::optional<std::uint64_t> address_space_left();

bool is_terminal(std::FILE* stream);

/// Makes the standard output and error pass UTF-8 text on as it is. Windows would change its letters and line ends.
void print_text_unchanged();

/// Runs `work` with this thread in the "C" locale, for libraries that print numbers into source code.
void in_c_locale(const std::function<void()>& work);

/// Makes Ctrl-C, a hang-up or a request to terminate run `clean_up`, on a thread of its own, before it ends the
/// process. Exceeding the limit on file sizes becomes an ordinary write error. Call it before any thread starts.
void on_interrupt(std::function<void()> clean_up);

}  // namespace clvox::detail
