#pragma once

// Thresholds and masks.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/histograms.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

template <class... T>
class ThresholdImageFilter : public detail::Filter<ThresholdImageFilter<T...>, itk::ThresholdImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("threshold")
        .set("lower", this->GetLower())
        .set("upper", this->GetUpper())
        .set("outside_value", this->GetOutsideValue());
  }
};

template <class... T>
class BinaryThresholdImageFilter
    : public detail::Filter<BinaryThresholdImageFilter<T...>, itk::BinaryThresholdImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("binary-threshold")
        .set("lower", this->GetLowerThreshold())
        .set("upper", this->GetUpperThreshold())
        .set("inside_value", this->GetInsideValue())
        .set("outside_value", this->GetOutsideValue());
  }
};

template <class... T>
class OtsuThresholdImageFilter
    : public detail::HistogramThresholdFilter<OtsuThresholdImageFilter<T...>, itk::OtsuThresholdImageFilter<T...>> {
  using Stock = itk::OtsuThresholdImageFilter<T...>;

 protected:
  detail::Numbers Calculate(const detail::Numbers& found) override {
    // ITK has verified the calculator's class.
    static_cast<typename Stock::CalculatorType*>(this->GetModifiableCalculator())
        ->SetReturnBinMidpoint(this->GetReturnBinMidpoint());
    return detail::HistogramThresholdFilter<OtsuThresholdImageFilter, Stock>::Calculate(found);
  }
};

template <class... T>
class MaskImageFilter : public detail::Filter<MaskImageFilter<T...>, itk::MaskImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using Mask = typename itk::MaskImageFilter<T...>::MaskImageType;
    job.run("mask")
        .copies()
        .input(detail::pixels_of(this->template InputImage<Mask>(1)), "mask")
        .set("masking_value", this->GetMaskingValue())
        .set("outside_value", this->GetOutsideValue());
  }
};

template <class... T>
class MaskNegatedImageFilter : public detail::Filter<MaskNegatedImageFilter<T...>, itk::MaskNegatedImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using Mask = typename itk::MaskNegatedImageFilter<T...>::MaskImageType;
    job.input(detail::pixels_of(this->template InputImage<Mask>(1)));
    detail::describe_negated_mask(job, detail::number(this->GetMaskingValue()),
                                  detail::number(this->GetOutsideValue()));
  }
};

}  // namespace clvox_itk
