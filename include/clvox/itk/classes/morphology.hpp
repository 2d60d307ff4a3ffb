#pragma once

// Morphology. A structuring element of any class runs on the device if its pixels make a box, a ball or a cross.

#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

namespace detail {

template <class Element>
Job& describe_morphology(Job& job, const char* operation, const Element& element) {
  job.run(operation).copies();
  set_element(job, numbers(element.GetRadius()), Numbers(element.Begin(), element.End()));
  return job;
}

template <class Derived, class Stock>
class MorphologyFilter : public Filter<Derived, Stock> {
 protected:
  /// Both ITK and the device take the element line by line, or axis by axis.
  Effort GetEffort() override {
    double sides = 0;
    for (const double radius : numbers(this->GetKernel().GetRadius())) sides += 2 * radius + 1;
    return {sides};
  }
};

}  // namespace detail

template <class... T>
class GrayscaleDilateImageFilter
    : public detail::MorphologyFilter<GrayscaleDilateImageFilter<T...>, itk::GrayscaleDilateImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using Limits = itk::NumericTraits<decltype(this->GetBoundary())>;
    detail::require(this->GetBoundary() == Limits::NonpositiveMin(), "it has a boundary value");
    detail::describe_morphology(job, "dilate", this->GetKernel());
  }
};

template <class... T>
class GrayscaleErodeImageFilter
    : public detail::MorphologyFilter<GrayscaleErodeImageFilter<T...>, itk::GrayscaleErodeImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    using Limits = itk::NumericTraits<decltype(this->GetBoundary())>;
    detail::require(this->GetBoundary() == Limits::max(), "it has a boundary value");
    detail::describe_morphology(job, "erode", this->GetKernel());
  }
};

template <class... T>
class GrayscaleMorphologicalOpeningImageFilter
    : public detail::MorphologyFilter<GrayscaleMorphologicalOpeningImageFilter<T...>,
                                      itk::GrayscaleMorphologicalOpeningImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetSafeBorder(), "it has no safe border");
    detail::describe_morphology(job, "open", this->GetKernel()).set("thin_is_border", true);
  }
};

template <class... T>
class GrayscaleMorphologicalClosingImageFilter
    : public detail::MorphologyFilter<GrayscaleMorphologicalClosingImageFilter<T...>,
                                      itk::GrayscaleMorphologicalClosingImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetSafeBorder(), "it has no safe border");
    detail::describe_morphology(job, "close", this->GetKernel()).set("thin_is_border", true);
  }
};

template <class... T>
class WhiteTopHatImageFilter
    : public detail::MorphologyFilter<WhiteTopHatImageFilter<T...>, itk::WhiteTopHatImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetSafeBorder(), "it has no safe border");
    detail::describe_morphology(job, "white-top-hat", this->GetKernel()).set("thin_is_border", true);
  }
};

template <class... T>
class BlackTopHatImageFilter
    : public detail::MorphologyFilter<BlackTopHatImageFilter<T...>, itk::BlackTopHatImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetSafeBorder(), "it has no safe border");
    detail::describe_morphology(job, "black-top-hat", this->GetKernel()).set("thin_is_border", true);
  }
};

template <class... T>
class BinaryDilateImageFilter
    : public detail::MorphologyFilter<BinaryDilateImageFilter<T...>, itk::BinaryDilateImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(!this->GetBoundaryToForeground(), "its boundary is foreground");
    detail::describe_morphology(job, "binary-dilate", this->GetKernel())
        .set("foreground_value", this->GetForegroundValue());
  }
};

template <class... T>
class BinaryErodeImageFilter
    : public detail::MorphologyFilter<BinaryErodeImageFilter<T...>, itk::BinaryErodeImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetBoundaryToForeground(), "its boundary is background");
    detail::describe_morphology(job, "binary-erode", this->GetKernel())
        .set("foreground_value", this->GetForegroundValue())
        .set("background_value", this->GetBackgroundValue());
  }
};

template <class... T>
class BinaryMorphologicalOpeningImageFilter
    : public detail::MorphologyFilter<BinaryMorphologicalOpeningImageFilter<T...>,
                                      itk::BinaryMorphologicalOpeningImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_morphology(job, "binary-open", this->GetKernel())
        .set("foreground_value", this->GetForegroundValue())
        .set("background_value", this->GetBackgroundValue());
  }
};

template <class... T>
class BinaryMorphologicalClosingImageFilter
    : public detail::MorphologyFilter<BinaryMorphologicalClosingImageFilter<T...>,
                                      itk::BinaryMorphologicalClosingImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetSafeBorder(), "it has no safe border");
    detail::describe_morphology(job, "binary-close", this->GetKernel())
        .set("thin_is_border", true)
        .set("foreground_value", this->GetForegroundValue());
  }
};

}  // namespace clvox_itk
