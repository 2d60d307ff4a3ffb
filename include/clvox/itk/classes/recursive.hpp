#pragma once

// The recursive Gaussian, and the filters built on it.

#include <algorithm>

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

template <class... T>
class RecursiveGaussianImageFilter
    : public detail::Filter<RecursiveGaussianImageFilter<T...>, itk::RecursiveGaussianImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_recursion(job, {this->GetDirection(), detail::number(this->GetSigma()),
                                     static_cast<int>(this->GetOrder()), this->GetNormalizeAcrossScale()});
  }
};

template <class... T>
class SmoothingRecursiveGaussianImageFilter : public detail::Filter<SmoothingRecursiveGaussianImageFilter<T...>,
                                                                    itk::SmoothingRecursiveGaussianImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_recursive_smoothing(job, detail::numbers(this->GetSigmaArray()));
  }
};

template <class... T>
class GradientRecursiveGaussianImageFilter : public detail::Filter<GradientRecursiveGaussianImageFilter<T...>,
                                                                   itk::GradientRecursiveGaussianImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    const auto sigmas = this->GetSigmaArray();
    detail::require(std::equal(sigmas.begin() + 1, sigmas.end(), sigmas.begin()),
                    "it has several sigmas, which ITK does not apply axis by axis");
    job.run("gaussian-gradient")
        .reals()
        .set("normalize_across_scale", this->GetNormalizeAcrossScale())
        .set("use_direction", this->GetUseImageDirection());
    detail::set_recursive_sigma(job, detail::numbers(this->GetSigmaArray()));
  }
};

template <class... T>
class GradientMagnitudeRecursiveGaussianImageFilter
    : public detail::Filter<GradientMagnitudeRecursiveGaussianImageFilter<T...>,
                            itk::GradientMagnitudeRecursiveGaussianImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("gaussian-gradient-magnitude").truncates().set("normalize_across_scale", this->GetNormalizeAcrossScale());
    detail::set_recursive_sigma(job, detail::numbers(this->GetSigma()));
  }
};

template <class... T>
class LaplacianRecursiveGaussianImageFilter : public detail::Filter<LaplacianRecursiveGaussianImageFilter<T...>,
                                                                    itk::LaplacianRecursiveGaussianImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("laplacian-of-gaussian").truncates().set("normalize_across_scale", this->GetNormalizeAcrossScale());
    detail::set_recursive_sigma(job, detail::numbers(this->GetSigma()));
  }
};

template <class... T>
class UnsharpMaskImageFilter : public detail::Filter<UnsharpMaskImageFilter<T...>, itk::UnsharpMaskImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("unsharp-mask").truncates().set("amount", this->GetAmount()).set("threshold", this->GetThreshold());
    detail::set_recursive_sigma(job, detail::numbers(this->GetSigmas()));
  }
};

template <class... T>
class HessianRecursiveGaussianImageFilter
    : public detail::Filter<HessianRecursiveGaussianImageFilter<T...>, itk::HessianRecursiveGaussianImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("hessian").reals().set("normalize_across_scale", this->GetNormalizeAcrossScale());
    detail::set_recursive_sigma(job, detail::numbers(this->GetSigma()));
  }
};

template <class... T>
class SymmetricEigenAnalysisImageFilter
    : public detail::Filter<SymmetricEigenAnalysisImageFilter<T...>, itk::SymmetricEigenAnalysisImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using Order = decltype(this->GetOrderEigenValuesBy());
    const Order order = this->GetOrderEigenValuesBy();
    detail::require(order != Order::DoNotOrder, "the eigenvalues are not ordered");
    detail::require(this->GetDimension() == this->InputImageDimension,
                    "the matrices have another dimension than the image");
    detail::describe_eigenvalues(job, order == Order::OrderByMagnitude);
  }
};

template <class... T>
class HessianToObjectnessMeasureImageFilter : public detail::Filter<HessianToObjectnessMeasureImageFilter<T...>,
                                                                    itk::HessianToObjectnessMeasureImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_objectness(job, this->GetObjectDimension(), this->GetBrightObject(),
                                {this->GetAlpha(), this->GetBeta(), this->GetGamma()},
                                this->GetScaleObjectnessMeasure());
  }
};

}  // namespace clvox_itk
