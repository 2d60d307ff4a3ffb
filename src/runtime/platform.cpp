#include "runtime/platform.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <memory>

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
  if (bytes / page > static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES))) return nullptr;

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

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void in_c_locale(const std::function<void()>& work) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);  // NOLINT(misc-misplaced-const)
  if (plain == nullptr) throw std::bad_alloc();
  const auto restore = [](locale_t previous) { freelocale(uselocale(previous)); };
  const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(restore)> previous(uselocale(plain), restore);
  work();
}

}  // namespace clvox::detail
