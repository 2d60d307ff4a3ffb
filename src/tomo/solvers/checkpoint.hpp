#pragma once

// Saving a solver's state now and then, and taking it up again.

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "clvox/tomo/solvers.hpp"

namespace clvox::detail {

/// Where a solver has its state. It may put other images there from one iteration to the next.
struct SolverState {
  std::vector<const AnyImage*> images{};
  std::vector<double*> numbers{};
};

class Checkpoint {
 public:
  /// With no `file` it does nothing.
  Checkpoint(std::string solver, std::optional<SolverCheckpoint> file, SolverState state, Call call);

  /// Fills the state from the file, if that is to be resumed and is there. @throws IoError if it is another job's.
  bool restore() const;
  /// If the file cannot be written, it warns once, and the solver goes on without.
  void save_if_due();

 private:
  using Clock = std::chrono::steady_clock;
  /// What the file begins with. It tells one job from another.
  std::string heading() const;
  std::uint64_t state_bytes() const;
  void save() const;

  std::string solver_;
  std::optional<SolverCheckpoint> file_;
  SolverState state_;
  Call call_;
  Clock::time_point last_{Clock::now()};
  double seconds_to_save_;
};

}  // namespace clvox::detail
