#pragma once

// Thresholds and mappings that follow from a histogram.

#include "clvox/itk/detail/histograms.hpp"

namespace clvox_itk {

template <class... T>
class LiThresholdImageFilter
    : public detail::HistogramThresholdFilter<LiThresholdImageFilter<T...>, itk::LiThresholdImageFilter<T...>> {};

template <class... T>
class TriangleThresholdImageFilter : public detail::HistogramThresholdFilter<TriangleThresholdImageFilter<T...>,
                                                                             itk::TriangleThresholdImageFilter<T...>> {
};

template <class... T>
class YenThresholdImageFilter
    : public detail::HistogramThresholdFilter<YenThresholdImageFilter<T...>, itk::YenThresholdImageFilter<T...>> {};

template <class... T>
class OtsuMultipleThresholdsImageFilter
    : public detail::Filter<OtsuMultipleThresholdsImageFilter<T...>, itk::OtsuMultipleThresholdsImageFilter<T...>> {
  using Stock = itk::OtsuMultipleThresholdsImageFilter<T...>;

 protected:
  void Describe(detail::Job& job) override {
    detail::describe_multiple_thresholds(job, detail::to_int(detail::number(this->GetNumberOfHistogramBins())),
                                         detail::number(this->GetLabelOffset()),
                                         [this](const detail::Numbers& found) { return Calculate(found); });
    // ITK's getter is not virtual, but gives a reference.
    job.then([this](const detail::Numbers& found) { const_cast<detail::Numbers&>(this->GetThresholds()) = found; });
  }

 private:
  detail::Numbers Calculate(const detail::Numbers& found) const {
    const auto histogram = Stock::HistogramType::New();
    detail::fill_histogram(*histogram, found);
    const auto calculator = Stock::OtsuCalculatorType::New();
    calculator->SetInputHistogram(histogram);
    calculator->SetNumberOfThresholds(this->GetNumberOfThresholds());
    calculator->SetValleyEmphasis(this->GetValleyEmphasis());
    calculator->SetReturnBinMidpoint(this->GetReturnBinMidpoint());
    calculator->Compute();
    return calculator->GetOutput();
  }
};

template <class... T>
class HistogramMatchingImageFilter
    : public detail::Filter<HistogramMatchingImageFilter<T...>, itk::HistogramMatchingImageFilter<T...>> {
  using Stock = itk::HistogramMatchingImageFilter<T...>;
  using Bins = typename Stock::HistogramType;
  using Measurement = typename Bins::MeasurementType;

 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetGenerateReferenceHistogramFromImage(), "its reference is a histogram");
    detail::require(std::is_same_v<Measurement, typename Stock::InputPixelType>,
                    "its histograms have another type than its pixels");
    job.input(detail::pixels_of(this->GetReferenceImage()));
    detail::describe_matching(job, detail::to_int(detail::number(this->GetNumberOfHistogramLevels())),
                              detail::to_int(detail::number(this->GetNumberOfMatchPoints())),
                              this->GetThresholdAtMeanIntensity(),
                              [this](const detail::Tally& tally) { return QuantilesOf(tally); });
  }

 private:
  detail::Numbers QuantilesOf(const detail::Tally& tally) {
    using Of = detail::Tally::Of;
    typename Bins::Pointer histogram =
        tally.image == Of::source ? this->GetModifiableSourceHistogram() : this->GetModifiableOutputHistogram();
    if (tally.image == Of::reference) {
      histogram = Bins::New();
      this->SetReferenceHistogram(histogram);
    }
    const auto bins = this->GetNumberOfHistogramLevels();
    detail::set_bins(*histogram, bins, tally.from, tally.greatest);
    histogram->SetBinMin(0, 0, static_cast<Measurement>(tally.least));
    typename Bins::MeasurementVectorType value(1);
    typename Bins::IndexType bin(1);
    for (std::size_t i = 0; i < tally.values.size(); ++i) {
      value[0] = static_cast<Measurement>(tally.values[i]);
      if (histogram->GetIndex(value, bin))
        histogram->IncreaseFrequencyOfIndex(bin, static_cast<typename Bins::AbsoluteFrequencyType>(tally.counts[i]));
    }
    detail::Numbers quantiles(this->GetNumberOfMatchPoints());
    const double step = 1 / static_cast<double>(quantiles.size() + 1);
    for (std::size_t i = 0; i < quantiles.size(); ++i)
      quantiles[i] = histogram->Quantile(0, static_cast<double>(i + 1) * step);
    return quantiles;
  }
};

}  // namespace clvox_itk
