#pragma once

// One run of a command: its device, and what it tells the user.

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clvox/image/call.hpp"

namespace clvox::cli {

/// What every command takes.
struct RunOptions {
  ContextOptions context{};
  bool quiet{};
};

class Run {
 public:
  Run(std::string name, RunOptions options) : name_(std::move(name)), options_(std::move(options)) {}

  const RunOptions& options() const { return options_; }

  /// Opens the device at the first call.
  const Context& context();

  /// Runs an operation to its end, with a Call that shows its progress and collects its notices.
  AnyImage compute(const std::function<AnyImage(const Call&)>& operation);

  /// After success: prints the notices, and the device and the time if anything was computed.
  void report();

 private:
  using Clock = std::chrono::steady_clock;
  void print_notices();

  std::string name_;
  RunOptions options_;
  std::optional<Context> context_;
  std::vector<Notice> notices_;
  Clock::time_point start_{Clock::now()};
  std::optional<Clock::duration> computing_;
};

/// Prints "clvox: " and the text to the standard error stream, as one line whatever the text holds.
void print_line(std::string_view text);

}  // namespace clvox::cli
