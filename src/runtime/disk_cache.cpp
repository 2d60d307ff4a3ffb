#include "runtime/disk_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/files.hpp"
#include "runtime/fnv_hash.hpp"

namespace clvox::detail {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// A file is the checksum of the rest as 16 hexadecimal digits, then CBOR. A new layout takes a new folder.
constexpr std::string_view folder_name = "kernels-1";
constexpr std::size_t digest_length = 16;
constexpr std::uintmax_t largest_cache = 256 << 20;

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", fnv_hash(bytes)); }

json as_bytes(const std::string& text) { return json::binary({text.begin(), text.end()}); }

}  // namespace

DiskCache::DiskCache(const fs::path& directory) : directory_(directory.empty() ? directory : directory / folder_name) {}

fs::path DiskCache::file_for(const std::string& key) const { return directory_ / (digest(key) + ".bin"); }

std::optional<CachedProgram> DiskCache::load(const std::string& key) const {
  try {
    if (!enabled() || !fs::exists(file_for(key))) return std::nullopt;
    const std::string file = read_file(file_for(key));
    // Some drivers crash on a damaged binary, so none may reach them.
    const std::string_view body = std::string_view(file).substr(digest_length);
    if (!file.starts_with(digest(body))) return std::nullopt;
    const json entry = json::from_cbor(body);
    if (entry.at("key") != as_bytes(key)) return std::nullopt;

    CachedProgram program{.binary = entry.at("binary").get_binary(), .signatures = {}};
    for (const auto& kernel : entry.at("kernels").items()) {
      Signature& signature = program.signatures[kernel.key()];
      if (kernel.value().is_null()) continue;
      signature.emplace();
      for (const json& p : kernel.value()) signature->emplace_back(p.at(0), p.at(1), p.at(2), p.at(3));
    }
    return program;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void DiskCache::store(const std::string& key, const CachedProgram& program) const {
  json kernels = json::object();
  for (const auto& [name, signature] : program.signatures) {
    kernels[name] = signature ? json::array() : json();
    if (!signature) continue;
    for (const Parameter& p : *signature) kernels[name].push_back({p.name, p.type, p.space, p.read_only});
  }
  std::string body;
  json::to_cbor({{"key", as_bytes(key)}, {"kernels", kernels}, {"binary", json::binary(program.binary)}}, body);
  try {
    // The files hold code that will be run, so only their owner may write them.
    if (fs::create_directories(directory_)) fs::permissions(directory_, fs::perms::owner_all);
    write_file(file_for(key), digest(body) + body);
    shrink();
  } catch (const std::exception&) {
    // A read-only or full disk costs only the next compilation.
  }
}

// Removes the oldest files beyond the limit.
void DiskCache::shrink() const {
  std::vector<std::pair<fs::file_time_type, fs::directory_entry>> files;
  for (const auto& entry : fs::directory_iterator(directory_)) files.emplace_back(entry.last_write_time(), entry);
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  std::uintmax_t total = 0;
  for (const auto& file : files) {
    total += file.second.file_size();
    if (total > largest_cache) fs::remove(file.second);
  }
}

}  // namespace clvox::detail
