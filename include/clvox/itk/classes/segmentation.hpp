#pragma once

// Labels, objects and distances.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

namespace detail {

template <class Opening>
ShapeOpening shape_opening_of(const Opening& filter) {
  using Object = typename Opening::LabelObjectType;
  return {filter.GetAttribute() == Object::NUMBER_OF_PIXELS,
          filter.GetAttribute() == Object::NUMBER_OF_PIXELS_ON_BORDER, filter.GetReverseOrdering(), filter.GetLambda(),
          number(filter.GetBackgroundValue())};
}

}  // namespace detail

template <class... T>
class ConnectedComponentImageFilter
    : public detail::Filter<ConnectedComponentImageFilter<T...>, itk::ConnectedComponentImageFilter<T...>> {
  using Stock = itk::ConnectedComponentImageFilter<T...>;

 public:
  const itk::IdentifierType& GetObjectCount() const override {
    return this->RanOnDevice() ? count_ : Stock::GetObjectCount();
  }

 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetMaskImage() == nullptr, "it has a mask");
    detail::require(detail::number(this->GetBackgroundValue()) == 0, "its background value is not 0");
    detail::describe_components(job, this->GetFullyConnected());
    job.then([this](const detail::Numbers& found) { count_ = static_cast<itk::IdentifierType>(found.at(0)); });
  }

 private:
  itk::IdentifierType count_{};
};

template <class... T>
class BinaryShapeOpeningImageFilter
    : public detail::Filter<BinaryShapeOpeningImageFilter<T...>, itk::BinaryShapeOpeningImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::ShapeOpening opening = detail::shape_opening_of(*this);
    opening.foreground = detail::number(this->GetForegroundValue());
    opening.fully_connected = this->GetFullyConnected();
    detail::describe_shape_opening(job, opening);
  }
};

template <class... T>
class LabelShapeOpeningImageFilter
    : public detail::Filter<LabelShapeOpeningImageFilter<T...>, itk::LabelShapeOpeningImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_shape_opening(job, detail::shape_opening_of(*this)); }
};

template <class... T>
class BinaryFillholeImageFilter
    : public detail::Filter<BinaryFillholeImageFilter<T...>, itk::BinaryFillholeImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("fill-holes")
        .set("thin_is_border", true)
        .set("fully_connected", this->GetFullyConnected())
        .set("foreground_value", this->GetForegroundValue());
  }
};

template <class... T>
class RegionalMaximaImageFilter
    : public detail::Filter<RegionalMaximaImageFilter<T...>, itk::RegionalMaximaImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("regional-maxima")
        .set("fully_connected", this->GetFullyConnected())
        .set("flat_is_maximum", this->GetFlatIsMaxima())
        .set("foreground_value", this->GetForegroundValue())
        .set("background_value", this->GetBackgroundValue());
  }
};

template <class... T>
class SignedMaurerDistanceMapImageFilter
    : public detail::Filter<SignedMaurerDistanceMapImageFilter<T...>, itk::SignedMaurerDistanceMapImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_distance_map(job, {detail::number(this->GetBackgroundValue()), this->GetInsideIsPositive(),
                                        this->GetUseImageSpacing(), this->GetSquaredDistance()});
  }
};

}  // namespace clvox_itk
