#include "cli/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "cli/progress_bar.hpp"
#include "runtime/platform.hpp"
#include "runtime/text.hpp"

namespace clvox::cli {

const Context& Run::context() {
  if (!context_) context_.emplace(options_.context);
  return *context_;
}

AnyImage Run::compute(const std::function<AnyImage(const Call&)>& operation) {
  context();
  ProgressBar bar(name_);
  Call call;
  // Notices wait until the work is under way, so that a refusal is the only line.
  call.notify = [this](const Notice& notice) {
    if (!options_.quiet || notice.level == Notice::Level::warning) notices_.push_back(notice);
  };
  if (!options_.quiet && detail::is_terminal(stderr)) {
    call.progress = [&](double fraction) {
      if (fraction > 0 && !notices_.empty()) {
        bar.erase();
        print_notices();
      }
      bar.show(fraction);
      return true;
    };
  }
  const auto start = Clock::now();
  AnyImage result = operation(call);
  result.wait();
  computing_ = computing_.value_or(Clock::duration{}) + (Clock::now() - start);
  return result;
}

void Run::print_notices() {
  for (const Notice& notice : notices_) {
    print_line((notice.level == Notice::Level::warning ? "warning: " : "") + notice.text);
  }
  notices_.clear();
}

void Run::report() {
  print_notices();
  if (options_.quiet || !computing_) return;
  using Seconds = std::chrono::duration<double>;
  print_line(fmt::format("{} took {:.3f} s on {} ({:.2f} s with start-up and files)", name_,
                         Seconds(*computing_).count(), context().device().name,
                         Seconds(Clock::now() - start_).count()));
}

void print_line(std::string_view text) {
  std::string line(detail::trim(text));
  std::replace_if(
      line.begin(), line.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  static_cast<void>(std::fprintf(stderr, "clvox: %s\n", line.c_str()));
}

}  // namespace clvox::cli
