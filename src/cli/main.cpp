#include <cstdio>

#include "cli/command_line.hpp"
#include "clvox/error.hpp"
#include "io/output_file.hpp"
#include "runtime/platform.hpp"

namespace clvox::cli {
namespace {

constexpr int failed = 1;
constexpr int bad_usage = 2;

std::vector<Command> all_commands() {
  std::vector<Command> commands{devices_command(), selftest_command()};
  for (const detail::Operation& operation : detail::operations()) commands.push_back(filter_command(operation));
  for (const auto make :
       {run_command, statistics_command, histogram_command, label_statistics_command, phantom_command, geometry_command,
        preprocess_command, center_command, sweep_command, fdk_command, solve_command, project_command, drr_command,
        compare_command, preview_command, tune_command}) {
    commands.push_back(make());
  }
  return commands;
}

void run_command_line(int argc, char** argv, const Ranks& ranks) {
  const std::vector<Command> commands = all_commands();
  RunOptions options;
  if (const Command* command = parse_command_line(argc, argv, commands, options)) {
    if (!command->tiled && (options.resume || ranks.count() > 1)) {
      throw UsageError(command->name + (options.resume ? ": it cannot resume" : ": it runs as one process") +
                       "; fdk, preprocess, project, run and the filters work in tiles");
    }
    Run run(command->name, options, &ranks);
    command->work(run);
    run.report();
  }
  if (std::fflush(stdout) != 0) throw IoError("cannot write the standard output: " + detail::last_file_error());
}

int fail(std::string_view message, int status) {
  static_cast<void>(std::fflush(stdout));
  print_line(message);
  return status;
}

int status_of(const std::function<void()>& work) {
  try {
    work();
    return 0;
  } catch (const UsageError& error) {
    return fail(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return fail("the host is out of memory", failed);
  } catch (const std::exception& error) {
    return fail(error.what(), failed);
  }
}

}  // namespace
}  // namespace clvox::cli

int main(int argc, char** argv) {
  using namespace clvox::cli;
  std::optional<Ranks> ranks;
  const int status = status_of([&] {
    clvox::detail::on_interrupt(clvox::detail::abandon_output_files);
    run_command_line(argc, argv, ranks.emplace());
  });
  if (ranks) ranks->end(status);
  return status;
}
