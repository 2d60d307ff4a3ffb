#include "runtime/platform.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>

#include "runtime/raw_file.hpp"

namespace clvox::detail {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::filesystem::path user_cache_directory() {
  if (const auto folder = environment("XDG_CACHE_HOME")) return *folder;
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache";
  return {};
}

void* allocate_pages(std::uint64_t bytes) {
  // The system may promise more than it has, and kill the process when the pages are touched.
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  if (bytes > physical_memory()) return nullptr;

  constexpr std::uint64_t huge_page = 2 << 20;
  const bool huge = bytes >= 2 * huge_page;
  void* pages = nullptr;
  if (posix_memalign(&pages, huge ? huge_page : page, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  if (huge) madvise(pages, bytes, MADV_HUGEPAGE);  // Page faults would otherwise cost more than the first copy.
#endif
  return pages;
}

void free_pages(void* pages) { std::free(pages); }

void release_pages(void* mapping, std::uint64_t bytes) { madvise(mapping, bytes, MADV_DONTNEED); }

std::uint64_t physical_memory() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

RawFile::RawFile(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  if (mode == Mode::scratch) {
    std::string name = path_ / ".clvox-scratch-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ >= 0) unlink(name.c_str());
  } else {
    const int creating = mode == Mode::create ? O_CREAT | O_NOFOLLOW : 0;
    descriptor_ = open(path_.c_str(), (mode == Mode::read ? O_RDONLY : O_RDWR) | creating | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) fail(errno);
}

RawFile::~RawFile() { close(descriptor_); }

void RawFile::fail(int error) const {
  throw std::filesystem::filesystem_error("file", path_, std::error_code(error, std::generic_category()));
}

void RawFile::read(std::uint64_t offset, std::span<std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) fail(ENODATA);
    if (count < 0 && errno != EINTR) fail(errno);
    if (count > 0) done += count;
  }
}

void RawFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail(errno);
    if (count > 0) done += count;
  }
}

void RawFile::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
}

// A file system without locks, as some clusters have, does not stop the work.
bool RawFile::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

std::shared_ptr<void> RawFile::map(std::uint64_t bytes) const {
  // A full disk would otherwise show as a signal at the first touch of a page.
  if (const int error = posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes)); error != 0) fail(error);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (pages == MAP_FAILED) fail(errno);
  return {pages, [bytes](void* mapping) { munmap(mapping, bytes); }};
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void in_c_locale(const std::function<void()>& work) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);  // NOLINT(misc-misplaced-const)
  if (plain == nullptr) throw std::bad_alloc();
  const auto restore = [](locale_t previous) { freelocale(uselocale(previous)); };
  const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(restore)> previous(uselocale(plain), restore);
  work();
}

void without_standard_error(const std::function<void()>& work) {
  static std::recursive_mutex turn;
  const std::scoped_lock lock(turn);
  const auto replace_with = [](const int* descriptor) {
    if (*descriptor < 0) return;
    static_cast<void>(std::fflush(stderr));
    dup2(*descriptor, STDERR_FILENO);
    close(*descriptor);
  };
  const int original = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  const std::unique_ptr<const int, decltype(replace_with)> restore(&original, replace_with);
  const int nowhere = original < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC);
  replace_with(&nowhere);
  work();
}

void on_interrupt(std::function<void()> clean_up) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);  // As under nohup.
  }
  // Every later thread inherits the mask, so the handlers that drivers install never run.
  sigset_t blocked = signals;
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::thread([signals, clean_up = std::move(clean_up)] {
    int number = 0;
    if (sigwait(&signals, &number) != 0) return;
    clean_up();
    // Dying of the signal is what makes a shell stop its loop too.
    static_cast<void>(std::signal(number, SIG_DFL));
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    static_cast<void>(std::raise(number));
  }).detach();
}

}  // namespace clvox::detail
