#pragma once

// The discrete Gaussian and finite differences.

#include "clvox/itk/detail/boundary.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

namespace detail {

template <class Smoothing>
Gaussian gaussian_of(const Smoothing& filter, unsigned axes) {
  return {numbers(filter.GetVariance()), numbers(filter.GetMaximumError()),
          static_cast<double>(filter.GetMaximumKernelWidth()), filter.GetUseImageSpacing(), axes};
}

template <class Smoothing>
Effort gaussian_effort(const Smoothing& filter, unsigned axes) {
  return {gaussian_taps(gaussian_of(filter, axes), numbers(filter.GetInput()->GetSpacing()))};
}

}  // namespace detail

template <class... T>
class DiscreteGaussianImageFilter
    : public detail::Filter<DiscreteGaussianImageFilter<T...>, itk::DiscreteGaussianImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override { return detail::gaussian_effort(*this, this->GetFilterDimensionality()); }
  void Describe(detail::Job& job) override {
    detail::require(detail::is_zero_flux(this->GetInputBoundaryCondition()) &&
                        detail::is_zero_flux(this->GetRealBoundaryCondition()),
                    "its boundary condition is not zero flux");
    detail::describe_gaussian(job, detail::gaussian_of(*this, this->GetFilterDimensionality()));
  }
};

template <class... T>
class DiscreteGaussianDerivativeImageFilter : public detail::Filter<DiscreteGaussianDerivativeImageFilter<T...>,
                                                                    itk::DiscreteGaussianDerivativeImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override { return detail::gaussian_effort(*this, this->ImageDimension); }
  void Describe(detail::Job& job) override {
    job.run("gaussian-derivative")
        .reals()
        .set("plain", true)
        .set("order", this->GetOrder())
        .set("normalize_across_scale", this->GetNormalizeAcrossScale());
    detail::set_gaussian(job, detail::gaussian_of(*this, this->ImageDimension));
  }
};

template <class... T>
class GradientImageFilter : public detail::Filter<GradientImageFilter<T...>, itk::GradientImageFilter<T...>> {
  using Stock = itk::GradientImageFilter<T...>;

 public:
  // ITK neither shows its boundary condition nor says when it is overridden, but it then deletes the old one.
  GradientImageFilter() {
    auto* watched = new WatchedBoundary;
    boundary_ = watched->life;
    this->OverrideBoundaryCondition(watched);
  }

 protected:
  void Describe(detail::Job& job) override {
    detail::require(!boundary_.expired(), "its boundary condition is overridden");
    job.run("gradient")
        .reals()
        .set("use_spacing", this->GetUseImageSpacing())
        .set("use_direction", this->GetUseImageDirection());
  }

 private:
  struct WatchedBoundary : itk::ZeroFluxNeumannBoundaryCondition<typename Stock::InputImageType> {
    std::shared_ptr<bool> life = std::make_shared<bool>();
  };
  std::weak_ptr<bool> boundary_;
};

template <class... T>
class GradientMagnitudeImageFilter
    : public detail::Filter<GradientMagnitudeImageFilter<T...>, itk::GradientMagnitudeImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_gradient_magnitude(job, this->GetUseImageSpacing()); }
};

template <class... T>
class LaplacianImageFilter : public detail::Filter<LaplacianImageFilter<T...>, itk::LaplacianImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetUseImageSpacing() || !detail::itk_before(5, 4),
                    "this version of ITK always uses the spacing");
    job.run("laplacian").reals().set("use_spacing", this->GetUseImageSpacing());
  }
};

}  // namespace clvox_itk
