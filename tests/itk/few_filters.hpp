#pragma once

// The tests of the pipeline make do with these classes, since each takes seconds to compile.

#include <itkStreamingImageFilter.h>

#include "clvox/itk/arithmetic.hpp"
#include "clvox/itk/gaussian.hpp"
#include "clvox/itk/threshold.hpp"
#include "itk/support.hpp"

namespace clvox::test {

using Smooth = clvox_itk::DiscreteGaussianImageFilter<Volume, Volume>;
using Edges = clvox_itk::GradientMagnitudeImageFilter<Volume, Volume>;
using Cut = clvox_itk::ThresholdImageFilter<Volume>;
using Sum = clvox_itk::AddImageFilter<Volume, Volume, Volume>;
using Streamer = itk::StreamingImageFilter<Volume, Volume>;

/// Smooth, Edges, Smooth: ours, or ITK's.
template <class Blur, class Magnitude>
struct ThreeFilters {
  explicit ThreeFilters(const Volume::Pointer& image) : first(after<Blur>(image)) {
    first->SetVariance(1.0);
    last->SetVariance(2.0);
  }
  typename Blur::Pointer first;
  typename Magnitude::Pointer middle = after<Magnitude>(first);
  typename Blur::Pointer last = after<Blur>(middle);
};
using OurChain = ThreeFilters<Smooth, Edges>;
using ItkChain = ThreeFilters<Smooth::Superclass, Edges::Superclass>;

inline bool close_to(const std::vector<double>& actual, const std::vector<double>& expected) {
  return relative_difference(actual, expected) < 1e-5;
}

}  // namespace clvox::test
