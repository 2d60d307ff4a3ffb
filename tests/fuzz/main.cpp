// clvox_fuzz FOLDER lists the targets. clvox_fuzz FOLDER --TARGET [libFuzzer's flags or saved inputs] runs one, and
// keeps its corpus in FOLDER, which must exist.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "clvox/error.hpp"
#include "fuzz/fuzz.hpp"

namespace clvox::fuzz {

namespace fs = std::filesystem;

Target& chosen_target() {
  static Target target{};
  return target;
}

void expect(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "expected: {}\n", what);
  std::abort();
}

std::string put(const std::string& name, std::string_view bytes) {
  fs::remove(name);  // Some file systems would wait for the disk before they truncate it.
  expect(static_cast<bool>(std::ofstream(name, std::ios::binary) << bytes), "room for the input");
  return name;
}

std::string confined(std::string input) {
  std::replace(input.begin(), input.end(), '/', '_');
  std::replace(input.begin(), input.end(), '\\', '_');
  return input;
}

Texts parts_of(std::string_view input, std::size_t count, char separator) {
  Texts parts(count);
  for (std::string& part : parts) {
    part = input.substr(0, input.find(separator));
    input.remove_prefix(std::min(part.size() + 1, input.size()));
  }
  return parts;
}

const Context& context() {
  static const Context only({.zero_copy = false, .cache_directory = "", .scratch_directory = "."});
  return only;
}

namespace {

void enter_empty(const fs::path& folder) {
  fs::remove_all(folder);
  fs::create_directories(folder / "inner");  // ".." is a name with no slash.
  fs::current_path(folder / "inner");
}

void prepare(const fs::path& folder, std::string_view name) {
  enter_empty(folder / "seeds");
  const auto all = {image_targets(), geometry_targets(), runtime_targets(), scan_targets(), zarr_targets()};
  enter_empty(folder / "files");
  fs::create_directory(folder / "corpus");
  for (const std::vector<Target>& targets : all) {
    for (const Target& target : targets) {
      if (name.empty()) fmt::print("{}\n", target.name);
      if (target.name != name) continue;
      chosen_target() = target;
      for (std::size_t i = 0; i < target.seeds.size(); ++i) {
        target.run(target.seeds[i]);
        put(folder / "corpus" / fmt::format("seed-{}", i), target.seeds[i]);
      }
    }
  }
  if (name.empty()) std::exit(0);
  expect(chosen_target().run != nullptr, "the name of a target");
}

}  // namespace
}  // namespace clvox::fuzz

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  clvox::fuzz::expect(*argc >= 2, "usage: clvox_fuzz FOLDER [--TARGET [libFuzzer's flags]]");
  static std::string corpus = std::filesystem::canonical((*argv)[1]) / "corpus";
  clvox::fuzz::prepare(std::filesystem::path(corpus).parent_path(),
                       *argc == 2 ? "" : std::string((*argv)[2]).substr(2));
  (*argv)[1] = corpus.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    clvox::fuzz::chosen_target().run(std::string(data, data + size));
  } catch (const clvox::Error& error) {
    const std::string_view message = error.what();
    clvox::fuzz::expect(!message.empty() && message.size() < 2000 && message.find('\n') == std::string_view::npos,
                        fmt::format("one line, not: {}", message));
  }
  return 0;
}
