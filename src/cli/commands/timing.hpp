#pragma once

// How `clvox benchmark` and the programs in bench/ take times.

#include <cstdint>
#include <functional>

#include "clvox/image/image.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox::cli {

/// The milliseconds that `work` takes, by the wall clock.
double elapsed_ms(const std::function<void()>& work);

/// The median milliseconds of one call of `work`. After a warm-up, each sample runs it for at least 20 ms and ends with
/// `finish`.
double median_ms(const std::function<void()>& work, const std::function<void()>& finish);
double median_ms(const Context& context, const std::function<void()>& work);

/// Seeded uniform noise from 0 to 128, on the device.
AnyImage resident_noise(const Context& context, const ImageInfo& info);

/// The fastest copy of that many bytes within the device, by the driver or by a kernel.
double copy_ms(const Context& context, std::uint64_t bytes);

/// A cone-beam scan of a head, in proportion to 720 views of 768² pixels for 512³ voxels. bench/tomo_peers.py has the
/// same.
struct TimedScan {
  /// The detector is turned by `tilt` degrees in its plane. The volume is not filled.
  TimedScan(const Context& context, int side, double tilt = 0);

  Geometry geometry;
  AnyImage projections;
  AnyImage volume;
};

}  // namespace clvox::cli
