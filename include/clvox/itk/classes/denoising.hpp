#pragma once

// Means, the median, and smoothing that keeps edges.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/iterative.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

namespace detail {

template <class Derived, class Stock>
class DiffusionFilter : public IterativeFilter<Derived, Stock> {
 protected:
  void RunDiffusion(Job& job, const char* operation) {
    require(this->GetMaximumRMSError() <= 0, "it has a maximum RMS error");
    require(this->GetConductanceScalingUpdateInterval() == 1, "its conductance is not scaled anew in each iteration");
    this->RunIterations(job, operation);
    job.set("conductance", this->GetConductanceParameter());
    if (this->m_GradientMagnitudeIsFixed) job.set("fixed_gradient", this->GetFixedAverageGradientMagnitude());
  }
};

}  // namespace detail

template <class... T>
class MeanImageFilter : public detail::Filter<MeanImageFilter<T...>, itk::MeanImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override { return {detail::box_pixels(detail::numbers(this->GetRadius()))}; }
  void Describe(detail::Job& job) override {
    job.run("mean").sums().choose("rounding", "toward-zero").set("radius", this->GetRadius());
  }
};

template <class... T>
class BoxMeanImageFilter : public detail::Filter<BoxMeanImageFilter<T...>, itk::BoxMeanImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("box-mean").sums().choose("rounding", "toward-zero").set("radius", this->GetRadius());
  }
};

template <class... T>
class MedianImageFilter : public detail::Filter<MedianImageFilter<T...>, itk::MedianImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override { return {detail::box_pixels(detail::numbers(this->GetRadius()))}; }
  void Describe(detail::Job& job) override { job.run("median").copies().set("radius", this->GetRadius()); }
};

template <class... T>
class BilateralImageFilter : public detail::Filter<BilateralImageFilter<T...>, itk::BilateralImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override { return {detail::box_pixels(Reach())}; }
  void Describe(detail::Job& job) override {
    job.run("bilateral")
        .truncates()
        .choose("rounding", "toward-zero")
        .set("domain_sigma", this->GetDomainSigma())
        .set("range_sigma", this->GetRangeSigma())
        .set("radius", Reach())
        .set("range_samples", this->GetNumberOfRangeGaussianSamples());
  }

 private:
  detail::Numbers Reach() const {
    detail::Numbers radius = detail::numbers(this->GetRadius());
    for (unsigned axis = 0; axis < radius.size() && this->GetAutomaticKernelSize(); ++axis) {
      radius[axis] =
          std::ceil(this->GetDomainMu() * this->GetDomainSigma()[axis] / this->GetInput()->GetSpacing()[axis]);
    }
    return radius;
  }
};

template <class... T>
class GradientAnisotropicDiffusionImageFilter
    : public detail::DiffusionFilter<GradientAnisotropicDiffusionImageFilter<T...>,
                                     itk::GradientAnisotropicDiffusionImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->RunDiffusion(job, "gradient-diffusion"); }
};

template <class... T>
class CurvatureAnisotropicDiffusionImageFilter
    : public detail::DiffusionFilter<CurvatureAnisotropicDiffusionImageFilter<T...>,
                                     itk::CurvatureAnisotropicDiffusionImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->RunDiffusion(job, "curvature-diffusion"); }
};

template <class... T>
class CurvatureFlowImageFilter
    : public detail::IterativeFilter<CurvatureFlowImageFilter<T...>, itk::CurvatureFlowImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->RunIterations(job, "curvature-flow"); }
};

}  // namespace clvox_itk
