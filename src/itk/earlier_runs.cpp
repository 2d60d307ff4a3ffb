#include "itk/earlier_runs.hpp"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <locale>

#include "base/platform.hpp"
#include "clvox/version.hpp"
#include "itk/cost.hpp"

namespace clvox_itk::detail {
namespace {

/// Empty if nothing is kept.
std::filesystem::path file_of(const std::string& key) {
  const std::filesystem::path folder = clvox::detail::user_cache_directory();
  if (folder.empty()) return {};
  const std::filesystem::path cache = folder / "clvox";
  if (const OpenDevice* open = open_device(); open != nullptr && open->cache_directory != cache) return {};
  const auto variable = [](const char* name) { return clvox::detail::environment(name).value_or(""); };
  const std::string all =
      fmt::format("{} {} {} {}", CLVOX_VERSION, variable("CLVOX_DEVICE"), variable("POCL_CACHE_DIR"), key);
  return cache / "itk" / fmt::format("{:016x}", std::hash<std::string>()(all));
}

}  // namespace

EarlierRuns load_earlier_runs(const std::string& key) {
  std::ifstream file(file_of(key));
  file.imbue(std::locale::classic());
  EarlierRuns runs;
  return file >> runs.compiled >> runs.gain >> runs.size >> runs.itk ? runs : EarlierRuns();
}

void store_earlier_runs(const std::string& key, const EarlierRuns& runs) {
  const std::filesystem::path path = file_of(key);
  if (path.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream(path) << fmt::format("{:d} {} {} {}\n", runs.compiled, runs.gain, runs.size, runs.itk);
}

bool claim_compiling(const std::string& key) {
  namespace fs = std::filesystem;
  fs::path claim = file_of(key);
  if (claim.empty()) return false;
  claim += ".claim";
  std::error_code absent;
  const fs::file_time_type made = fs::last_write_time(claim, absent);
  std::error_code ignored;
  if (!absent && fs::file_time_type::clock::now() - made > std::chrono::minutes(10)) fs::remove(claim, ignored);
  fs::create_directories(claim.parent_path(), ignored);
  return fs::create_directory(claim, ignored);
}

}  // namespace clvox_itk::detail
