#pragma once

// Deformable registration.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/iterative.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

template <class... T>
class DemonsRegistrationFilter
    : public detail::IterativeFilter<DemonsRegistrationFilter<T...>, itk::DemonsRegistrationFilter<T...>> {
  using Stock = itk::DemonsRegistrationFilter<T...>;

 public:
  double GetMetric() const override { return this->RanOnDevice() ? metric_ : Stock::GetMetric(); }

 protected:
  void Describe(detail::Job& job) override {
    job.vectors().input(detail::pixels_of(this->GetFixedImage())).input(detail::pixels_of(this->GetMovingImage()));
    detail::describe_demons(job, Settings());
    job.then([this](const detail::Numbers& found) {
      this->m_ElapsedIterations = static_cast<unsigned>(found.at(0));
      metric_ = found.at(1);
      this->m_RMSChange = found.at(2);
    });
  }

 private:
  detail::Demons Settings() const {
    detail::Demons settings;
    settings.iterations = detail::to_int(detail::number(this->GetNumberOfIterations()));
    if (this->GetSmoothDisplacementField()) settings.sigma = detail::numbers(this->GetStandardDeviations());
    if (this->GetSmoothUpdateField()) settings.update_sigma = detail::numbers(this->GetUpdateFieldStandardDeviations());
    settings.max_error = this->GetMaximumError();
    settings.max_radius = detail::to_int(this->GetMaximumKernelWidth());
    settings.intensity_threshold = this->GetIntensityDifferenceThreshold();
    settings.max_rms_error = this->GetMaximumRMSError();
    settings.use_moving_gradient = this->GetUseMovingImageGradient();
    return settings;
  }

  double metric_{};
};

}  // namespace clvox_itk
