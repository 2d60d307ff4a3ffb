#pragma once

// Reconstruction, hysteresis and the watershed.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/segmenting.hpp"

namespace clvox_itk {

namespace detail {

template <class Derived, class Stock, Towards Way>
class ReconstructionFilter : public Filter<Derived, Stock> {
 protected:
  void Describe(Job& job) override {
    describe_reconstruction(job.input(pixels_of(this->GetMaskImage())), Way, this->GetFullyConnected());
  }
};

template <class Derived, class Stock, Towards Way>
class HExtremaFilter : public Filter<Derived, Stock> {
 protected:
  void Describe(Job& job) override {
    describe_h_extrema(job, Way, number(this->GetHeight()), this->GetFullyConnected());
  }
};

}  // namespace detail

template <class... T>
class ReconstructionByDilationImageFilter
    : public detail::ReconstructionFilter<ReconstructionByDilationImageFilter<T...>,
                                          itk::ReconstructionByDilationImageFilter<T...>, detail::Towards::maxima> {};

template <class... T>
class ReconstructionByErosionImageFilter
    : public detail::ReconstructionFilter<ReconstructionByErosionImageFilter<T...>,
                                          itk::ReconstructionByErosionImageFilter<T...>, detail::Towards::minima> {};

template <class... T>
class HMaximaImageFilter
    : public detail::HExtremaFilter<HMaximaImageFilter<T...>, itk::HMaximaImageFilter<T...>, detail::Towards::maxima> {
};

template <class... T>
class HMinimaImageFilter
    : public detail::HExtremaFilter<HMinimaImageFilter<T...>, itk::HMinimaImageFilter<T...>, detail::Towards::minima> {
};

template <class... T>
class DoubleThresholdImageFilter
    : public detail::Filter<DoubleThresholdImageFilter<T...>, itk::DoubleThresholdImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using detail::number;
    detail::describe_double_threshold(job,
                                      {number(this->GetThreshold1()), number(this->GetThreshold2()),
                                       number(this->GetThreshold3()), number(this->GetThreshold4())},
                                      number(this->GetInsideValue()), number(this->GetOutsideValue()),
                                      this->GetFullyConnected());
  }
};

template <class... T>
class MorphologicalWatershedFromMarkersImageFilter
    : public detail::Filter<MorphologicalWatershedFromMarkersImageFilter<T...>,
                            itk::MorphologicalWatershedFromMarkersImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(!this->GetMarkWatershedLine(), "it marks the watershed lines");
    detail::describe_watershed(job.input(detail::pixels_of(this->GetMarkerImage())), this->GetFullyConnected());
  }
};

}  // namespace clvox_itk
