#pragma once

// For the classes that work from a histogram. The device counts the pixels, and ITK's own code reads the histogram.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk::detail {

struct Binning {
  int count{256};
  double lower{};
  double upper{};
  std::optional<double> marginal_scale{};  ///< Set: the range is the image's.
};

/// Job::then() receives the lower end, the upper end and the count of each bin.
CLVOX_ITK_API void describe_histogram(Job& job, const Binning& bins);

/// Gives the thresholds for a histogram in that form.
using Calculator = std::function<Numbers(const Numbers& histogram)>;

struct Marking {
  double inside_value;
  double outside_value;
  std::optional<double> mask_value{};  ///< Set: the second input is a mask, and only these pixels are counted.
  bool masks_output{};
};
// Job::then() receives the thresholds.
CLVOX_ITK_API void describe_histogram_threshold(Job& job, const Binning& bins, const Marking& marking,
                                                Calculator calculator);
CLVOX_ITK_API void describe_multiple_thresholds(Job& job, int bins, double first_label, Calculator calculator);

/// What histogram matching counts of an image: the pixels from `from` up.
struct Tally {
  enum class Of { reference, source, output } image;
  double least{};
  double from{};
  double greatest{};
  Numbers values{};  ///< Each stands for as many pixels of one bin
  Numbers counts{};  ///< as this says.
};
/// Gives the quantiles at the match points.
using Quantiles = std::function<Numbers(const Tally& tally)>;
CLVOX_ITK_API void describe_matching(Job& job, int bins, int points, bool from_mean, Quantiles quantiles);

template <class Histogram>
void set_bins(Histogram& histogram, std::size_t count, double from, double to) {
  typename Histogram::SizeType size(1);
  typename Histogram::MeasurementVectorType lower(1);
  typename Histogram::MeasurementVectorType upper(1);
  size[0] = count;
  lower[0] = static_cast<typename Histogram::MeasurementType>(from);
  upper[0] = static_cast<typename Histogram::MeasurementType>(to);
  histogram.SetMeasurementVectorSize(1);
  histogram.Initialize(size, lower, upper);
}

/// `found` is as from describe_histogram().
template <class Histogram>
void fill_histogram(Histogram& histogram, const Numbers& found) {
  histogram.SetClipBinsAtEnds(true);
  set_bins(histogram, found.size() - 2, found.at(0), found.at(1));
  for (std::size_t bin = 0; bin + 2 < found.size(); ++bin)
    histogram.SetFrequency(bin, static_cast<typename Histogram::AbsoluteFrequencyType>(found[bin + 2]));
}

/// For an itk::HistogramThresholdImageFilter, with any calculator.
template <class Derived, class Stock>
class HistogramThresholdFilter : public Filter<Derived, Stock> {
 public:
  using Pixel = typename Stock::InputPixelType;

  Pixel GetThreshold() const override { return this->RanOnDevice() ? threshold_ : Stock::GetThreshold(); }

 protected:
  void Describe(Job& job) override {
    using Limits = itk::NumericTraits<Pixel>;
    Binning bins{to_int(this->GetNumberOfHistogramBins()), number(Limits::NonpositiveMin()) - 0.5,
                 number(Limits::max()) + 0.5};
    if (this->GetAutoMinimumMaximum()) bins.marginal_scale = 100;
    Marking marking{number(this->GetInsideValue()), number(this->GetOutsideValue())};
    if (this->GetMaskImage() != nullptr) {
      job.input(pixels_of(this->GetMaskImage()));
      marking.mask_value = number(this->GetMaskValue());
      marking.masks_output = this->GetMaskOutput();
    }
    describe_histogram_threshold(job, bins, marking, [this](const Numbers& found) { return Calculate(found); });
    job.then([this](const Numbers& found) { threshold_ = static_cast<Pixel>(found.at(0)); });
  }

  virtual Numbers Calculate(const Numbers& found) {
    const auto histogram = Stock::HistogramType::New();
    fill_histogram(*histogram, found);
    auto& calculator = *this->GetModifiableCalculator();
    calculator.SetInput(histogram);
    calculator.Update();
    calculator.SetInput(nullptr);
    return {number(calculator.GetThreshold())};
  }

 private:
  Pixel threshold_{};
};

}  // namespace clvox_itk::detail
