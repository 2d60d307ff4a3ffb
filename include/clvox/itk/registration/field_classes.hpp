#pragma once

// The filters of displacement fields. ITK's classes are only declared, so that a source parses no more of ITK than it
// uses.

#include <itkLinearInterpolateImageFunction.h>
#include <itkNearestNeighborInterpolateImageFunction.h>

#include "clvox/itk/detail/boundary.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/offer.hpp"
#include "clvox/itk/registration/interpolators.hpp"

// clang-format off
/// @cond
namespace itk {
template <class, class> class ComposeDisplacementFieldsImageFilter;
template <class, class, class> class DisplacementFieldJacobianDeterminantFilter;
template <class, class> class InvertDisplacementFieldImageFilter;
template <class, class> class TransformToDisplacementFieldFilter;
template <class, class> class VectorLinearInterpolateImageFunction;
template <class, class, class> class WarpImageFilter;
}  // namespace itk
/// @endcond
// clang-format on

namespace clvox_itk {

namespace detail {

/// Which template arguments of WarpImageFilter get an override.
template <class In, class Out, class Field>
inline constexpr bool warps_scalars = has_scalars<In, Out>&& has_numbers<Field>;

struct Warp {
  bool is_nearest{};
  std::optional<BoxInterpolator> sinc{};  ///< Neither: linear.
  double padding{};
  /// How far the field's origin and spacing, in pixels, and its direction may be from the output's to count as the
  /// same.
  double coordinate_tolerance{};
  double direction_tolerance{};
};
/// The inputs are the image and the field.
CLVOX_ITK_API void describe_warp(Job& job, const Warp& warp);
CLVOX_ITK_API void describe_transform_field(Job& job, const itk::Object* transform);
CLVOX_ITK_API void describe_determinants(Job& job, const Numbers& weights);
/// The second input's displacement comes first.
CLVOX_ITK_API void describe_composition(Job& job);
/// The inputs are the field and any first estimate. Job::then() receives the greatest error and the mean one.
CLVOX_ITK_API void describe_inversion(Job& job, double iterations, double greatest_tolerance, double mean_tolerance,
                                      bool holds_faces);

}  // namespace detail

/// ITK's class of this name, on the device.
template <class... T>
class WarpImageFilter : public detail::Filter<WarpImageFilter<T...>, itk::WarpImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override { return {detail::resampling_taps(this->GetInterpolator(), true)}; }
  void Describe(detail::Job& job) override {
    using Image = typename itk::WarpImageFilter<T...>::InputImageType;
    const auto* const interpolator = this->GetInterpolator();
    detail::Warp warp;
    warp.is_nearest = detail::is_exactly<itk::NearestNeighborInterpolateImageFunction<Image, double>>(interpolator);
    if (!warp.is_nearest && !detail::is_exactly<itk::LinearInterpolateImageFunction<Image, double>>(interpolator)) {
      warp.sinc = detail::box_interpolator_of(interpolator, this->GetInput());
      detail::require(warp.sinc && warp.sinc->weight,
                      "its interpolator is none of nearest, linear and the windowed sinc");
    }
    warp.padding = detail::number(this->GetEdgePaddingValue());
    warp.coordinate_tolerance = this->GetCoordinateTolerance();
    warp.direction_tolerance = this->GetDirectionTolerance();
    detail::describe_warp(job.input(detail::pixels_of(this->GetDisplacementField())), warp);
  }
};

/// ITK's class of this name, on the device.
template <class... T>
class TransformToDisplacementFieldFilter
    : public detail::Filter<TransformToDisplacementFieldFilter<T...>, itk::TransformToDisplacementFieldFilter<T...>> {
 protected:
  detail::Effort GetEffort() override {
    return {this->GetTransform() == nullptr || this->GetTransform()->IsLinear() ? 0.0 : 1.0};
  }
  void Describe(detail::Job& job) override { detail::describe_transform_field(job, this->GetTransform()); }
};

/// ITK's class of this name, on the device.
template <class... T>
class DisplacementFieldJacobianDeterminantFilter
    : public detail::Filter<DisplacementFieldJacobianDeterminantFilter<T...>,
                            itk::DisplacementFieldJacobianDeterminantFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using Real = typename itk::DisplacementFieldJacobianDeterminantFilter<T...>::RealType;
    auto weights = this->GetDerivativeWeights();
    for (unsigned axis = 0; axis < weights.size() && this->GetUseImageSpacing(); ++axis)
      weights[axis] = 1 / static_cast<Real>(this->GetInput()->GetSpacing()[axis]);
    detail::describe_determinants(job, detail::numbers(weights));
    job.then([this, weights](const detail::Numbers&) {
      this->m_DerivativeWeights = weights;
      for (unsigned axis = 0; axis < weights.size(); ++axis) this->m_HalfDerivativeWeights[axis] = weights[axis] / 2;
    });
  }
};

/// ITK's class of this name, on the device.
template <class... T>
class ComposeDisplacementFieldsImageFilter : public detail::Filter<ComposeDisplacementFieldsImageFilter<T...>,
                                                                   itk::ComposeDisplacementFieldsImageFilter<T...>> {
 public:
  /// ITK 5.2 gives the base's name, by which neither the cost model nor the report would know it.
  const char* GetNameOfClass() const override { return "ComposeDisplacementFieldsImageFilter"; }

 protected:
  void Describe(detail::Job& job) override {
    using Stock = itk::ComposeDisplacementFieldsImageFilter<T...>;
    using Linear = itk::VectorLinearInterpolateImageFunction<typename Stock::InputFieldType, typename Stock::RealType>;
    const auto* const interpolator = this->GetInterpolator();
    const auto* const field = this->GetDisplacementField();
    detail::require(detail::is_exactly<Linear>(interpolator), "its field is not interpolated linearly");
    // ITK takes the field to be as large as it was when it was set.
    detail::require(interpolator->GetInputImage() == field &&
                        interpolator->GetStartIndex() == field->GetLargestPossibleRegion().GetIndex() &&
                        interpolator->GetEndIndex() == field->GetLargestPossibleRegion().GetUpperIndex(),
                    "its field was not whole when it was set");
    detail::describe_composition(job.input(detail::pixels_of(this->GetWarpingField())));
  }
};

/// ITK's class of this name, on the device.
template <class... T>
class InvertDisplacementFieldImageFilter
    : public detail::Filter<InvertDisplacementFieldImageFilter<T...>, itk::InvertDisplacementFieldImageFilter<T...>> {
  using Stock = itk::InvertDisplacementFieldImageFilter<T...>;
  using Real = typename Stock::RealType;

 public:
  /// As for ComposeDisplacementFieldsImageFilter.
  const char* GetNameOfClass() const override { return "InvertDisplacementFieldImageFilter"; }
  Real GetMaxErrorNorm() const override { return this->RanOnDevice() ? greatest_ : Stock::GetMaxErrorNorm(); }
  Real GetMeanErrorNorm() const override { return this->RanOnDevice() ? mean_ : Stock::GetMeanErrorNorm(); }

 protected:
  // It mostly ends after a few iterations.
  detail::Effort GetEffort() override { return {1, std::min<double>(this->GetMaximumNumberOfIterations(), 3)}; }
  void Describe(detail::Job& job) override {
    if (const auto* estimate = this->GetInverseFieldInitialEstimate()) job.input(detail::pixels_of(estimate));
    detail::describe_inversion(job, this->GetMaximumNumberOfIterations(), this->GetMaxErrorToleranceThreshold(),
                               this->GetMeanErrorToleranceThreshold(), this->GetEnforceBoundaryCondition());
    job.then([this](const detail::Numbers& found) {
      greatest_ = static_cast<Real>(found.at(0));
      mean_ = static_cast<Real>(found.at(1));
    });
  }

 private:
  Real greatest_{};
  Real mean_{};
};

}  // namespace clvox_itk
