#include "runtime/private_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <random>
#include <system_error>

namespace clvox::detail {
namespace {

void expect_success(bool succeeded, int error = 0) {
  if (!succeeded) throw std::system_error(error != 0 ? error : errno, std::generic_category());
}

struct stat owned_status(int descriptor) {
  struct stat status {};
  expect_success(fstat(descriptor, &status) == 0);
  expect_success(status.st_uid == geteuid(), EPERM);
  return status;
}

bool others_may_write(const struct stat& status) { return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0; }

int open_users_folder(const std::filesystem::path& parent, std::string_view stem, bool create) {
  const std::filesystem::path path = parent / fmt::format("{}-{}", stem, geteuid());
  if (create) {
    std::filesystem::create_directories(parent);
    mkdir(path.c_str(), S_IRWXU);
  }
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/// Calls read() or write() until all is moved.
template <class Byte, class Move>
void move_all(int descriptor, Byte* bytes, std::size_t count, const Move& move) {
  for (std::size_t done = 0; done < count;) {
    const ssize_t moved = move(descriptor, bytes + done, count - done);
    if (moved < 0 && errno == EINTR) continue;
    expect_success(moved > 0, EIO);
    done += static_cast<std::size_t>(moved);
  }
}

}  // namespace

PrivateFolder::Descriptor::Descriptor(int opened) : number(opened) { expect_success(opened >= 0); }

PrivateFolder::Descriptor::~Descriptor() { close(number); }

PrivateFolder::PrivateFolder(const std::filesystem::path& parent, std::string_view stem, bool create)
    : folder_(open_users_folder(parent, stem, create)) {
  if (const mode_t mode = owned_status(folder_.number).st_mode; (mode & (S_IRWXG | S_IRWXO)) != 0) {
    fchmod(folder_.number, mode & S_IRWXU);
  }
  expect_success(!others_may_write(owned_status(folder_.number)), EPERM);  // Some file systems ignore the change.
}

std::string PrivateFolder::read(const std::string& name, std::uint64_t most_bytes) const {
  // Opening a pipe would otherwise wait for a writer.
  const Descriptor file(openat(folder_.number, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  const struct stat status = owned_status(file.number);
  expect_success(S_ISREG(status.st_mode) && !others_may_write(status), EPERM);
  expect_success(static_cast<std::uint64_t>(status.st_size) <= most_bytes, EFBIG);
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  move_all(file.number, bytes.data(), bytes.size(), ::read);
  futimens(file.number, nullptr);  // Many file systems keep no time of access.
  return bytes;
}

void PrivateFolder::write(const std::string& name, std::string_view bytes) const {
  std::random_device random;
  const std::string unfinished = fmt::format(".{:08x}{:08x}", random(), random());
  const Descriptor file(
      openat(folder_.number, unfinished.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  try {
    move_all(file.number, bytes.data(), bytes.size(), ::write);
    expect_success(renameat(folder_.number, unfinished.c_str(), folder_.number, name.c_str()) == 0);
  } catch (const std::system_error&) {
    remove(unfinished);
    throw;
  }
}

std::vector<PrivateFolder::File> PrivateFolder::files() const {
  const int again = openat(folder_.number, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  expect_success(again >= 0);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(again), closedir);
  if (!listing) close(again);
  std::vector<File> found;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    struct stat status {};
    // Another process may have removed it by now.
    if (fstatat(folder_.number, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISDIR(status.st_mode)) continue;
#ifdef __APPLE__
    const timespec used = status.st_mtimespec;
#else
    const timespec used = status.st_mtim;
#endif
    found.push_back({entry->d_name, static_cast<std::uint64_t>(status.st_size),
                     std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec)});
  }
  return found;
}

void PrivateFolder::remove(const std::string& name) const { unlinkat(folder_.number, name.c_str(), 0); }

}  // namespace clvox::detail
