#pragma once

#include <itkLabelStatisticsImageFilter.h>

#include <map>

#include "clvox/filters/label_statistics.hpp"
#include "clvox/itk/detail/filter.hpp"

namespace clvox_itk {

namespace detail {
/// With a row for the background too.
CLVOX_ITK_API std::vector<clvox::LabelRow> measure_labels(const clvox::AnyImage& intensity,
                                                          const clvox::AnyImage& labels, const clvox::Call& call);
}  // namespace detail

/// ITK's getters are not virtual: call them on this class, not through a pointer to ITK's. No factory makes it.
template <class... T>
class LabelStatisticsImageFilter
    : public detail::Sink<LabelStatisticsImageFilter<T...>, itk::LabelStatisticsImageFilter<T...>> {
  using Stock = itk::LabelStatisticsImageFilter<T...>;

 public:
  using Label = typename Stock::LabelPixelType;
  using Real = typename Stock::RealType;
  using Count = typename Stock::MapSizeType;

  const typename Stock::ValidLabelValuesContainerType& GetValidLabelValues() const override {
    return this->RanOnDevice() ? labels_ : Stock::GetValidLabelValues();
  }
  bool HasLabel(Label label) const { return this->RanOnDevice() ? rows_.count(label) != 0 : Stock::HasLabel(label); }
  Count GetNumberOfObjects() const { return this->RanOnDevice() ? rows_.size() : Stock::GetNumberOfObjects(); }
  Count GetNumberOfLabels() const { return GetNumberOfObjects(); }
  Count GetCount(Label label) const { return this->RanOnDevice() ? Row(label).size : Stock::GetCount(label); }
  Real GetMinimum(Label label) const {
    return this->RanOnDevice() ? Row(label).intensity.minimum : Stock::GetMinimum(label);
  }
  Real GetMaximum(Label label) const {
    return this->RanOnDevice() ? Row(label).intensity.maximum : Stock::GetMaximum(label);
  }
  Real GetSum(Label label) const { return this->RanOnDevice() ? Row(label).intensity.sum : Stock::GetSum(label); }
  Real GetMean(Label label) const { return this->RanOnDevice() ? Row(label).intensity.mean : Stock::GetMean(label); }
  Real GetVariance(Label label) const {
    return this->RanOnDevice() ? Row(label).intensity.variance : Stock::GetVariance(label);
  }
  Real GetSigma(Label label) const {
    return this->RanOnDevice() ? std::sqrt(GetVariance(label)) : Stock::GetSigma(label);
  }

  typename Stock::BoundingBoxType GetBoundingBox(Label label) const {
    if (!this->RanOnDevice()) return Stock::GetBoundingBox(label);
    typename Stock::BoundingBoxType box;
    for (unsigned axis = 0; axis < Stock::ImageDimension && HasLabel(label); ++axis) {
      box.push_back(Row(label).first[axis]);
      box.push_back(Row(label).last[axis]);
    }
    return box;
  }
  typename Stock::RegionType GetRegion(Label label) const {
    const auto box = GetBoundingBox(label);
    typename Stock::RegionType region;
    for (unsigned axis = 0; 2 * axis < box.size(); ++axis) {
      region.SetIndex(axis, box[2 * axis]);
      region.SetSize(axis, box[2 * axis + 1] - box[2 * axis] + 1);
    }
    return region;
  }

 protected:
  void Describe(detail::Job& job) override {
    detail::require(!this->GetUseHistograms(), "it makes histograms");
    job.input(detail::pixels_of(this->GetLabelInput()));
    job.compute([this](const detail::Images& inputs, const detail::Images&, const clvox::Call& call) {
      rows_.clear();
      labels_.clear();
      for (const clvox::LabelRow& row : detail::measure_labels(inputs[0], inputs[1], call)) {
        labels_.push_back(static_cast<Label>(row.label));
        rows_.emplace(labels_.back(), row);
      }
    });
  }

 private:
  clvox::LabelRow Row(Label label) const {
    if (const auto found = rows_.find(label); found != rows_.end()) return found->second;
    clvox::LabelRow absent;
    absent.intensity.minimum = itk::NumericTraits<typename Stock::PixelType>::max();
    absent.intensity.maximum = itk::NumericTraits<typename Stock::PixelType>::NonpositiveMin();
    return absent;
  }

  std::map<Label, clvox::LabelRow> rows_;
  typename Stock::ValidLabelValuesContainerType labels_;
};

}  // namespace clvox_itk
