#pragma once

#include <limits>
#include <optional>

#include "clvox/image/call.hpp"

// Filters that move a front through an image of speeds. They compute in float32, give the same bytes in every run, and
// wait for the device, on which the images must fit.
// Both throw InvalidArgument for images of several components or on different grids.
namespace clvox {

struct FastMarchingOptions {
  /// The seeds' finite values are the times at which they start. Otherwise those that are not 0 start at 0.
  bool timed{false};
  double stopping_time{std::numeric_limits<double>::infinity()};  ///< The front goes no further.
};

/// The time at which a front from the seeds arrives at each pixel, as itk::FastMarchingImageFilter. Speeds are in
/// millimetres per unit of time, and a pixel whose speed is not above 0 is a wall. Seeds keep their own times. What the
/// front has not reached by the stopping time is infinite. The result is float32.
CLVOX_API AnyImage fast_marching(const AnyImage& speed, const AnyImage& seeds, const FastMarchingOptions& options = {},
                                 const Call& call = {});

struct ActiveContourOptions {
  double propagation{1};  ///< The weight of the push outwards. Below 0 it is inwards.
  /// The weight of the smoothing, in millimetres. Unset: the finest spacing.
  std::optional<double> curvature{};
  /// The weight of the pull towards low speeds, in millimetres. Unset: four times the finest spacing.
  std::optional<double> advection{};
  /// One length: that of the Gaussian with which the speeds' gradient is taken. Unset: the finest spacing.
  std::optional<PerAxis<double>> sigma{};
  int iterations{5000};  ///< The most that are run.
  /// It stops when the root mean square of an iteration's changes is less than this, in pixels of the finest spacing.
  /// Unset: when the contour has come to no new pixel for 48 iterations.
  std::optional<double> tolerance{};
  /// The start and the result are level sets, which are negative inside. Otherwise they are masks.
  bool level_set{false};
};

struct ActiveContourResult {
  /// A uint8 mask, or a float32 level set. That rises by the finest spacing with each pixel from the contour, for as
  /// many pixels as the image has axes and one more.
  AnyImage image;
  int iterations{};  ///< How many were run.
  double change{};   ///< That of the last one, as `tolerance` measures it.
};

/// Moves the contour of `start` until it rests where the speed is low, as
/// itk::GeodesicActiveContourLevelSetImageFilter. The speeds are best near 1 in even regions and near 0 on edges.
/// Those that are not finite count as 0. Unlike ITK's, the contour can enter the image's outermost pixels.
CLVOX_API ActiveContourResult geodesic_active_contour(const AnyImage& start, const AnyImage& speed,
                                                      const ActiveContourOptions& options = {}, const Call& call = {});

}  // namespace clvox
