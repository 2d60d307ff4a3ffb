#pragma once

#include <functional>
#include <optional>
#include <string>

#include "clvox/image/image.hpp"

namespace clvox {

/// Something that an operation wants its user to know.
struct Notice {
  enum class Level {
    info,     ///< A choice that it made.
    warning,  ///< A reason to doubt the result.
  };
  Level level{};
  std::string text{};
};

/// How to run an operation: the last argument of every one.
struct Call {
  /// Receives the result, and is returned. It must be on the result's grid, and may be an input. A call that is
  /// refused leaves it untouched; a cancelled one leaves its pixels undefined.
  std::optional<AnyImage> out{};
  std::optional<PixelType> type{};  ///< The result's pixel type. Unset: that of `out`, else the operation's own.
  std::optional<Queue> queue{};     ///< Unset: the context's default queue.
  EventList after{};                ///< Waited for beside the commands that wrote the inputs.
  /// Told the fraction done, up to 1; returning false throws Cancelled. With it the call returns only when it is done.
  std::function<bool(double)> progress{};
  /// Unset: warnings go to the standard error stream, and the rest nowhere.
  std::function<void(const Notice&)> notify{};
};

}  // namespace clvox
