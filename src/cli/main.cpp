#include <algorithm>
#include <cstdio>

#include "base/platform.hpp"
#include "cli/command_line.hpp"
#include "clvox/error.hpp"
#include "io/output/output_file.hpp"
#include "io/scans/amend.hpp"

namespace clvox::cli {
namespace {

constexpr int failed = 1;
constexpr int bad_usage = 2;

void run_command_line(int argc, char** argv, const Ranks& ranks, RunOptions& options, std::optional<Run>& run) {
  const std::vector<Command> commands = all_commands();
  if (const Command* command = parse_command_line(argc, argv, commands, options)) {
    if (!command->tiled && (options.resume || ranks.count() > 1)) {
      throw UsageError(command->name + (options.resume ? ": it cannot resume" : ": it runs as one process") +
                       "; fdk, preprocess, project, run and the filters work in tiles");
    }
    run.emplace(command->name, options, &ranks).perform(command->work);
    run->report();
  }
  if (std::fflush(stdout) != 0) throw IoError("cannot write the standard output: " + detail::last_file_error());
}

struct Ending {
  int status{};
  std::string message{};
};

Ending ending_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const UsageError& error) {
    return {bad_usage, error.what()};
  } catch (const clvox::detail::SettingsFault& error) {
    return {bad_usage, error.what()};
  } catch (const std::bad_alloc&) {
    return {failed, "the host is out of memory"};
  } catch (const std::exception& error) {
    return {failed, error.what()};
  }
}

}  // namespace
}  // namespace clvox::cli

int main(int argc, char** argv) {
  using namespace clvox::cli;
  clvox::detail::print_text_unchanged();
  std::optional<Ranks> ranks;
  std::optional<Run> run;
  // A script gets JSON even if the parser stops before that flag.
  RunOptions options{.json = std::find(argv, argv + argc, std::string_view("--json")) != argv + argc};
  const Ending ending = ending_of([&] {
    clvox::detail::on_interrupt(clvox::detail::abandon_output_files);
    run_command_line(argc, argv, ranks.emplace(), options, run);
  });
  if (ending.status != 0) {
    if (!ranks || ranks->leads())
      ending_of([&] { (run ? *run : run.emplace("", options)).print_json(ending.message); });
    static_cast<void>(std::fflush(stdout));
    print_line(ending.message);
  }
  run.reset();
  if (ranks) ranks->end(ending.status);
  return ending.status;
}
