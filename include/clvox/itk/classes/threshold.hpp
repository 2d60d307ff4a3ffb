#pragma once

// Thresholds and masks.

#include "clvox/itk/detail/filter.hpp"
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
    : public detail::Filter<OtsuThresholdImageFilter<T...>, itk::OtsuThresholdImageFilter<T...>> {
  using Stock = itk::OtsuThresholdImageFilter<T...>;

 public:
  using Pixel = typename Stock::InputPixelType;

  Pixel GetThreshold() const override { return this->RanOnDevice() ? threshold_ : Stock::GetThreshold(); }

 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetMaskImage() == nullptr, "it has a mask");
    detail::require(!this->GetReturnBinMidpoint(), "it returns the middle of the bin");
    detail::require(this->GetAutoMinimumMaximum() == (sizeof(Pixel) > 1), "its histogram's range is not the default");
    detail::describe_otsu(job, detail::to_int(this->GetNumberOfHistogramBins()), detail::number(this->GetInsideValue()),
                          detail::number(this->GetOutsideValue()));
    job.then([this](const detail::Numbers& found) {
      threshold_ = static_cast<Pixel>(found.at(0));
      this->GetModifiableCalculator()->GetOutput()->Set(threshold_);
    });
  }

 private:
  Pixel threshold_{};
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
