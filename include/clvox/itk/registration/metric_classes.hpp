#pragma once

// The v4 metrics. ITK's classes are only declared, so that a source parses no more of ITK than it uses.

#include <algorithm>
#include <cmath>
#include <limits>

#include "clvox/itk/detail/boundary.hpp"
#include "clvox/itk/detail/offer.hpp"
#include "clvox/itk/registration/device_metric.hpp"

// clang-format off
/// @cond
namespace itk {
template <class, class, class, class, class> class ANTSNeighborhoodCorrelationImageToImageMetricv4;
template <class, class, class, class, class> class CorrelationImageToImageMetricv4;
template <class, class, class, class, class> class MattesMutualInformationImageToImageMetricv4;
template <class, class, class, class, class> class MeanSquaresImageToImageMetricv4;
template <class, class, class, class> class DefaultImageToImageMetricTraitsv4;
template <class, class> class LinearInterpolateImageFunction;
}  // namespace itk
/// @endcond
// clang-format on

namespace clvox_itk {

namespace detail {

/// Whether these template arguments of a metric can go to the device: two images of the same real pixels, in 2D or 3D.
template <class... Arguments>
inline constexpr bool is_plain_metric = false;
template <class Pixel, class Other, unsigned Axes, class Real>
inline constexpr bool
    is_plain_metric<itk::Image<Pixel, Axes>, itk::Image<Pixel, Axes>, itk::Image<Other, Axes>, Real,
                    itk::DefaultImageToImageMetricTraitsv4<itk::Image<Pixel, Axes>, itk::Image<Pixel, Axes>,
                                                           itk::Image<Other, Axes>, Real>> =
        std::is_floating_point_v<Pixel>&& has_scalars<itk::Image<Pixel, Axes>>&& is_number<Real>;

template <class Stock>
inline constexpr bool has_plain_arguments = false;
template <template <class...> class Stock, class... Arguments>
inline constexpr bool has_plain_arguments<Stock<Arguments...>> = is_plain_metric<Arguments...>;

/// Puts one of ITK's metrics on the device.
template <class Derived, class Stock>
class Metric : public Stock, public DeviceMetric {
 public:
  using Self = Derived;
  using Superclass = Stock;
  using Pointer = itk::SmartPointer<Derived>;
  using ConstPointer = itk::SmartPointer<const Derived>;

  /// It asks no factory.
  static Pointer New() {
    Pointer metric = new Derived;
    metric->UnRegister();
    return metric;
  }
  static itk::LightObject* CreateOverride() {
    auto* const metric = new Derived;
    metric->MakeOverride();
    return metric;
  }
  itk::LightObject::Pointer CreateAnother() const override {
    const Pointer metric = New();
    if (IsOverride()) metric->MakeOverride();
    return metric.GetPointer();
  }

  void Initialize() override {
    Reset(false);
    lacks_gradients_ = false;
    Stock::Initialize();
    Reset(true);
  }
  typename Stock::MeasureType GetValue() const override {
    if (const auto result = Evaluate(false, [this] { Stock::GetValue(); })) Publish(*result);
    return this->m_Value;
  }
  void GetValueAndDerivative(typename Stock::MeasureType& value,
                             typename Stock::DerivativeType& derivative) const override {
    const auto result = Evaluate(true, [&] { Stock::GetValueAndDerivative(value, derivative); });
    if (!result) return;
    Publish(*result);
    value = this->m_Value;
    if (derivative.GetSize() != result->derivative.size()) derivative.SetSize(result->derivative.size());
    std::copy(result->derivative.begin(), result->derivative.end(), derivative.begin());
  }

  const typename Stock::MovingImageGradientImageType* GetMovingImageGradientImage() const override {
    return Gradients();
  }
  typename Stock::MovingImageGradientImageType* GetModifiableMovingImageGradientImage() override { return Gradients(); }
#ifndef ITK_FUTURE_LEGACY_REMOVE
  typename Stock::MovingImageGradientImageType* GetMovingImageGradientImage() override { return Gradients(); }
#endif

 protected:
  explicit Metric(Kind kind) : DeviceMetric(static_cast<const Stock&>(*this)), kind_(kind) {}

  // The default filter takes as long as many evaluations on the device. But the neighbourhood correlation needs ITK's
  // own, since in flat areas it magnifies the gradient's rounding errors.
  void ComputeMovingImageGradientFilterImage() const override {
    const auto& region = this->m_MovingImage->GetLargestPossibleRegion();
    const auto is_thick = [](itk::SizeValueType size) { return size >= 4; };  // Or the filter throws.
    lacks_gradients_ =
        kind_ != Kind::local_correlation && region == this->m_MovingImage->GetBufferedRegion() &&
        std::all_of(region.GetSize().begin(), region.GetSize().end(), is_thick) &&
        this->m_MovingImageGradientFilter.GetPointer() == this->m_DefaultMovingImageGradientFilter.GetPointer();
    if (!lacks_gradients_) Stock::ComputeMovingImageGradientFilterImage();
  }
  void CatchUp() const override {
    if (lacks_gradients_) Stock::ComputeMovingImageGradientFilterImage();
    lacks_gradients_ = false;
  }

  virtual void Publish(const Result& result) const {
    this->m_Value = static_cast<typename Stock::MeasureType>(result.value);
    this->m_NumberOfValidPoints = static_cast<itk::SizeValueType>(result.valid_points);
  }

  Settings GetSettings() const override {
    Settings settings;
    settings.kind = kind_;
    if constexpr (has_plain_arguments<Stock>) {
      settings.refusal = Refusal();
      if (settings.refusal == nullptr) Describe(settings);
    } else {
      settings.refusal = "its images are not both of the same real scalars";
    }
    return settings;
  }

  double GetFixedValue([[maybe_unused]] const double* point) const override {
    if constexpr (has_plain_arguments<Stock>) {
      typename Stock::VirtualPointType virtual_point;
      std::copy_n(point, Stock::VirtualImageDimension, virtual_point.begin());
      typename Stock::FixedImagePointType fixed_point;
      fixed_point.Fill(0);
      typename Stock::FixedImagePixelType value{};
      if (this->TransformAndEvaluateFixedPoint(virtual_point, fixed_point, value))
        return std::isfinite(value) ? value : std::numeric_limits<double>::infinity();
    }
    return std::numeric_limits<double>::quiet_NaN();
  }

 private:
  typename Stock::MovingImageGradientImageType* Gradients() const {
    CatchUp();
    return this->m_MovingImageGradientImage;
  }

  const char* Refusal() const {
    using Linear = itk::LinearInterpolateImageFunction<typename Stock::MovingImageType,
                                                       typename Stock::CoordinateRepresentationType>;
    using Differences = typename Stock::DefaultMovingImageGradientCalculator;
    const auto* const moving = this->m_MovingImage.GetPointer();
    const auto is_linear = [&](const auto* interpolator) {
      return is_exactly<Linear>(interpolator) && moving != nullptr && interpolator->GetInputImage() == moving;
    };
    if (!is_linear(this->m_MovingInterpolator.GetPointer())) return "its moving image is not interpolated linearly";
    if (this->GetUseFloatingPointCorrection()) return "UseFloatingPointCorrection is on";
    if (!this->GetGradientSourceIncludesMoving()) return "its gradient source is not the moving image";
    const auto* const points = this->GetVirtualSampledPointSet();
    if (this->m_UseSampledPointSet && (points == nullptr || points->GetNumberOfPoints() == 0))
      return "it has no points";
    if (this->m_UseMovingImageGradientFilter)
      return this->m_MovingImageGradientImage.IsNull() && !lacks_gradients_ ? "it has no gradient image" : nullptr;
    const auto* const calculator = this->m_MovingImageGradientCalculator.GetPointer();
    const auto* const differences = dynamic_cast<const Differences*>(calculator);
    const bool is_default = is_exactly<Differences>(calculator) && differences->GetUseImageDirection() &&
                            is_linear(differences->GetInterpolator());
    return is_default ? nullptr : "its gradient calculator is not the default";
  }

  void Describe(Settings& settings) const {
    settings.moving = pixels_of(this->m_MovingImage.GetPointer());
    settings.lacks_gradients = this->m_UseMovingImageGradientFilter && lacks_gradients_;
    if (this->m_UseMovingImageGradientFilter && !lacks_gradients_)
      settings.gradients = pixels_of(this->m_MovingImageGradientImage.GetPointer());
    settings.moving_mask = this->m_MovingImageMask;
    settings.moving_transform = this->m_MovingTransform;
    settings.fixed_transform = this->m_FixedTransform;
    settings.virtual_image = this->GetVirtualImage();
    settings.samples = this->GetNumberOfDomainPoints();
    settings.parameters = this->GetNumberOfParameters();
    settings.others = {this->m_FixedImage, this->m_FixedImageMask, this->m_FixedInterpolator};
    if (this->m_UseSampledPointSet) {
      const auto* const points = this->GetVirtualSampledPointSet()->GetPoints();
      settings.points = points->ElementAt(0).GetDataPointer();
      settings.others[3] = this->GetVirtualSampledPointSet();
      settings.others[4] = points;
    }
    settings.threads = static_cast<int>(this->GetMaximumNumberOfWorkUnits());
  }

  Kind kind_;
  mutable bool lacks_gradients_{};
};

}  // namespace detail

/// ITK's class of this name, on the device.
template <class... T>
class MeanSquaresImageToImageMetricv4
    : public detail::Metric<MeanSquaresImageToImageMetricv4<T...>, itk::MeanSquaresImageToImageMetricv4<T...>> {
  using Base = detail::Metric<MeanSquaresImageToImageMetricv4, itk::MeanSquaresImageToImageMetricv4<T...>>;
  friend Base;

 protected:
  MeanSquaresImageToImageMetricv4() : Base(Base::Kind::mean_squares) {}
};

/// ITK's class of this name, on the device.
template <class... T>
class CorrelationImageToImageMetricv4
    : public detail::Metric<CorrelationImageToImageMetricv4<T...>, itk::CorrelationImageToImageMetricv4<T...>> {
  using Base = detail::Metric<CorrelationImageToImageMetricv4, itk::CorrelationImageToImageMetricv4<T...>>;
  friend Base;

 protected:
  CorrelationImageToImageMetricv4() : Base(Base::Kind::correlation) {}
};

/// ITK's class of this name, on the device.
template <class... T>
class ANTSNeighborhoodCorrelationImageToImageMetricv4
    : public detail::Metric<ANTSNeighborhoodCorrelationImageToImageMetricv4<T...>,
                            itk::ANTSNeighborhoodCorrelationImageToImageMetricv4<T...>> {
  using Base = detail::Metric<ANTSNeighborhoodCorrelationImageToImageMetricv4,
                              itk::ANTSNeighborhoodCorrelationImageToImageMetricv4<T...>>;
  friend Base;

 protected:
  ANTSNeighborhoodCorrelationImageToImageMetricv4() : Base(Base::Kind::local_correlation) {}

  typename Base::Settings GetSettings() const override {
    typename Base::Settings settings = Base::GetSettings();
    for (unsigned axis = 0; axis < std::min<unsigned>(Base::VirtualImageDimension, 3); ++axis)
      settings.radius.at(axis) = static_cast<std::int64_t>(this->GetRadius()[axis]);
    return settings;
  }
};

/// ITK's class of this name, on the device. After an evaluation there, GetJointPDFDerivatives() is null.
template <class... T>
class MattesMutualInformationImageToImageMetricv4
    : public detail::Metric<MattesMutualInformationImageToImageMetricv4<T...>,
                            itk::MattesMutualInformationImageToImageMetricv4<T...>> {
  using Stock = itk::MattesMutualInformationImageToImageMetricv4<T...>;
  using Base = detail::Metric<MattesMutualInformationImageToImageMetricv4, Stock>;
  friend Base;

 protected:
  MattesMutualInformationImageToImageMetricv4() : Base(Base::Kind::mutual_information) {}

  typename Base::Settings GetSettings() const override {
    typename Base::Settings settings = Base::GetSettings();
    if (!(this->m_FixedImageBinSize > 0)) settings.refusal = "the fixed image is constant";
    settings.bins = static_cast<double>(this->m_NumberOfHistogramBins);
    settings.binning = {this->m_MovingImageBinSize, this->m_MovingImageNormalizedMin, this->m_MovingImageTrueMin,
                        this->m_MovingImageTrueMax};
    return settings;
  }

  double GetFixedValue(const double* point) const override {
    const double value = Base::GetFixedValue(point);
    if (!std::isfinite(value)) return value;
    using Pixel = typename Stock::FixedImagePixelType;
    return static_cast<double>(this->ComputeSingleFixedImageParzenWindowIndex(static_cast<Pixel>(value)));
  }

  void Publish(const typename Base::Result& result) const override {
    Base::Publish(result);
    const auto joint = Stock::JointPDFType::New();
    joint->SetRegions(Stock::JointPDFSizeType::Filled(this->m_NumberOfHistogramBins));
    const std::array<double, 2> origin{this->m_FixedImageTrueMin, this->m_MovingImageTrueMin};
    const std::array<double, 2> spacing{this->m_FixedImageBinSize, this->m_MovingImageBinSize};
    joint->SetOrigin(origin.data());
    joint->SetSpacing(spacing.data());
    joint->Allocate();
    std::copy(result.joint.begin(), result.joint.end(), joint->GetBufferPointer());
    // ITK's own evaluation changes these in the same way.
    auto* const self = const_cast<MattesMutualInformationImageToImageMetricv4*>(this);
    self->m_ThreaderJointPDF = {joint};
    self->m_JointPDFDerivatives = nullptr;
  }
};

}  // namespace clvox_itk
