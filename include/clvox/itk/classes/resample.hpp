#pragma once

// Resampling, and the pyramid.

#include <itkBSplineInterpolateImageFunction.h>
#include <itkLinearInterpolateImageFunction.h>
#include <itkNearestNeighborInterpolateImageFunction.h>

#include <algorithm>

#include "clvox/itk/detail/boundary.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"
#include "clvox/itk/registration/interpolators.hpp"

namespace clvox_itk {

namespace detail {

template <class Spline, class Interpolator>
bool is_cubic(const Interpolator* interpolator) {
  return is_exactly<Spline>(interpolator) && static_cast<const Spline*>(interpolator)->GetSplineOrder() == 3;
}

template <class Image, class Real>
const char* interpolation_of(const itk::InterpolateImageFunction<Image, Real>* interpolator) {
  if (is_exactly<itk::LinearInterpolateImageFunction<Image, Real>>(interpolator)) return "linear";
  if (is_exactly<itk::NearestNeighborInterpolateImageFunction<Image, Real>>(interpolator)) return "nearest";
  bool cubic = false;
  if constexpr (std::is_arithmetic_v<typename Image::PixelType>) {
    cubic = is_cubic<itk::BSplineInterpolateImageFunction<Image, Real, double>>(interpolator) ||
            is_cubic<itk::BSplineInterpolateImageFunction<Image, Real, float>>(interpolator);
  }
  require(cubic,
          "its interpolator is none of nearest, linear, the cubic B-spline, the windowed sinc and that for labels");
  return "cubic";
}

/// Where ITK samples the input for an index of the output.
template <class In, class Out, class Transform>
Mapping mapping_of(const In* input, const Out* output, const Transform* transform) {
  return [=](const std::int64_t* pixel, double* place) {
    typename Out::IndexType index;
    std::copy_n(pixel, Out::ImageDimension, index.begin());
    typename Out::PointType point;
    output->TransformIndexToPhysicalPoint(index, point);
    const auto found =
        input->template TransformPhysicalPointToContinuousIndex<double>(transform->TransformPoint(point));
    std::copy(found.begin(), found.end(), place);
  };
}

/// Whether ITK computes those places in double, and steps along the rows between two of them.
template <class In, class Transform, class Real>
bool steps_along_rows(const Transform* transform, const itk::InterpolateImageFunction<In, Real>* /*interpolator*/) {
  return std::is_same_v<Real, double> && std::is_same_v<typename Transform::ScalarType, double> &&
         transform != nullptr && transform->GetTransformCategory() == Transform::TransformCategoryEnum::Linear;
}

}  // namespace detail

template <class... T>
class ResampleImageFilter : public detail::Filter<ResampleImageFilter<T...>, itk::ResampleImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override {
    return {detail::resampling_taps(this->GetInterpolator(),
                                    this->GetTransform() == nullptr || this->GetTransform()->IsLinear())};
  }
  void Describe(detail::Job& job) override {
    detail::require(this->GetExtrapolator() == nullptr, "it has an extrapolator");
    const auto* const transform = this->GetTransform();
    const double outside = detail::number(this->GetDefaultPixelValue());
    const bool steps = detail::steps_along_rows(transform, this->GetInterpolator());
    const detail::Mapping mapping = detail::mapping_of(this->GetInput(), this->GetOutput(), transform);
    if (const auto box = detail::box_interpolator_of(this->GetInterpolator(), this->GetInput()))
      return detail::describe_box_resample(job, *box, outside, transform, mapping, steps);
    detail::describe_resample(job, detail::interpolation_of(this->GetInterpolator()), outside, transform,
                              steps ? mapping : detail::Mapping());
  }
};

template <class... T>
class MultiResolutionPyramidImageFilter
    : public detail::Filter<MultiResolutionPyramidImageFilter<T...>, itk::MultiResolutionPyramidImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(!this->GetUseShrinkImageFilter(), "it uses ShrinkImageFilter");
    const auto& schedule = this->GetSchedule();
    detail::describe_pyramid(job, detail::Numbers(schedule.begin(), schedule.end()), this->GetMaximumError());
  }
};

}  // namespace clvox_itk
