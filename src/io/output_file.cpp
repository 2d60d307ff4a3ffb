#include "io/output_file.hpp"

#include <algorithm>
#include <fstream>
#include <mutex>
#include <set>

#include "io/formats.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

struct Unfinished {
  std::recursive_mutex mutex;
  std::set<fs::path> paths;
};

Unfinished& unfinished() {
  static auto* const files = new Unfinished;  // Never destroyed: an interrupt may come while the process exits.
  return *files;
}

fs::path data_path(fs::path header) { return header.replace_extension(".raw"); }

}  // namespace

OutputFile::OutputFile(const fs::path& target) {
  uninterrupted([&] {
    temporary_ = file_.emplace(target).path();
    unfinished().paths.insert(temporary_);
  });
}

OutputFile::~OutputFile() {
  const std::scoped_lock lock(unfinished().mutex);
  file_.reset();
  unfinished().paths.erase(temporary_);
}

void OutputFile::fill(std::string_view header, std::span<const std::byte> pixels) const {
  std::ofstream file(temporary_, std::ios::binary | std::ios::in);  // "in", so that an abandoned file stays away.
  file << header;
  file.write(reinterpret_cast<const char*>(pixels.data()), static_cast<std::streamsize>(pixels.size()));
  file.close();
  if (!file) throw FileFault("{}", last_file_error());
}

void OutputFile::commit() {
  uninterrupted([&] { file_->commit(); });
}

void abandon_output_files() {
  unfinished().mutex.lock();
  std::error_code ignored;
  for (const fs::path& path : unfinished().paths) fs::remove(path, ignored);
}

void uninterrupted(const std::function<void()>& work) {
  const std::scoped_lock lock(unfinished().mutex);
  work();
}

std::string data_file_name(const fs::path& header) {
  const std::string name = data_path(header).filename().string();
  // A line break would begin a field of its own, and readers take a % for the pattern of a series.
  if (std::any_of(name.begin(), name.end(), [](unsigned char letter) { return letter < ' ' || letter == '%'; })) {
    throw FileFault("a header cannot name a data file with % or a control character; use .mha, or another name");
  }
  // Readers drop leading blanks and separators, and take LIST for a keyword.
  return name.find_first_of(" =:") == 0 || name.starts_with("LIST") ? "./" + name : name;
}

void check_data_file(const fs::path& header) {
  data_file_name(header);
  const OutputFile trial(data_path(header));
}

void write_raw(const fs::path& path, std::string_view header, std::span<const std::byte> pixels, bool detached) {
  OutputFile file(path);
  if (!detached) {
    file.fill(header, pixels);
    return file.commit();
  }
  OutputFile data(data_path(path));
  data.fill({}, pixels);
  file.fill(header, {});
  uninterrupted([&] {
    data.commit();
    file.commit();
  });
}

}  // namespace clvox::detail
