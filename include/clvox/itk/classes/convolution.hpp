#pragma once

// Convolution and deconvolution.

#include "clvox/itk/detail/boundary.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

namespace detail {

template <class Convolution>
void describe_convolution(Job& job, const char* operation, Convolution& filter) {
  job.run(operation)
      .cropped()
      .input(pixels_of(filter.GetKernelImage()), "kernel")
      .set("normalize", filter.GetNormalize());
  set_boundary(job.truncates(), filter.GetBoundaryCondition());
}

template <class Convolution>
double kernel_pixels(const Convolution& filter) {
  const auto* kernel = filter.GetKernelImage();
  return kernel != nullptr ? static_cast<double>(kernel->GetLargestPossibleRegion().GetNumberOfPixels()) : 1;
}

}  // namespace detail

template <class... T>
class ConvolutionImageFilter : public detail::Filter<ConvolutionImageFilter<T...>, itk::ConvolutionImageFilter<T...>> {
 protected:
  detail::Effort GetEffort() override { return {detail::kernel_pixels(*this)}; }
  void Describe(detail::Job& job) override { detail::describe_convolution(job, "convolve", *this); }
};

template <class... T>
class FFTConvolutionImageFilter
    : public detail::Filter<FFTConvolutionImageFilter<T...>, itk::FFTConvolutionImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { detail::describe_convolution(job, "fft-convolve", *this); }
};

template <class... T>
class RichardsonLucyDeconvolutionImageFilter
    : public detail::Filter<RichardsonLucyDeconvolutionImageFilter<T...>,
                            itk::RichardsonLucyDeconvolutionImageFilter<T...>> {
  using Stock = itk::RichardsonLucyDeconvolutionImageFilter<T...>;

 public:
  unsigned int GetIteration() const override { return this->RanOnDevice() ? iterations_ : Stock::GetIteration(); }

 protected:
  detail::Effort GetEffort() override { return {1, static_cast<double>(this->GetNumberOfIterations())}; }
  void Describe(detail::Job& job) override {
    detail::require(!this->HasObserver(itk::IterationEvent()) && !this->GetStopIteration(),
                    "its iterations are observed or stopped");
    detail::require(this->GetOutputRegionMode() == Stock::OutputRegionModeEnum::SAME,
                    "its output region is the valid one");
    detail::describe_convolution(job, "richardson-lucy", *this);
    job.set("plain", true)
        .set("iterations", this->GetNumberOfIterations())
        .set("greatest_prime_factor", this->GetSizeGreatestPrimeFactor());
    detail::require_same_padding(job, detail::number(this->GetSizeGreatestPrimeFactor()));
    job.then([this](const detail::Numbers&) { iterations_ = this->GetNumberOfIterations(); });
  }

 private:
  unsigned int iterations_{};
};

}  // namespace clvox_itk
