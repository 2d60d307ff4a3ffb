#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace clvox::detail {

/// The lines of text that an image file begins with.
class HeaderLines {
 public:
  explicit HeaderLines(const std::filesystem::path& path) : file_(path, std::ios::binary) {}

  /// Without its line feed, and up to any zero byte. Unset at the end of the file.
  /// @throws FileFault if the header grows beyond its limit.
  std::optional<std::string> next();

  /// Of all the lines so far.
  std::uint64_t length() const { return length_; }

 private:
  std::ifstream file_;
  std::uint64_t length_{};
};

}  // namespace clvox::detail
