// Every call to the operating system: first for Windows, then for POSIX with macOS's differences, then what both share.

#include "base/platform.hpp"

#ifdef _WIN32
#include <windows.h>
// These need windows.h before them.
#include <aclapi.h>
#include <io.h>
#include <malloc.h>
#include <sddl.h>
#else
#include <dirent.h>
#include <dlfcn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>
#include <thread>
#include <type_traits>

#include "base/private_folder.hpp"
#include "base/raw_file.hpp"
#include "base/shared_library.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t largest_transfer = 1 << 30;  // Windows and macOS count the bytes of one call in 32 bits.

std::error_code last_system_error() {
#ifdef _WIN32
  return {static_cast<int>(GetLastError()), std::system_category()};
#else
  return {errno, std::generic_category()};
#endif
}

/// Throws the system's last error unless the call succeeded. Nothing may come between that call and this one.
void expect_success(bool succeeded, const fs::path& path) {
  if (succeeded) return;
  const std::error_code error = last_system_error();
  throw fs::filesystem_error("file", path, error);
}

void expect_trusted(bool trusted, const fs::path& path) {
  if (!trusted) throw fs::filesystem_error("file", path, std::make_error_code(std::errc::operation_not_permitted));
}

}  // namespace

#ifdef _WIN32  // ======================================================================================================

namespace {

constexpr DWORD read_and_write = GENERIC_READ | GENERIC_WRITE;
constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

using LocalMemory = std::unique_ptr<void, decltype(&LocalFree)>;

HANDLE handle_of(const RawFile& file) { return reinterpret_cast<HANDLE>(static_cast<std::intptr_t>(file.handle())); }

RawFile::Handle open_handle(const fs::path& path, DWORD access, DWORD disposition, DWORD flags, DWORD share = share_all,
                            SECURITY_ATTRIBUTES* security = nullptr) {
  HANDLE opened = CreateFileW(path.c_str(), access, share, security, disposition, flags, nullptr);
  return static_cast<RawFile::Handle>(reinterpret_cast<std::intptr_t>(opened));
}

RawFile::Handle open_handle(const fs::path& path, RawFile::Mode mode) {
  if (mode == RawFile::Mode::scratch) {
    std::random_device random;
    return open_handle(path / fmt::format(".clvox-scratch-{:08x}{:08x}", random(), random()), read_and_write,
                       CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE, 0);
  }
  // As with O_NOFOLLOW, nothing is written through a link that was put in a new file's place.
  if (mode == RawFile::Mode::create)
    return open_handle(path, read_and_write, OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT);
  return open_handle(path, mode == RawFile::Mode::read ? GENERIC_READ : read_and_write, OPEN_EXISTING, 0);
}

OVERLAPPED at_offset(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return place;
}

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32U | low; }

std::string text_of(PSID user) {
  char* text = nullptr;
  expect_success(ConvertSidToStringSidA(user, &text) != 0, {});
  const LocalMemory memory(text, &LocalFree);
  return text;
}

std::string this_user() {
  struct {
    TOKEN_USER user;
    BYTE identifier[SECURITY_MAX_SID_SIZE];
  } found{};
  HANDLE token = nullptr;
  expect_success(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) != 0, {});
  const std::unique_ptr<void, decltype(&CloseHandle)> opened(token, &CloseHandle);
  DWORD bytes = 0;
  expect_success(GetTokenInformation(token, TokenUser, &found, sizeof found, &bytes) != 0, {});
  return text_of(found.user.User.Sid);
}

/// The security attributes of a new file or folder: this user owns it, even as an administrator, and nobody else may
/// use it.
struct OnlyThisUser {
  OnlyThisUser() {
    const std::string text = fmt::format("O:{0}D:P(A;OICI;FA;;;{0})", this_user());
    expect_success(ConvertStringSecurityDescriptorToSecurityDescriptorA(text.c_str(), SDDL_REVISION_1,
                                                                        &security.lpSecurityDescriptor, nullptr) != 0,
                   {});
    memory.reset(security.lpSecurityDescriptor);
  }

  SECURITY_ATTRIBUTES security{sizeof(SECURITY_ATTRIBUTES), nullptr, FALSE};
  LocalMemory memory{nullptr, &LocalFree};
};

/// The status of an open file. Throws if it is a link, or belongs to another user.
BY_HANDLE_FILE_INFORMATION owned_status(const RawFile& file) {
  BY_HANDLE_FILE_INFORMATION status{};
  expect_success(GetFileInformationByHandle(handle_of(file), &status) != 0, file.path());
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  const DWORD error = GetSecurityInfo(handle_of(file), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr,
                                      nullptr, nullptr, &descriptor);
  const LocalMemory memory(descriptor, &LocalFree);
  expect_trusted(error == ERROR_SUCCESS && owner != nullptr && text_of(owner) == this_user() &&
                     (status.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0,
                 file.path());
  return status;
}

RawFile open_users_folder(const fs::path& parent, std::string_view stem, bool create) {
  const fs::path path = parent / fmt::format("{}-{}", stem, this_user());
  if (create) {
    fs::create_directories(parent);
    OnlyThisUser rights;
    CreateDirectoryW(path.c_str(), &rights.security);
  }
  // Without FILE_SHARE_DELETE it cannot be renamed while it is open, so its path stays good.
  return {open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT,
                      FILE_SHARE_READ | FILE_SHARE_WRITE),
          path};
}

fs::path default_cache_directory() {
  const wchar_t* folder = _wgetenv(L"LOCALAPPDATA");
  return folder != nullptr ? folder : L"";
}

void* aligned_pages(std::uint64_t bytes) { return _aligned_malloc(bytes, 4096); }

}  // namespace

// Windows tells its version only to programs whose manifest names it.
std::string operating_system() { return "Windows"; }

std::int64_t process_id() { return GetCurrentProcessId(); }

bool exit_ends_threads_first() { return true; }

void free_pages(void* pages) { _aligned_free(pages); }

// Unlocking pages that are not locked takes them out of the working set.
void release_pages(void* mapping, std::uint64_t bytes) { VirtualUnlock(mapping, bytes); }

std::uint64_t physical_memory() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

std::optional<std::uint64_t> address_space_left() { return {}; }

void* find_library_function(const char* name, const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    if (HMODULE library = LoadLibraryA(file.c_str())) return reinterpret_cast<void*>(GetProcAddress(library, name));
  }
  return nullptr;
}

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(reinterpret_cast<HANDLE>(_get_osfhandle(fileno(stream))), &mode) != 0;
}

void print_text_unchanged() {
  for (std::FILE* stream : {stdout, stderr}) _setmode(fileno(stream), _O_BINARY);
  static const UINT code_page = GetConsoleOutputCP();  // The console outlives the process.
  if (SetConsoleOutputCP(CP_UTF8) != 0) std::atexit([] { SetConsoleOutputCP(code_page); });
}

void in_c_locale(const std::function<void()>& work) {
  const int scope = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
  const std::string previous = std::setlocale(LC_ALL, nullptr);
  const auto restore = [scope](const std::string* locale) {
    std::setlocale(LC_ALL, locale->c_str());
    if (scope != -1) _configthreadlocale(scope);
  };
  const std::unique_ptr<const std::string, decltype(restore)> restored(&previous, restore);
  std::setlocale(LC_ALL, "C");
  work();
}

void on_interrupt(std::function<void()> clean_up) {
  static auto* const handler = new std::function<void()>;  // Never destroyed: it may be called while the process exits.
  *handler = std::move(clean_up);
  struct Console {
    static BOOL WINAPI interrupted(DWORD /*event*/) {
      (*handler)();
      return FALSE;  // The default handler then ends the process.
    }
  };
  SetConsoleCtrlHandler(&Console::interrupted, TRUE);
}

RawFile::~RawFile() { CloseHandle(handle_of(*this)); }

std::size_t RawFile::read_some(std::uint64_t offset, std::span<std::byte> bytes) {
  OVERLAPPED place = at_offset(offset);
  auto count = static_cast<DWORD>(std::min(bytes.size(), largest_transfer));
  if (ReadFile(handle_of(*this), bytes.data(), count, &count, &place) != 0) return count;
  expect_success(GetLastError() == ERROR_HANDLE_EOF, path_);
  return 0;
}

std::size_t RawFile::write_some(std::uint64_t offset, std::span<const std::byte> bytes) {
  OVERLAPPED place = at_offset(offset);
  auto count = static_cast<DWORD>(std::min(bytes.size(), largest_transfer));
  expect_success(WriteFile(handle_of(*this), bytes.data(), count, &count, &place) != 0, path_);
  return count;
}

void RawFile::sync() const { expect_success(FlushFileBuffers(handle_of(*this)) != 0, path_); }

bool RawFile::try_lock() const {
  OVERLAPPED place = at_offset(std::uint64_t{1} << 62U);  // Far beyond the end, since a locked byte cannot be read.
  return LockFileEx(handle_of(*this), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) != 0 ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

std::shared_ptr<void> RawFile::map(std::uint64_t bytes) const {
  const std::unique_ptr<void, decltype(&CloseHandle)> section(
      CreateFileMappingW(handle_of(*this), nullptr, PAGE_READWRITE, static_cast<DWORD>(bytes >> 32U),
                         static_cast<DWORD>(bytes), nullptr),
      &CloseHandle);
  expect_success(section != nullptr, path_);
  void* pages = MapViewOfFile(section.get(), FILE_MAP_WRITE, 0, 0, bytes);
  expect_success(pages != nullptr, path_);
  return {pages, [](void* mapping) { UnmapViewOfFile(mapping); }};
}

// The owner may have opened the folder to others since. Files that they add belong to them, and so are not read.
PrivateFolder::PrivateFolder(const fs::path& parent, std::string_view stem, bool create)
    : folder_(open_users_folder(parent, stem, create)) {
  expect_trusted((owned_status(folder_).dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0, folder_.path());
}

RawFile PrivateFolder::open_entry(const std::string& name) const {
  const fs::path path = folder_.path() / name;
  return {open_handle(path, GENERIC_READ | FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT), path};
}

RawFile PrivateFolder::create_entry(const std::string& name) const {
  const fs::path path = folder_.path() / name;
  OnlyThisUser rights;
  return {open_handle(path, GENERIC_WRITE, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, share_all, &rights.security),
          path};
}

void PrivateFolder::rename(const std::string& from, const std::string& to) const {
  const fs::path source = folder_.path() / from;
  const fs::path target = folder_.path() / to;
  expect_success(MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) != 0, target);
}

std::uint64_t PrivateFolder::trusted_size(const RawFile& file) {
  const BY_HANDLE_FILE_INFORMATION status = owned_status(file);
  return joined(status.nFileSizeHigh, status.nFileSizeLow);
}

void PrivateFolder::mark_used(const RawFile& file) {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  SetFileTime(handle_of(file), nullptr, nullptr, &now);
}

std::vector<PrivateFolder::File> PrivateFolder::files() const {
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::seconds from_1601_to_1970(11'644'473'600);
  const fs::path pattern = folder_.path() / "*";
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileW(pattern.c_str(), &entry);
  expect_success(search != INVALID_HANDLE_VALUE, pattern);
  const std::unique_ptr<void, decltype(&FindClose)> listing(search, &FindClose);
  std::vector<File> found;
  do {
    if ((entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) continue;
    const Ticks used(joined(entry.ftLastWriteTime.dwHighDateTime, entry.ftLastWriteTime.dwLowDateTime));
    found.push_back({fs::path(entry.cFileName).string(), joined(entry.nFileSizeHigh, entry.nFileSizeLow),
                     used - from_1601_to_1970});
  } while (FindNextFileW(search, &entry) != 0);
  return found;
}

void PrivateFolder::remove(const std::string& name) const { DeleteFileW((folder_.path() / name).c_str()); }

#else  // ==============================================================================================================

namespace {

int descriptor_of(const RawFile& file) { return static_cast<int>(file.handle()); }

RawFile::Handle open_handle(int folder, const char* name, int flags, mode_t permissions = 0666) {
  return static_cast<RawFile::Handle>(openat(folder, name, flags | O_CLOEXEC, permissions));
}

RawFile::Handle open_handle(const fs::path& path, RawFile::Mode mode) {
  if (mode == RawFile::Mode::scratch) {
    std::string name = path / ".clvox-scratch-XXXXXX";
    const int descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor >= 0) unlink(name.c_str());
    return static_cast<RawFile::Handle>(descriptor);
  }
  const int creating = mode == RawFile::Mode::create ? O_CREAT | O_NOFOLLOW : 0;
  return open_handle(AT_FDCWD, path.c_str(), (mode == RawFile::Mode::read ? O_RDONLY : O_RDWR) | creating);
}

/// Calls pread() or pwrite(), again if a signal interrupts it.
template <class Byte, class Move>
std::size_t move_some(const Move& move, const RawFile& file, std::uint64_t offset, std::span<Byte> bytes) {
  for (;;) {
    const ssize_t count =
        move(descriptor_of(file), bytes.data(), std::min(bytes.size(), largest_transfer), static_cast<off_t>(offset));
    if (count >= 0) return static_cast<std::size_t>(count);
    expect_success(errno == EINTR, file.path());
  }
}

bool claim_disk(int descriptor, off_t bytes) {
#ifdef __APPLE__
  fstore_t claim{F_ALLOCATEALL, F_PEOFPOSMODE, 0, bytes, 0};
  return (fcntl(descriptor, F_PREALLOCATE, &claim) != -1 || errno == ENOTSUP) && ftruncate(descriptor, bytes) == 0;
#else
  errno = posix_fallocate(descriptor, 0, bytes);
  return errno == 0;
#endif
}

/// The status of an open file. Throws if it belongs to another user.
struct stat owned_status(const RawFile& file) {
  struct stat status {};
  expect_success(fstat(descriptor_of(file), &status) == 0, file.path());
  expect_trusted(status.st_uid == geteuid(), file.path());
  return status;
}

bool others_may_write(const struct stat& status) { return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0; }

RawFile open_users_folder(const fs::path& parent, std::string_view stem, bool create) {
  const fs::path path = parent / fmt::format("{}-{}", stem, geteuid());
  if (create) {
    fs::create_directories(parent);
    mkdir(path.c_str(), S_IRWXU);
  }
  return {open_handle(AT_FDCWD, path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW), path};
}

fs::path default_cache_directory() {
  const auto home = environment("HOME");
#ifdef __APPLE__
  return home ? fs::path(*home) / "Library" / "Caches" : fs::path();
#else
  return home ? fs::path(*home) / ".cache" : fs::path();
#endif
}

void* aligned_pages(std::uint64_t bytes) {
  constexpr std::uint64_t huge_page = 2 << 20;
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  const bool huge = bytes >= 2 * huge_page;
  void* pages = nullptr;
  if (posix_memalign(&pages, huge ? huge_page : page, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  if (huge) madvise(pages, bytes, MADV_HUGEPAGE);  // Page faults would otherwise cost more than the first copy.
#endif
  return pages;
}

}  // namespace

std::string operating_system() {
  utsname names{};
  return uname(&names) == 0 ? fmt::format("{} {} {}", names.sysname, names.release, names.machine) : "unknown";
}

std::int64_t process_id() { return getpid(); }

bool exit_ends_threads_first() { return false; }

void free_pages(void* pages) { std::free(pages); }

void release_pages(void* mapping, std::uint64_t bytes) { madvise(mapping, bytes, MADV_DONTNEED); }

std::uint64_t physical_memory() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

std::optional<std::uint64_t> address_space_left() {
  // In pages: the address space is the first figure, and the data the sixth. Only Linux has this file.
  std::array<std::uint64_t, 6> used{};
  std::ifstream figures("/proc/self/statm");
  for (std::uint64_t& pages : used) figures >> pages;
  std::optional<std::uint64_t> left;
  for (const auto& [resource, pages] : {std::pair(RLIMIT_AS, used[0]), std::pair(RLIMIT_DATA, used[5])}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const std::uint64_t taken = std::min<std::uint64_t>(pages * sysconf(_SC_PAGESIZE), limit.rlim_cur);
    left = std::min<std::uint64_t>(left.value_or(UINT64_MAX), limit.rlim_cur - taken);
  }
  return left;
}

void* find_library_function(const char* name, const std::vector<std::string>& files) {
  if (void* const function = dlsym(RTLD_DEFAULT, name)) return function;
  for (const std::string& file : files) {
    if (void* const library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) return dlsym(library, name);
  }
  return nullptr;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void print_text_unchanged() {}

void in_c_locale(const std::function<void()>& work) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);  // NOLINT(misc-misplaced-const)
  if (plain == nullptr) throw std::bad_alloc();
  const auto restore = [](locale_t previous) { freelocale(uselocale(previous)); };
  const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(restore)> previous(uselocale(plain), restore);
  work();
}

void on_interrupt(std::function<void()> clean_up) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);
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

RawFile::~RawFile() { close(descriptor_of(*this)); }

std::size_t RawFile::read_some(std::uint64_t offset, std::span<std::byte> bytes) {
  return move_some(pread, *this, offset, bytes);
}

std::size_t RawFile::write_some(std::uint64_t offset, std::span<const std::byte> bytes) {
  return move_some(pwrite, *this, offset, bytes);
}

void RawFile::sync() const {
#ifdef __APPLE__
  // On macOS, fsync() leaves the data in the drive's cache.
  if (fcntl(descriptor_of(*this), F_FULLFSYNC) != -1) return;
#endif
  expect_success(fsync(descriptor_of(*this)) == 0 || errno == EINVAL, path_);
}

// A file system without locks, as some clusters have, does not stop the work.
bool RawFile::try_lock() const { return flock(descriptor_of(*this), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

std::shared_ptr<void> RawFile::map(std::uint64_t bytes) const {
  // The space is claimed first, or a full disk would show as a signal at the first touch of a page.
  expect_success(claim_disk(descriptor_of(*this), static_cast<off_t>(bytes)), path_);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_of(*this), 0);
  expect_success(pages != MAP_FAILED, path_);
  return {pages, [bytes](void* mapping) { munmap(mapping, bytes); }};
}

PrivateFolder::PrivateFolder(const fs::path& parent, std::string_view stem, bool create)
    : folder_(open_users_folder(parent, stem, create)) {
  if (const mode_t mode = owned_status(folder_).st_mode; (mode & (S_IRWXG | S_IRWXO)) != 0) {
    fchmod(descriptor_of(folder_), mode & S_IRWXU);
  }
  expect_trusted(!others_may_write(owned_status(folder_)), folder_.path());  // Some file systems ignore the change.
}

RawFile PrivateFolder::open_entry(const std::string& name) const {
  const fs::path path = folder_.path() / name;
  // Opening a pipe would otherwise wait for a writer.
  return {open_handle(descriptor_of(folder_), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK), path};
}

RawFile PrivateFolder::create_entry(const std::string& name) const {
  const fs::path path = folder_.path() / name;
  return {open_handle(descriptor_of(folder_), name.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR), path};
}

void PrivateFolder::rename(const std::string& from, const std::string& to) const {
  const int folder = descriptor_of(folder_);
  expect_success(renameat(folder, from.c_str(), folder, to.c_str()) == 0, folder_.path());
}

std::uint64_t PrivateFolder::trusted_size(const RawFile& file) {
  const struct stat status = owned_status(file);
  expect_trusted(S_ISREG(status.st_mode) && !others_may_write(status), file.path());
  return static_cast<std::uint64_t>(status.st_size);
}

void PrivateFolder::mark_used(const RawFile& file) { futimens(descriptor_of(file), nullptr); }

std::vector<PrivateFolder::File> PrivateFolder::files() const {
  const int folder = descriptor_of(folder_);
  const int again = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  expect_success(again >= 0, folder_.path());
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(again), closedir);
  if (!listing) close(again);
  std::vector<File> found;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    struct stat status {};
    // Another process may have removed it by now.
    if (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISDIR(status.st_mode)) continue;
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

void PrivateFolder::remove(const std::string& name) const { unlinkat(descriptor_of(folder_), name.c_str(), 0); }

#endif  // =============================================================================================================

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

fs::path user_cache_directory() {
  const auto folder = environment("XDG_CACHE_HOME");
  return folder ? fs::path(*folder) : default_cache_directory();
}

void* allocate_pages(std::uint64_t bytes) {
  // The system may promise more than it has, and kill the process when the pages are touched.
  return bytes > physical_memory() ? nullptr : aligned_pages(bytes);
}

RawFile::RawFile(fs::path path, Mode mode) : path_(std::move(path)), handle_(open_handle(path_, mode)) {
  expect_success(handle_ != Handle::failed, path_);
}

RawFile::RawFile(Handle opened, const fs::path& path) : handle_(opened) {
  expect_success(handle_ != Handle::failed, path);
  path_ = path;
}

}  // namespace clvox::detail
