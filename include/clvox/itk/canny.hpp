#pragma once

#include <itkCannyEdgeDetectionImageFilter.h>

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/segmenting.hpp"

namespace clvox_itk {

namespace detail {

/// ITK's filter has a private destructor, so nothing can derive from it. This has its settings, and runs it.
template <class In, class Out>
class CannyByItk : public itk::ImageToImageFilter<In, Out> {
  using Itk = itk::CannyEdgeDetectionImageFilter<In, Out>;

 public:
  using ArrayType = typename Itk::ArrayType;
  using Threshold = typename Out::PixelType;

  const char* GetNameOfClass() const override { return filter_->GetNameOfClass(); }

  template <class Value>
  void SetVariance(const Value& variance) {
    Change([&] { filter_->SetVariance(variance); });
  }
  template <class Value>
  void SetMaximumError(const Value& error) {
    Change([&] { filter_->SetMaximumError(error); });
  }
  void SetLowerThreshold(Threshold lower) {
    Change([&] { filter_->SetLowerThreshold(lower); });
  }
  void SetUpperThreshold(Threshold upper) {
    Change([&] { filter_->SetUpperThreshold(upper); });
  }
  ArrayType GetVariance() const { return filter_->GetVariance(); }
  ArrayType GetMaximumError() const { return filter_->GetMaximumError(); }
  Threshold GetLowerThreshold() const { return filter_->GetLowerThreshold(); }
  Threshold GetUpperThreshold() const { return filter_->GetUpperThreshold(); }

 protected:
  void EnlargeOutputRequestedRegion(itk::DataObject* output) override {
    output->SetRequestedRegionToLargestPossibleRegion();
  }
  void GenerateData() override {
    const auto input = In::New();
    input->Graft(this->GetInput());
    filter_->SetInput(input);
    filter_->UpdateLargestPossibleRegion();
    this->GraftOutput(filter_->GetOutput());
    filter_->GetOutput()->ReleaseData();
    filter_->SetInput(nullptr);
  }

 private:
  template <class Setter>
  void Change(const Setter& set) {
    const itk::ModifiedTimeType before = filter_->GetMTime();
    set();
    if (filter_->GetMTime() != before) this->Modified();
  }

  const typename Itk::Pointer filter_ = Itk::New();
};

}  // namespace detail

/// It has the settings of ITK's class, but does not derive from it. No factory makes it.
template <class In, class Out>
class CannyEdgeDetectionImageFilter
    : public detail::Filter<CannyEdgeDetectionImageFilter<In, Out>, detail::CannyByItk<In, Out>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_canny(job, detail::numbers(this->GetVariance()), detail::numbers(this->GetMaximumError()),
                           detail::number(this->GetLowerThreshold()), detail::number(this->GetUpperThreshold()));
  }
};

}  // namespace clvox_itk
