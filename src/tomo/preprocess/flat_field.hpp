#pragma once

#include <vector>

#include "clvox/tomo/preprocess.hpp"
#include "plan/region.hpp"

namespace clvox::detail {

/// A view's open beam: a mix of two flats, times its exposure. The kernels read it as a float4.
struct ViewBeam {
  float first{}, second{};  ///< Slices of FlatField::fields.
  float share{};            ///< The second's.
  float exposure{1};
};

struct FlatField {
  /// A slice for each time or angle at which flats were taken. A pixel's two components are its dark value and its open
  /// beam above that, which is NaN if the pixel is bad.
  Image<float> fields;
  std::vector<ViewBeam> beams;

  /// What it takes of `fields` to correct these pixels of the frames.
  Region needed_for(const Region& pixels) const;
};

/// @throws InvalidArgument if the flats or darks have another size, or if the flats show no beam.
FlatField flat_field(const AnyImage& frames, const Geometry& geometry, const PreprocessOptions& options,
                     const Call& call);

}  // namespace clvox::detail
