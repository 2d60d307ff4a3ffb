#pragma once

// Casts, arithmetic and components. Integers wrap, as in ITK.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

namespace detail {

template <class Derived, class Stock>
class ArithmeticFilter : public Filter<Derived, Stock> {
 protected:
  void Combine(Job& job, Arithmetic operation) {
    const bool first_is_image = this->template InputImage<typename Stock::Input1ImageType>(0) != nullptr;
    const auto* second = this->template InputImage<typename Stock::Input2ImageType>(1);
    if (second != nullptr) job.input(pixels_of(second));
    describe_arithmetic(job, operation, first_is_image ? std::nullopt : constant(this->GetConstant1()),
                        second != nullptr ? std::nullopt : constant(this->GetConstant2()));
  }

 private:
  template <class Pixel>
  static std::optional<Constant> constant(const Pixel& value) {
    using Number = std::conditional_t<std::is_arithmetic_v<Pixel> && !std::is_same_v<Pixel, bool> && sizeof(Pixel) <= 8,
                                      Pixel, double>;
    return Constant{number(value), clvox::pixel_type_of<Number>()};
  }
};

}  // namespace detail

template <class... T>
class CastImageFilter : public detail::Filter<CastImageFilter<T...>, itk::CastImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_cast(job); }
};

template <class... T>
class AddImageFilter : public detail::ArithmeticFilter<AddImageFilter<T...>, itk::AddImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::add); }
};

template <class... T>
class SubtractImageFilter : public detail::ArithmeticFilter<SubtractImageFilter<T...>, itk::SubtractImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::subtract); }
};

template <class... T>
class MultiplyImageFilter : public detail::ArithmeticFilter<MultiplyImageFilter<T...>, itk::MultiplyImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::multiply); }
};

template <class... T>
class DivideImageFilter : public detail::ArithmeticFilter<DivideImageFilter<T...>, itk::DivideImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::divide); }
};

template <class... T>
class MinimumImageFilter : public detail::ArithmeticFilter<MinimumImageFilter<T...>, itk::MinimumImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::minimum); }
};

template <class... T>
class MaximumImageFilter : public detail::ArithmeticFilter<MaximumImageFilter<T...>, itk::MaximumImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::maximum); }
};

template <class... T>
class VectorIndexSelectionCastImageFilter
    : public detail::Filter<VectorIndexSelectionCastImageFilter<T...>, itk::VectorIndexSelectionCastImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("select-component").vectors().copies().set("component", this->GetIndex());
  }
};

template <class... T>
class ComposeImageFilter : public detail::Filter<ComposeImageFilter<T...>, itk::ComposeImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    constexpr std::array fields{"second", "third", "fourth"};
    const std::size_t count = this->GetNumberOfIndexedInputs();
    detail::require(count >= 2 && count <= 4, "it has fewer than two inputs, or more than four");
    job.run("compose").copies();
    for (unsigned i = 1; i < count; ++i) job.input(detail::pixels_of(this->GetInput(i)), fields[i - 1]);
  }
};

}  // namespace clvox_itk
