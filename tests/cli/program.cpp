#include "cli/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <map>

namespace clvox::test {

namespace fs = std::filesystem;

namespace {

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Copied before main(), since Khronos's OpenCL loader cuts OCL_ICD_FILENAMES short as it reads it.
const Words first_environment = [] {
  Words variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  return variables;
}();

Words environment_with(Words variables) {
  for (const std::string& variable : first_environment) {
    const auto same_name = [&](const std::string& ours) {
      return ours.starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (std::none_of(variables.begin(), variables.end(), same_name)) variables.emplace_back(variable);
  }
  return variables;
}

pid_t start(const Words& arguments, const Setting& setting, const fs::path& folder, const fs::path& out,
            const fs::path& err) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT | O_NOCTTY, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  // A shell makes its background jobs, which the tests may be, ignore Ctrl-C.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  const char* const other = std::getenv("CLVOX");  // Such as one that runs under Wine.
  const fs::path command = other != nullptr ? other : fs::read_symlink("/proc/self/exe").replace_filename("clvox");
  Words words = setting.launcher + Words{command} + arguments;
  Words variables = environment_with(setting.environment);
  pid_t process = 0;
  const int error = posix_spawnp(&process, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  REQUIRE(error == 0);
  return process;
}

std::map<fs::path, std::string> contents_of(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    files[entry.path()] = entry.is_directory() ? "" : detail::read_file(entry.path());
  }
  return files;
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Outcome Workspace::run(const Words& arguments, const Setting& setting) const {
  const ScratchFolder streams;
  const int terminal = setting.terminal ? posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
  if (setting.terminal) REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  const fs::path err = setting.terminal ? fs::path(ptsname(terminal)) : streams / "err";
  const pid_t process = start(arguments, setting, path(), streams / "out", err);
  if (setting.meanwhile) setting.meanwhile(process);

  Outcome outcome;
  if (setting.terminal) {
    std::array<char, 4096> text{};
    for (ssize_t count = 0; (count = read(terminal, text.data(), text.size())) > 0;)
      outcome.err.append(text.data(), count);
    close(terminal);
  }
  int status = 0;
  rusage usage{};
  REQUIRE(wait4(process, &status, 0, &usage) == process);
  outcome.peak_memory = static_cast<std::uint64_t>(usage.ru_maxrss) << 10U;
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  outcome.out = detail::read_file(streams / "out");
  if (!setting.terminal) outcome.err = detail::read_file(err);
  return outcome;
}

Outcome Workspace::succeeds(const Words& arguments, const Setting& setting) const {
  Outcome outcome = run(arguments, setting);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome;
}

void Workspace::fails(int status, const std::string& cause, const Words& arguments, const Setting& setting) const {
  const auto before = contents_of(path());
  const Outcome outcome = run(arguments, setting);
  INFO("expected: ", cause, "\nprinted: ", outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.err.starts_with("clvox: "));
  CHECK(outcome.err.find(cause) != std::string::npos);
  CHECK(outcome.err.find('\n') == outcome.err.size() - 1);
  CHECK((contents_of(path()) == before));
}

}  // namespace clvox::test
