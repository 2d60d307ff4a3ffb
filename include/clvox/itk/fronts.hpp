#pragma once

// Fronts that move through an image of speeds. Their results are not quite ITK's, so no factory makes these classes.

#include <itkFastMarchingImageFilter.h>
#include <itkGeodesicActiveContourLevelSetImageFilter.h>

#include "clvox/itk/detail/iterative.hpp"
#include "clvox/itk/detail/segmenting.hpp"

namespace clvox_itk {

template <class... T>
class FastMarchingImageFilter
    : public detail::Filter<FastMarchingImageFilter<T...>, itk::FastMarchingImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(!this->GetCollectPoints(), "it collects its points");
    detail::require(this->GetNormalizationFactor() >= itk::Math::eps, "its normalization factor is not above 0");
    job.reals().compute([this](const detail::Images& inputs, const detail::Images&, const clvox::Call& call) {
      const auto start = itk::FastMarchingImageFilter<T...>::LevelSetImageType::New();
      start->CopyInformation(this->GetOutput());
      start->SetRequestedRegionToLargestPossibleRegion();
      this->Initialize(start);
      const double speed = this->GetInput() != nullptr ? 1 / this->GetNormalizationFactor() : this->GetSpeedConstant();
      detail::march(inputs,
                    {detail::pixels_of(start.GetPointer()), this->GetLabelImage()->GetBufferPointer(), speed,
                     this->GetStoppingValue()},
                    call);
    });
  }
};

template <class... T>
class GeodesicActiveContourLevelSetImageFilter
    : public detail::IterativeFilter<GeodesicActiveContourLevelSetImageFilter<T...>,
                                     itk::GeodesicActiveContourLevelSetImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using detail::require;
    require(this->GetAutoGenerateSpeedAdvection(), "it is given its speed and advection images");
    require(!this->GetUseMinimalCurvature(), "it uses the minimal curvature");
    require(this->GetUseImageSpacing(), "it ignores the spacing");
    require(!this->GetInterpolateSurfaceLocation(), "it interpolates the surface's location");
    constexpr unsigned axes = itk::GeodesicActiveContourLevelSetImageFilter<T...>::ImageDimension;
    require(this->GetNumberOfLayers() == axes, "its number of layers is not the default");
    require(this->GetMaximumCurvatureTimeStep() == 0.5 / axes && this->GetMaximumPropagationTimeStep() == 0.5 / axes,
            "its time steps are not the default");
    const double way = this->GetReverseExpansionDirection() ? -1 : 1;
    job.input(detail::pixels_of(this->GetFeatureImage()));
    detail::describe_active_contour(
        job, {way * this->GetPropagationScaling(), this->GetCurvatureScaling(), way * this->GetAdvectionScaling(),
              this->GetDerivativeSigma(), detail::to_int(detail::number(this->GetNumberOfIterations())),
              this->GetMaximumRMSError(), this->GetIsoSurfaceValue()});
    job.then([this](const detail::Numbers& found) {
      this->m_ElapsedIterations = static_cast<unsigned>(found.at(0));
      this->m_RMSChange = found.at(1);
    });
  }
};

}  // namespace clvox_itk
