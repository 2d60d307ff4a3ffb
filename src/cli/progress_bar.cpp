#include "cli/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace clvox::cli {
namespace {

constexpr int cells = 30;
constexpr double seconds_before_estimate = 2;

}  // namespace

void ProgressBar::show(double fraction) {
  fraction = std::clamp(fraction, 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(fraction * cells), '#');
  std::string line = fmt::format("{} [{:-<{}}] {:3}%", label_, filled, cells, static_cast<int>(fraction * 100));
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seconds > seconds_before_estimate && fraction > 0 && fraction < 1) {
    line += fmt::format("  {:.0f} s left", seconds * (1 - fraction) / fraction);
  }
  // Blanks cover the old line, since not every terminal knows escape sequences.
  line.resize(std::max(line.size(), shown_.size()), ' ');
  if (line == shown_) return;
  shown_ = line;
  static_cast<void>(std::fprintf(stderr, "\r%s", shown_.c_str()));
}

void ProgressBar::erase() noexcept {
  if (shown_.empty()) return;
  static_cast<void>(std::fprintf(stderr, "\r%*s\r", static_cast<int>(shown_.size()), ""));
  shown_.clear();
}

}  // namespace clvox::cli
