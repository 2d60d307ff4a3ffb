#include "docs/commands.hpp"

#include <algorithm>
#include <sstream>

namespace clvox::test {
namespace {

/// The first command of a line. No shell runs it, since a redirection could write outside the test's folder.
Words first_command(const std::string& line) {
  Words words{""};
  char quote = 0;
  for (const char c : line) {
    if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote == 0 && std::string_view("#|<>&;").find(c) != std::string_view::npos) {
      break;
    } else if (quote == 0 && c == ' ') {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

/// Empty if it is no clvox command. What mpirun would start runs as one rank.
Words clvox_arguments(const std::string& line) {
  const Words words = first_command(line);
  const auto program = std::find(words.begin(), words.end(), "clvox");
  if (program == words.end() || (program != words.begin() && words[0] != "mpirun")) return {};
  return {program + 1, words.end()};
}

void check_command(const Workspace& folder, const Words& arguments) {
  // These take minutes, and tuning changes what the user has stored.
  if (arguments[0] != "selftest" && arguments[0] != "benchmark" && arguments[0] != "tune") {
    const Outcome outcome = folder.run(arguments);
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    return;
  }
  const std::string help = folder.succeeds({arguments[0], "--help"}).out;
  for (const std::string& word : arguments) {
    if (word.starts_with("--")) CHECK_HAS(help, word + " ");
  }
}

}  // namespace

void run_block(const Workspace& folder, const std::string& page, int line, const std::string& block) {
  std::istringstream lines(block);
  std::string command;
  for (std::string text; std::getline(lines, text); ++line) {
    command += text;
    if (command.ends_with('\\')) {
      command.pop_back();
      continue;
    }
    INFO(page, ":", line, ": ", command);
    if (const Words arguments = clvox_arguments(command); !arguments.empty()) check_command(folder, arguments);
    command.clear();
  }
}

}  // namespace clvox::test
