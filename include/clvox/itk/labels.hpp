#pragma once

// The classes of classes/labels.hpp, with the headers of ITK that they need, and LabelOverlapMeasuresImageFilter.

#include <itkBinaryContourImageFilter.h>
#include <itkContourMeanDistanceImageFilter.h>
#include <itkDirectedHausdorffDistanceImageFilter.h>
#include <itkHausdorffDistanceImageFilter.h>
#include <itkLabelContourImageFilter.h>
#include <itkLabelOverlapMeasuresImageFilter.h>
#include <itkLabelVotingImageFilter.h>

#include "clvox/itk/classes/labels.hpp"

namespace clvox_itk {

namespace detail {

template <class Derived, class Stock>
using OverlapFilter = std::conditional_t<itk_before(5, 3), Comparison<Derived, Stock>, Sink<Derived, Stock>>;

}  // namespace detail

/// ITK's getters are not virtual: call them on this class, not through a pointer to ITK's. No factory makes it. Those
/// that take `label` measure all labels together without it.
template <class Image>
class LabelOverlapMeasuresImageFilter : public detail::OverlapFilter<LabelOverlapMeasuresImageFilter<Image>,
                                                                     itk::LabelOverlapMeasuresImageFilter<Image>> {
  using Stock = itk::LabelOverlapMeasuresImageFilter<Image>;
  using Kind = detail::OverlapMeasure;

 public:
  double GetTotalOverlap() const { return this->RanOnDevice() ? Measure(Kind::target) : Stock::GetTotalOverlap(); }
  double GetTargetOverlap(typename Stock::LabelType label) const {
    return this->RanOnDevice() ? Measure(Kind::target, label) : Stock::GetTargetOverlap(label);
  }
  template <class... Label>
  double GetUnionOverlap(Label... label) const {
    return this->RanOnDevice() ? Measure(Kind::jaccard, label...) : Stock::GetUnionOverlap(label...);
  }
  template <class... Label>
  double GetJaccardCoefficient(Label... label) const {
    return GetUnionOverlap(label...);
  }
  template <class... Label>
  double GetMeanOverlap(Label... label) const {
    return this->RanOnDevice() ? Measure(Kind::dice, label...) : Stock::GetMeanOverlap(label...);
  }
  template <class... Label>
  double GetDiceCoefficient(Label... label) const {
    return GetMeanOverlap(label...);
  }
  template <class... Label>
  double GetVolumeSimilarity(Label... label) const {
    return this->RanOnDevice() ? Measure(Kind::volume, label...) : Stock::GetVolumeSimilarity(label...);
  }
  template <class... Label>
  double GetFalseNegativeError(Label... label) const {
    return this->RanOnDevice() ? Measure(Kind::false_negative, label...) : Stock::GetFalseNegativeError(label...);
  }
  template <class... Label>
  double GetFalsePositiveError(Label... label) const {
    const Kind kind = detail::itk_before(5, 3) ? Kind::false_discovery : Kind::false_positive;
    return this->RanOnDevice() ? Measure(kind, label...) : Stock::GetFalsePositiveError(label...);
  }
  /// From ITK 5.3 on.
  template <class... Label>
  double GetFalseDiscoveryRate(Label... label) const {
    return this->RanOnDevice() ? Measure(Kind::false_discovery, label...) : Stock::GetFalseDiscoveryRate(label...);
  }

  typename Stock::MapType GetLabelSetMeasures() {
    if (!this->RanOnDevice()) return Stock::GetLabelSetMeasures();
    const auto count = [](double pixels) { return static_cast<itk::SizeValueType>(pixels); };
    typename Stock::MapType all;
    for (const auto& [label, overlap] : overlaps_) {
      auto& measures = all[static_cast<typename Stock::LabelType>(label)];
      measures.m_Source = count(overlap.source);
      measures.m_Target = count(overlap.target);
      measures.m_Union = count(overlap.source + overlap.target - overlap.shared);
      measures.m_Intersection = count(overlap.shared);
      measures.m_SourceComplement = count(overlap.source - overlap.shared);
      measures.m_TargetComplement = count(overlap.target - overlap.shared);
    }
    return all;
  }

 protected:
  void Describe(detail::Job& job) override {
    job.input(detail::pixels_of(this->GetTargetImage()));
    job.compute([this](const detail::Images& inputs, const detail::Images&, const clvox::Call& call) {
      overlaps_ = detail::count_overlaps(inputs, call);
    });
  }

 private:
  template <class... Label>
  double Measure(Kind kind, Label... label) const {
    return detail::measure_overlap(overlaps_, kind, static_cast<std::int64_t>(label)...);
  }

  detail::Overlaps overlaps_;
};

}  // namespace clvox_itk
