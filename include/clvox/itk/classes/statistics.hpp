#pragma once

// Reductions. With several stream divisions they run ITK's code.

#include <cmath>

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/histograms.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

template <class... T>
class StatisticsImageFilter : public detail::Sink<StatisticsImageFilter<T...>, itk::StatisticsImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_statistics(job);
    job.then([this](const detail::Numbers& found) {
      using Pixel = typename itk::StatisticsImageFilter<T...>::PixelType;
      this->SetMinimum(static_cast<Pixel>(found.at(0)));
      this->SetMaximum(static_cast<Pixel>(found.at(1)));
      this->SetSum(found.at(2));
      this->SetMean(found.at(3));
      this->SetVariance(found.at(4));
      this->SetSigma(std::sqrt(found.at(4)));
      this->SetSumOfSquares(found.at(5));
    });
  }
};

template <class... T>
class MinimumMaximumImageFilter
    : public detail::Sink<MinimumMaximumImageFilter<T...>, itk::MinimumMaximumImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_statistics(job);
    job.then([this](const detail::Numbers& found) {
      using Pixel = typename itk::MinimumMaximumImageFilter<T...>::PixelType;
      this->SetMinimum(static_cast<Pixel>(found.at(0)));
      this->SetMaximum(static_cast<Pixel>(found.at(1)));
    });
  }
};

template <class... T>
class ImageToHistogramFilter
    : public detail::Sink<ImageToHistogramFilter<T...>, itk::Statistics::ImageToHistogramFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_histogram(job, Bins());
    job.then([this](const detail::Numbers& found) { detail::fill_histogram(*this->GetOutput(), found); });
  }

 private:
  using Stock = itk::Statistics::ImageToHistogramFilter<T...>;

  detail::Binning Bins() const {
    using Limits = itk::NumericTraits<typename Stock::ValueType>;
    detail::Binning bins;
    if (this->GetHistogramSizeInput()) bins.count = detail::to_int(this->GetHistogramSize()[0]);
    bins.lower =
        this->GetHistogramBinMinimumInput() ? this->GetHistogramBinMinimum()[0] : Limits::NonpositiveMin() - 0.5;
    bins.upper = this->GetHistogramBinMaximumInput() ? this->GetHistogramBinMaximum()[0] : Limits::max() + 0.5;
    if (this->GetAutoMinimumMaximumInput() && this->GetAutoMinimumMaximum())
      bins.marginal_scale = this->GetMarginalScale();
    return bins;
  }
};

}  // namespace clvox_itk
