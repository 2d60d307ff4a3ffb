#pragma once

// Reading images at mapped positions: the plan behind resampling and the pyramid.

#include <cmath>
#include <vector>

#include "clvox/filters/resample.hpp"
#include "engines/common/candidates.hpp"
#include "engines/sampling/output_blocks.hpp"
#include "geometry/transform.hpp"

namespace clvox::detail {

/// How one image is read for each pixel of the output.
struct Sampler {
  ImageInfo source;
  int taps{};                   ///< Per axis: 1, 2, 4 or 6.
  AffineMap position{};         ///< From the output's indices to positions, whose unit is the source's pixel.
  Index limit{};                ///< The source has values at the positions from 0 to just below this.
  Vector lift{};                ///< A position plus this, rounded down, is the index of its first tap.
  AffineMap push{};             ///< Its matrix turns the shift so far into a change of position.
  AffineMap carry{};            ///< Its matrix turns the shift so far into its part in the next.
  bool rounds{};                ///< Otherwise an integer result truncates.
  double most_shift{INFINITY};  ///< If known: the largest magnitude of a component of the shift so far.
  bool votes{};                 ///< Whether two taps choose a label, and do not blend.
};

/// `to_source` gives the source's indices. For a cubic the source is still to be replaced by its coefficients.
Sampler image_sampler(const ImageInfo& source, Interpolation interpolation, const AffineMap& to_source);

/// For the control points of a B-spline transform.
Sampler control_point_sampler(const ImageInfo& source, const AffineMap& to_source, const Grid& output);

/// Whether it is sure that no pixel of the output lies in the source, given the sampler's `most_shift`.
bool misses(const Sampler& sampler, const Grid& output);

/// Whether some pixel of the output lies outside the source or on a face of it, shifts aside.
bool reaches_outside(const Sampler& sampler, const Grid& output);

/// Where the output ends just on a face of the source, as halving an odd size makes it, lets that count as inside.
void include_faces(Sampler& sampler, const Grid& output);

/// How the kernel's work is laid out.
struct SamplingVariant {
  Index group{1, 1, 1};
  int run_axis{};
  int run{};            ///< The pixels that a work-item takes along `run_axis`.
  bool wide_offsets{};  ///< 64 bits even where 32 would do.
};

/// The variants to choose among for volumes. A choice is the sides of a group, and the run.
Candidates sampling_candidates(bool cubic, DeviceType type, std::size_t largest_group);

SamplingVariant sampling_variant(DeviceType type, std::size_t largest_group, const Grid& output);
SamplingVariant sampling_variant(const Step& step, bool cubic, const Grid& output);

/// One sampler per input. The first gives the output. The others give vectors, in turn, and each adds its own to a
/// shift that moves the positions of the next, and in the end those of the first.
/// @throws InvalidArgument if positions reach beyond 2^30.
Plan sampling_plan(const std::string& name, const std::vector<Sampler>& samplers, const ImageInfo& output,
                   const PixelValue& default_value);

}  // namespace clvox::detail
