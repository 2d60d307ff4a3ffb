#pragma once

#include <filesystem>
#include <memory>

#include "runtime/store.hpp"

namespace clvox::detail {

/// An open file that several threads read and write at places of their own.
/// Like everything that depends on the operating system, it is defined in platform.cpp.
/// Every function throws std::filesystem::filesystem_error.
class RawFile : public Store {
 public:
  enum class Mode {
    read,
    update,   ///< Of a file that exists.
    create,   ///< Like update, but a missing file is made.
    scratch,  ///< The path is a folder. The file has no name, so it goes when it is closed or the process dies.
  };
  RawFile(std::filesystem::path path, Mode mode);
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile() override;

  void read(std::uint64_t offset, std::span<std::byte> bytes) override;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) override;

  /// Returns when what was written is on the disk.
  void sync() const;
  /// False if another process has locked the file. The lock goes with this object.
  bool try_lock() const;
  /// Claims that much of the disk, and shows it as memory for as long as the pointer lives.
  std::shared_ptr<void> map(std::uint64_t bytes) const;

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace clvox::detail
