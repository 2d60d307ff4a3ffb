#include "tomo/solvers/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/raw_file.hpp"
#include "clvox/error.hpp"
#include "clvox/version.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

constexpr double guessed_bytes_per_second = 200e6;  // Until the first save has been timed.
constexpr double work_per_saving = 10;

fs::path unfinished_checkpoint(fs::path path) { return path += ".new"; }

}  // namespace

Checkpoint::Checkpoint(std::string solver, std::optional<SolverCheckpoint> file, SolverState state, Call call)
    : solver_(std::move(solver)),
      file_(std::move(file)),
      state_(std::move(state)),
      call_(std::move(call)),
      seconds_to_save_(static_cast<double>(state_bytes()) / guessed_bytes_per_second) {}

std::string Checkpoint::heading() const {
  return fmt::format("clvox {}.{} {}, {} bytes\n{}\n", CLVOX_VERSION_MAJOR, CLVOX_VERSION_MINOR, solver_, state_bytes(),
                     file_->job);
}

std::uint64_t Checkpoint::state_bytes() const {
  std::uint64_t bytes = state_.numbers.size() * sizeof(double);
  for (const AnyImage* image : state_.images) bytes += image->info().bytes();
  return bytes;
}

bool Checkpoint::restore() const {
  if (!file_ || !file_->resume) return false;
  const auto refusal = [&](std::string_view reason) {
    return IoError(
        fmt::format("cannot resume from {}: {}; start again without resuming", file_->path.string(), reason));
  };
  try {
    fs::remove(unfinished_checkpoint(file_->path));
    if (!fs::exists(file_->path)) return false;
    RawFile file(file_->path, RawFile::Mode::read);
    std::uint64_t offset = 0;
    const auto take = [&](std::span<std::byte> bytes) {
      file.read(std::exchange(offset, offset + bytes.size()), bytes);
    };
    std::string start = heading();
    const bool fits = fs::file_size(file_->path) == start.size() + state_bytes();
    if (fits) take(std::as_writable_bytes(std::span(start)));
    if (!fits || start != heading()) throw refusal("the unfinished run was of other inputs or flags");
    for (double* number : state_.numbers) take(std::as_writable_bytes(std::span(number, 1)));
    for (const AnyImage* image : state_.images) {
      const auto pixels = image->buffer().overwrite();
      take({pixels.data(), pixels.size()});
    }
    return true;
  } catch (const fs::filesystem_error& error) {
    throw refusal(error.code().message());
  }
}

void Checkpoint::save() const {
  const fs::path unfinished = unfinished_checkpoint(file_->path);
  fs::remove(unfinished);
  {
    RawFile file(unfinished, RawFile::Mode::create);
    std::uint64_t offset = 0;
    const auto put = [&](std::span<const std::byte> bytes) {
      file.write(std::exchange(offset, offset + bytes.size()), bytes);
    };
    const std::string start = heading();
    put(std::as_bytes(std::span(start)));
    for (const double* number : state_.numbers) put(std::as_bytes(std::span(number, 1)));
    for (const AnyImage* image : state_.images) {
      const auto pixels = image->buffer().read();
      put({pixels.data(), pixels.size()});
    }
    file.sync();
  }
  fs::rename(unfinished, file_->path);
}

void Checkpoint::save_if_due() {
  if (!file_) return;
  state_.images.back()->wait();  // Or the host would be through all iterations before the device has done one.
  const auto seconds_since = [](Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  };
  if (file_->seconds > 0 && seconds_since(last_) < std::max(file_->seconds, work_per_saving * seconds_to_save_)) return;
  const auto start = Clock::now();
  const auto give_up = [&](const std::string& reason) {
    std::error_code absent;
    fs::remove(unfinished_checkpoint(file_->path), absent);
    announce({Notice::Level::warning,
              fmt::format("{}: cannot save the state for resuming in {}: {}", solver_, file_->path.string(), reason)},
             call_);
    file_.reset();
  };
  try {
    save();
  } catch (const fs::filesystem_error& error) {
    give_up(error.code().message());
  } catch (const OutOfMemory& error) {
    give_up(error.what());
  }
  seconds_to_save_ = seconds_since(start);
  last_ = Clock::now();
}

}  // namespace clvox::detail
