#pragma once

#include <string_view>

namespace clvox_itk::detail {

/// The nanoseconds that one core takes for a pixel of a volume.
struct Pace {
  double fixed;
  double per_tap{};

  double at(double taps) const { return fixed + per_tap * taps; }
};

/// What the cost model expects of a class until it has timed it. ITK's pace is at the fast end of what bench/itk has
/// measured, and the device's, which is PoCL's, at the slow end.
struct Rates {
  Pace itk;
  Pace device;
  int kernels{1};  ///< About how many programs it compiles, and how many launches a run waits for.
  bool itk_is_serial{};
};

/// `name` is as GetNameOfClass() gives it.
Rates rates_of(std::string_view name);

}  // namespace clvox_itk::detail
