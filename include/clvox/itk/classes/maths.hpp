#pragma once

// Functions of each pixel, and logic.

#include "clvox/itk/classes/arithmetic.hpp"

namespace clvox_itk {

template <class... T>
class AbsImageFilter : public detail::Filter<AbsImageFilter<T...>, itk::AbsImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::abs); }
};

template <class... T>
class SquareImageFilter : public detail::Filter<SquareImageFilter<T...>, itk::SquareImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::square); }
};

template <class... T>
class SqrtImageFilter : public detail::Filter<SqrtImageFilter<T...>, itk::SqrtImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::sqrt); }
};

template <class... T>
class ExpImageFilter : public detail::Filter<ExpImageFilter<T...>, itk::ExpImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::exp); }
};

template <class... T>
class LogImageFilter : public detail::Filter<LogImageFilter<T...>, itk::LogImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::log); }
};

template <class... T>
class Log10ImageFilter : public detail::Filter<Log10ImageFilter<T...>, itk::Log10ImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::log10); }
};

template <class... T>
class SinImageFilter : public detail::Filter<SinImageFilter<T...>, itk::SinImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::sin); }
};

template <class... T>
class CosImageFilter : public detail::Filter<CosImageFilter<T...>, itk::CosImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::cos); }
};

template <class... T>
class TanImageFilter : public detail::Filter<TanImageFilter<T...>, itk::TanImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::tan); }
};

template <class... T>
class AsinImageFilter : public detail::Filter<AsinImageFilter<T...>, itk::AsinImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::asin); }
};

template <class... T>
class AcosImageFilter : public detail::Filter<AcosImageFilter<T...>, itk::AcosImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::acos); }
};

template <class... T>
class AtanImageFilter : public detail::Filter<AtanImageFilter<T...>, itk::AtanImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_maths(job, detail::Maths::atan); }
};

template <class... T>
class SigmoidImageFilter : public detail::Filter<SigmoidImageFilter<T...>, itk::SigmoidImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_sigmoid(job, this->GetAlpha(), this->GetBeta(), detail::number(this->GetOutputMinimum()),
                             detail::number(this->GetOutputMaximum()));
  }
};

template <class... T>
class PowImageFilter : public detail::ArithmeticFilter<PowImageFilter<T...>, itk::PowImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::power); }
};

template <class... T>
class Atan2ImageFilter : public detail::ArithmeticFilter<Atan2ImageFilter<T...>, itk::Atan2ImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::angle); }
};

template <class... T>
class AbsoluteValueDifferenceImageFilter
    : public detail::ArithmeticFilter<AbsoluteValueDifferenceImageFilter<T...>,
                                      itk::AbsoluteValueDifferenceImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::absolute_difference); }
};

template <class... T>
class SquaredDifferenceImageFilter
    : public detail::ArithmeticFilter<SquaredDifferenceImageFilter<T...>, itk::SquaredDifferenceImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::squared_difference); }
};

template <class... T>
class AndImageFilter : public detail::ArithmeticFilter<AndImageFilter<T...>, itk::AndImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::bit_and); }
};

template <class... T>
class OrImageFilter : public detail::ArithmeticFilter<OrImageFilter<T...>, itk::OrImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::bit_or); }
};

template <class... T>
class XorImageFilter : public detail::ArithmeticFilter<XorImageFilter<T...>, itk::XorImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { this->Combine(job, detail::Arithmetic::bit_xor); }
};

template <class... T>
class NotImageFilter : public detail::Filter<NotImageFilter<T...>, itk::NotImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_not(job, detail::number(this->GetForegroundValue()), detail::number(this->GetBackgroundValue()));
  }
};

}  // namespace clvox_itk
