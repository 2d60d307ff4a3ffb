#pragma once

#include "clvox/itk/detail/job.hpp"
#include "clvox/itk/settings.hpp"
#include "itk/regions.hpp"
#include "operations/operations.hpp"

// A class inside an exported one would be exported too, except on Windows.
#if defined(__GNUC__) && !defined(_WIN32)
#define CLVOX_HIDDEN __attribute__((visibility("hidden")))
#else
#define CLVOX_HIDDEN
#endif

namespace clvox_itk::detail {

using clvox::detail::Piece;
using clvox::detail::Plan;

/// One of a filter's images.
struct Operand {
  Pixels pixels;
  clvox::ImageInfo info;

  itk::DataObject& image() const { return const_cast<itk::DataObject&>(*pixels.image); }
  Region whole() const { return clvox::detail::whole(info.grid); }
};

/// The work is given by one of `bound`, `plan` and `function`.
struct CLVOX_HIDDEN Job::State {
  std::function<clvox::Queue()> find_queue;
  bool is_override{};
  std::vector<Operand> inputs{};
  std::vector<Operand> outputs{};
  std::optional<clvox::detail::BoundOptions> bound{};
  std::optional<Plan> plan{};  ///< Of `inputs`. Its output need only have the size of the filter's.
  Function function{};
  /// Sees the part of the primary input that the run reads.
  std::function<void(const clvox::AnyImage& input, const clvox::Call& call)> inspection{};
  /// Reads from the filter what the plan needs for a region of the output. It is called before each run.
  std::function<void(const Region& out)> prepare{};
  Numbers found{};  ///< What the work leaves for `publish`.
  std::function<void(const Numbers&)> publish{};
  bool borrows{};       ///< Whether the work itself touches the filter or its settings, and so cannot be rehearsed.
  bool is_rehearsal{};  ///< If so, the filter may be gone, and the work must not call back into it.
  bool truncates{};
  bool vectors{};
  bool cropped{};
  std::optional<clvox::Queue> known_queue{};

  /// The device is opened only by this, so a setting that clvox lacks costs no time.
  const clvox::Queue& queue();
  bool makes_integers() const { return !is_floating(outputs.at(0).info.type); }
  /// Whether to repeat ITK's own arithmetic, in double and step by step. `decides` says that its last bit may change a
  /// pixel by a level or more. If so, and the device has no doubles, it is as for differs().
  bool follows_itk(bool decides);
  /// The result may differ from ITK's by a level, or at a tie. Unless that is allowed, an override leaves the run to
  /// ITK.
  void differs() const;

  /// The option of this name. @throws clvox::Error, which is not taken for an unsupported setting, if there is none.
  const clvox::detail::Option& option(std::string_view name) const;
  /// Checks the description, and makes the plan of the operation.
  void complete();

  /// The whole image that an output is a piece of, and the piece's region.
  std::pair<clvox::ImageInfo, Region> made(std::size_t output, const Region& out) const;
  /// The region that is computed if `requested` is, and what that takes of an input.
  Region widened(const Region& requested) const;
  Region needs(std::size_t input, const Region& out) const;
};

/// For the steps beside the one that writes the output and reports the progress.
inline clvox::Call beside(const clvox::Call& call) { return {.queue = call.queue, .notify = call.notify}; }

/// Refuses a range that overflows in float.
inline void require_float_range(double lower, double upper) {
  require(std::abs(lower) < 1e37 && std::abs(upper) < 1e37, "a range reaches the limits of float");
}

}  // namespace clvox_itk::detail
