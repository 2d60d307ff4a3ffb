#pragma once

#include <chrono>
#include <string>

namespace clvox::cli {

/// One line on the standard error stream, which must be a terminal. It is erased when the bar goes.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(double fraction);
  /// Frees the line for other text, until the next show().
  void erase() noexcept;

 private:
  std::string label_;
  std::string shown_;
  std::chrono::steady_clock::time_point start_{std::chrono::steady_clock::now()};
};

}  // namespace clvox::cli
