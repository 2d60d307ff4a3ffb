#pragma once

// Bias correction. ITK's class is only declared, so that a source parses no more of ITK than it uses.

#include <algorithm>

#include "clvox/itk/detail/filter.hpp"

// clang-format off
/// @cond
namespace itk {
template <class, class, class> class N4BiasFieldCorrectionImageFilter;
}  // namespace itk
/// @endcond
// clang-format on

namespace clvox_itk {

namespace detail {

struct BiasCorrection {
  bool has_mask{};
  std::optional<double> mask_label{};
  bool has_confidence{};
  Numbers levels{};
  Numbers iterations{};
  Numbers control_points{};
  double convergence_threshold{};
  double spline_order{};
  double bins{};
  double fwhm{};
  double wiener_noise{};
};
/// The inputs are the image, and any mask and confidence. Job::then() receives the last level's iterations, the last
/// change, and the control points.
CLVOX_ITK_API void describe_bias_correction(Job& job, const BiasCorrection& settings);

}  // namespace detail

/// ITK's class of this name, on the device.
template <class... T>
class N4BiasFieldCorrectionImageFilter
    : public detail::Filter<N4BiasFieldCorrectionImageFilter<T...>, itk::N4BiasFieldCorrectionImageFilter<T...>> {
  using Stock = itk::N4BiasFieldCorrectionImageFilter<T...>;
  using Lattice = typename Stock::BiasFieldControlPointLatticeType;
  using Real = typename Stock::RealType;

 public:
  const Lattice* GetLogBiasFieldControlPointLattice() const override {
    return this->RanOnDevice() ? lattice_.GetPointer() : Stock::GetLogBiasFieldControlPointLattice();
  }
  /// After a run ITK has counted one beyond the last iteration, and one beyond the last level.
  unsigned int GetElapsedIterations() const override {
    return this->RanOnDevice() ? iterations_ + 1 : Stock::GetElapsedIterations();
  }
  unsigned int GetCurrentLevel() const override { return this->RanOnDevice() ? levels_ : Stock::GetCurrentLevel(); }
  Real GetCurrentConvergenceMeasurement() const override {
    return this->RanOnDevice() ? change_ : Stock::GetCurrentConvergenceMeasurement();
  }

 protected:
  // A level mostly ends early.
  detail::Effort GetEffort() override {
    double iterations = 0;
    for (const double most : this->GetMaximumNumberOfIterations()) iterations += std::min(most, 10.0);
    return {1, iterations};
  }

  void Describe(detail::Job& job) override {
    detail::require(!this->HasObserver(itk::IterationEvent()), "its iterations are observed");
    detail::BiasCorrection settings;
    settings.has_mask = this->GetMaskImage() != nullptr;
    settings.has_confidence = this->GetConfidenceImage() != nullptr;
    if (settings.has_mask) job.input(detail::pixels_of(this->GetMaskImage()));
    if (settings.has_confidence) job.input(detail::pixels_of(this->GetConfidenceImage()));
    if (this->GetUseMaskLabel()) settings.mask_label = detail::number(this->GetMaskLabel());
    settings.levels = detail::numbers(this->GetNumberOfFittingLevels());
    settings.iterations = detail::numbers(this->GetMaximumNumberOfIterations());
    settings.control_points = detail::numbers(this->GetNumberOfControlPoints());
    settings.convergence_threshold = this->GetConvergenceThreshold();
    settings.spline_order = this->GetSplineOrder();
    settings.bins = this->GetNumberOfHistogramBins();
    settings.fwhm = this->GetBiasFieldFullWidthAtHalfMaximum();
    settings.wiener_noise = this->GetWienerFilterNoise();
    detail::describe_bias_correction(job, settings);
    job.then([this](const detail::Numbers& found) {
      iterations_ = static_cast<unsigned>(found.at(0));
      change_ = static_cast<Real>(found.at(1));
      levels_ = this->GetNumberOfFittingLevels()[0];
      lattice_ = NewLattice();
      for (std::size_t i = 0; i < lattice_->GetBufferedRegion().GetNumberOfPixels(); ++i)
        lattice_->GetBufferPointer()[i][0] = static_cast<Real>(found.at(2 + i));
    });
  }

 private:
  /// As ITK's, it lies as if the image's origin were 0.
  typename Lattice::Pointer NewLattice() const {
    const auto* const image = this->GetInput();
    const unsigned order = this->GetSplineOrder();
    typename Lattice::SizeType size;
    typename Lattice::SpacingType spacing;
    typename Lattice::PointType origin;
    for (unsigned axis = 0; axis < Lattice::ImageDimension; ++axis) {
      const unsigned spans = (this->GetNumberOfControlPoints()[axis] - order) << (levels_ - 1);
      const auto steps = static_cast<double>(image->GetLargestPossibleRegion().GetSize(axis) - 1);
      size[axis] = spans + order;
      spacing[axis] = static_cast<Real>(image->GetSpacing()[axis] * steps) / static_cast<Real>(spans);
      origin[axis] = -0.5 * spacing[axis] * (order - 1);
    }
    const auto lattice = Lattice::New();
    lattice->SetRegions(size);
    lattice->SetSpacing(spacing);
    lattice->SetOrigin(image->GetDirection() * origin);
    lattice->SetDirection(image->GetDirection());
    lattice->Allocate();
    return lattice;
  }

  typename Lattice::Pointer lattice_;
  unsigned iterations_{};
  unsigned levels_{};
  Real change_{};
};

}  // namespace clvox_itk
