#pragma once

// ITK's interpolators that weigh a box of pixels: the windowed sinc, and the Gaussian for labels.

#include <itkGaussianInterpolateImageFunction.h>

#include <algorithm>

#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk::detail {

struct BoxInterpolator {
  /// Of the sinc: the weight of a pixel at a distance. Unset for labels.
  std::function<double(double distance)> weight{};
  int radius{};
  Numbers sigma{};  ///< Of labels, as ITK has them.
  double alpha{};
  /// Gives ITK's own code for a continuous index, which many threads may then call.
  std::function<std::function<double(const double* index)>()> by_itk{};
  const std::type_info* type{};
};

/// Whether the object is of a class template of this name, with any arguments.
CLVOX_ITK_API bool is_of_template(const itk::LightObject* object, const char* name);

/// `mapping` is as for describe_resample(), and `is_exact` says whether ITK steps along the rows between its results.
CLVOX_ITK_API void describe_box_resample(Job& job, const BoxInterpolator& interpolator, double default_value,
                                         const itk::Object* transform, Mapping mapping, bool is_exact);

template <class Interpolator>
typename Interpolator::Pointer another_like(const Interpolator& interpolator) {
  return dynamic_cast<Interpolator*>(interpolator.CreateAnother().GetPointer());
}

/// Its window is a template argument, so it is measured on an image of one bright pixel.
template <class Image, class Real>
BoxInterpolator sinc_of(const itk::InterpolateImageFunction<Image, Real>& sinc) {
  const auto radius = static_cast<int>(sinc.GetRadius()[0]);
  const auto impulse = Image::New();
  auto size = Image::SizeType::Filled(1);
  size[0] = 2 * radius + 1;
  impulse->SetRegions(size);
  impulse->Allocate(true);
  impulse->GetBufferPointer()[radius] = 1;
  const auto probe = another_like(sinc);
  probe->SetInputImage(impulse);
  BoxInterpolator box;
  box.weight = [probe, radius](double distance) {
    itk::ContinuousIndex<Real, Image::ImageDimension> index;
    index.Fill(0);
    index[0] = static_cast<Real>(radius + distance);
    return static_cast<double>(probe->EvaluateAtContinuousIndex(index));
  };
  box.radius = radius;
  box.type = &typeid(sinc);
  return box;
}

template <class Image, class Real>
BoxInterpolator labels_of(const itk::GaussianInterpolateImageFunction<Image, Real>& labels, const Image* input) {
  BoxInterpolator box;
  box.sigma = numbers(labels.GetSigma());
  box.alpha = labels.GetAlpha();
  box.by_itk = [&labels, input] {
    const auto own = another_like(labels);
    own->SetSigma(labels.GetSigma());
    own->SetAlpha(labels.GetAlpha());
    require(input->GetBufferPointer() != nullptr, "its input is not allocated");  // That fetches it from the device.
    own->SetInputImage(input);
    return [own](const double* place) {
      itk::ContinuousIndex<Real, Image::ImageDimension> index;
      std::copy_n(place, Image::ImageDimension, index.begin());
      return static_cast<double>(own->EvaluateAtContinuousIndex(index));
    };
  };
  return box;
}

/// Unset if it is neither.
template <class Image, class Real>
std::optional<BoxInterpolator> box_interpolator_of(
    [[maybe_unused]] const itk::InterpolateImageFunction<Image, Real>* interpolator,
    [[maybe_unused]] const Image* input) {
  if constexpr (std::is_same_v<Image, itk::Image<ComponentOf<Image>, Image::ImageDimension>>) {
    if (is_of_template(interpolator, "WindowedSincInterpolateImageFunction")) return sinc_of(*interpolator);
    if (is_of_template(interpolator, "LabelImageGaussianInterpolateImageFunction"))
      return labels_of(static_cast<const itk::GaussianInterpolateImageFunction<Image, Real>&>(*interpolator), input);
  }
  return std::nullopt;
}

}  // namespace clvox_itk::detail
