#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

#include "cli/program.hpp"
#include "operations/operations.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// The names that the main help lists.
Words listed_commands(const Workspace& work) {
  const std::string help = work.succeeds({"--help"}).out;
  std::istringstream lines(help.substr(help.find("Subcommands:")));
  Words names;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ") && line.size() > 2 && line[2] != ' ') names.push_back(words_of(line).front());
  }
  return names;
}

}  // namespace

TEST_CASE("the version goes to the standard output") {
  CHECK(Workspace().succeeds({"--version"}).out.starts_with("clvox 0."));
}

TEST_CASE("every command's help has its flags, and an example that parses") {
  const Workspace work;
  std::map<std::string, std::string> helps;
  for (const std::string& command : listed_commands(work)) {
    const std::string& help = helps[command] = work.succeeds({command, "--help"}).out;
    CHECK_HAS(help, "--device DEVICE");
    CHECK_HAS(help, "--json");
    const std::size_t start = help.find("Example:\n  clvox " + command + ' ');
    REQUIRE_MESSAGE(start != std::string::npos, help);
    const Words example = words_of(help.substr(start + 16, help.find('\n', start + 16) - start - 16));
    // It stops at the missing input or the device, and not at its words.
    const Outcome outcome = work.run(example + (command == "selftest" ? Words{"--list"} : Words{"--device", "abacus"}));
    INFO(command, ": ", outcome.err);
    CHECK((outcome.status == 0 || outcome.status == 1));
  }
  CHECK(helps.size() > detail::filters().size() + 10);
  for (const detail::Operation& operation : detail::operations()) {
    for (const detail::Option& option : operation.bind().options) {
      if (operation.name.empty() || option.flag.form == detail::Flag::Form::none) continue;
      CHECK_HAS(helps[std::string(operation.name)], flag_of(option));
    }
  }
}

TEST_CASE("a slip gets a suggestion, and a word that is like nothing gets none") {
  const Workspace work;
  const Words smooth{"gaussian", "in.mha", "out.mha"};
  work.fails(2, "did you mean gaussian?", {"gausian"});
  work.fails(2, "did you mean --version?", {"--verison"});
  work.fails(2, "did you mean --help?", {"help"});
  work.fails(2, "did you mean --sigma?", {"gaussian", "--sigam", "1", "in.mha", "out.mha"});
  work.fails(2, "did you mean --max-error?", smooth + Words{"--sigma", "1", "--max_error=0.1"});
  work.fails(2, "did you mean --no-use-spacing?", smooth + Words{"--sigma", "1", "--nouse-spacing"});
  work.fails(2, "did you mean --center?", {"fdk", "a.mha", "b.mha", "--centre", "1"});
  work.fails(2, "did you mean otsu-threshold?", {"run", "a.mha", "b.mha", "otsu"});
  work.fails(2, "did you mean --radius?", {"run", "a.mha", "b.mha", "median", "--raduis", "1"});
  work.fails(2, "did you mean --channel?", {"run", "a.mha", "b.mha", "--chanel", "1", "median"});
  work.fails(2, "did you mean cubic?", {"resample", "a.mha", "b.mha", "--interpolation", "cubik"});
  work.fails(2, "is not expected; see clvox gaussian --help", smooth + Words{"--abacus"});
}

TEST_CASE("bash completes commands, flags and choices") {
  const Workspace work;
  work.put("ask.sh", R"sh(source <("$1" completion bash)
ask() { COMP_WORDS=(clvox "$@") COMP_CWORD=$#; _clvox; echo "${COMPREPLY[*]}"; }
ask inf
ask gaussian in.mha --ma
ask gaussian --no-
ask gaussian --type uint1
ask gaussian in
ask fdk --filter = ha
ask completion ""
ask run a b med
ask run a b median --ra
ask run a b median + dilate --element b
)sh");
  const Outcome outcome = work.succeeds({}, {.launcher = {"bash", "ask.sh"}});
  CHECK(outcome.err.empty());
  CHECK(outcome.out ==
        "info\n--max-error --max-radius\n--no-use-spacing\nuint16\n\nhamming hann\nbash zsh "
        "fish\nmedian\n--radius\nbox ball\n");
  CHECK(work.succeeds({"completion", "zsh"}).out.starts_with("#compdef clvox\n"));
  CHECK_HAS(work.succeeds({"completion", "fish"}).out, "'__clvox_in dilate' -l element -x -a 'box ball cross'");
}

TEST_CASE("bad usage exits with 2 and one line") {
  const Workspace work;
  const Words smooth{"gaussian", "in.mha", "out.mha"};
  work.fails(2, "the commands are devices, ", {});
  work.fails(2, "\"gausian\" is no command", {"gausian"});
  work.fails(2, "must be a command", {"--device", "cpu", "devices"});
  work.fails(2, "OUT is required", {"gaussian", "in.mha", "--sigma", "1"});
  work.fails(2, "--sigma is required", smooth);
  work.fails(2, "--sigma", smooth + Words{"--sigma"});
  work.fails(2, "--sigma", smooth + Words{"--sigma", "1", "--sigma", "2"});
  work.fails(2, "\"--sigam\" is not expected", smooth + Words{"--sigam", "1"});
  work.fails(2, "\"2\" is not expected", smooth + Words{"--sigma", "1", "2"});
  work.fails(2, "--sigma: \"1in\" is not a number", smooth + Words{"--sigma", "1in"});
  work.fails(2, "--sigma: \"\" is not a number", smooth + Words{"--sigma", "1,,2"});
  work.fails(2, "\"real\" is no pixel type", smooth + Words{"--sigma", "1", "--type", "real"});
  for (const std::string amount : {"much", "0", "-1G", "nan", "M", "1e30"}) {
    work.fails(2, "--memory: \"" + amount + "\" is not an amount", {"devices", "--memory", amount});
  }
}

TEST_CASE("devices lists every device and marks the default") {
  const std::string table = Workspace().succeeds({"devices"}).out;
  // Those that are passed over come after the table, but each has a line that begins with its index.
  const std::size_t count = list_devices().size();
  for (std::size_t index = 0; index <= count; ++index) {
    CHECK((table.find('\n' + std::to_string(index) + ' ') != std::string::npos) == (index < count));
  }
  CHECK_HAS(table, test_context().device().name + " (default)\n");
}

TEST_CASE("with no device, the line says where it looked and what to install") {
  const Workspace work;
  const ScratchFolder no_drivers;
  const Setting setting{.environment = {"OCL_ICD_VENDORS=" + no_drivers.path().string(), "OCL_ICD_FILENAMES="}};
  work.put("in.mha", noise(test_context(), {Grid({4, 4})}, 1));
  work.put("out.mha", "old");
  work.fails(1, no_drivers.path().string(), {"devices"}, setting);
  work.fails(1, "install", {"gaussian", "in.mha", "out.mha", "--sigma", "1"}, setting);
  work.fails(1, "no device matches \"abacus\"",
             {"gaussian", "in.mha", "out.mha", "--sigma", "1", "--device", "abacus"});
}
