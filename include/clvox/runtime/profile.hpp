#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "clvox/export.hpp"

namespace clvox {

enum class CommandKind { kernel, upload, download, copy, external };

/// One command as the device timed it.
struct ProfileRecord {
  std::string name{};
  CommandKind kind{};
  std::string queue{};    ///< The queue's name.
  double start{};         ///< Seconds after the profile's first command began.
  double seconds{};       ///< How long it ran.
  std::uint64_t bytes{};  ///< What a transfer or copy moved.
};

/// All the commands of one name.
struct ProfileTotal {
  std::string name{};
  CommandKind kind{};
  std::uint64_t count{};
  double seconds{};
  std::uint64_t bytes{};
};

struct CLVOX_API Profile {
  std::vector<ProfileRecord> records{};  ///< In the order they began.

  /// Time per kernel and per kind of transfer, the longest first.
  std::vector<ProfileTotal> totals() const;
  /// Writes JSON in the Trace Event format, which Perfetto opens: one track per queue. @throws IoError
  void write_trace(const std::filesystem::path& path) const;
};

}  // namespace clvox
