#pragma once

// Straight lines through the intensities.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

template <class... T>
class ShiftScaleImageFilter : public detail::Filter<ShiftScaleImageFilter<T...>, itk::ShiftScaleImageFilter<T...>> {
  using Stock = itk::ShiftScaleImageFilter<T...>;

 public:
  using Count = decltype(std::declval<Stock&>().GetUnderflowCount());

  Count GetUnderflowCount() const override {
    return this->RanOnDevice() ? static_cast<Count>(counts_.first) : Stock::GetUnderflowCount();
  }
  Count GetOverflowCount() const override {
    return this->RanOnDevice() ? static_cast<Count>(counts_.second) : Stock::GetOverflowCount();
  }

 protected:
  void Describe(detail::Job& job) override {
    detail::describe_shift_scale(job, detail::number(this->GetShift()), detail::number(this->GetScale()));
    job.then([this](const detail::Numbers& found) { counts_ = {found.at(0), found.at(1)}; });
  }

 private:
  std::pair<double, double> counts_;
};

template <class... T>
class RescaleIntensityImageFilter
    : public detail::Filter<RescaleIntensityImageFilter<T...>, itk::RescaleIntensityImageFilter<T...>> {
  using Stock = itk::RescaleIntensityImageFilter<T...>;

 public:
  using Pixel = typename Stock::InputPixelType;
  using Real = typename Stock::RealType;

  const Pixel& GetInputMinimum() const override { return this->RanOnDevice() ? minimum_ : Stock::GetInputMinimum(); }
  const Pixel& GetInputMaximum() const override { return this->RanOnDevice() ? maximum_ : Stock::GetInputMaximum(); }
  const Real& GetScale() const override { return this->RanOnDevice() ? scale_ : Stock::GetScale(); }
  const Real& GetShift() const override { return this->RanOnDevice() ? shift_ : Stock::GetShift(); }

 protected:
  void Describe(detail::Job& job) override {
    detail::describe_rescale(job, detail::number(this->GetOutputMinimum()), detail::number(this->GetOutputMaximum()));
    job.then([this](const detail::Numbers& found) {
      minimum_ = static_cast<Pixel>(found.at(0));
      maximum_ = static_cast<Pixel>(found.at(1));
      scale_ = found.at(2);
      shift_ = found.at(3);
    });
  }

 private:
  Pixel minimum_{};
  Pixel maximum_{};
  Real scale_{};
  Real shift_{};
};

template <class... T>
class IntensityWindowingImageFilter
    : public detail::Filter<IntensityWindowingImageFilter<T...>, itk::IntensityWindowingImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_window(job, {detail::number(this->GetWindowMinimum()), detail::number(this->GetWindowMaximum()),
                                  detail::number(this->GetOutputMinimum()), detail::number(this->GetOutputMaximum())});
    this->BeforeThreadedGenerateData();  // It finds what GetScale() and GetShift() give.
  }
};

template <class... T>
class ClampImageFilter : public detail::Filter<ClampImageFilter<T...>, itk::ClampImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("clamp").set("lower", this->GetLowerBound()).set("upper", this->GetUpperBound());
  }
};

template <class... T>
class InvertIntensityImageFilter
    : public detail::Filter<InvertIntensityImageFilter<T...>, itk::InvertIntensityImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    const detail::Constant maximum{detail::number(this->GetMaximum()),
                                   clvox::pixel_type_of<std::decay_t<decltype(this->GetMaximum())>>()};
    detail::describe_arithmetic(job, detail::Arithmetic::subtract, maximum, std::nullopt);
  }
};

}  // namespace clvox_itk
