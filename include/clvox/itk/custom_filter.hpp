#pragma once

#include "clvox/image/call.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/factories.hpp"
#include "clvox/runtime/kernel_manager.hpp"

namespace clvox_itk {

namespace detail {
using Enqueue = std::function<void(const Images&, const clvox::AnyImage&, const clvox::Queue&)>;
CLVOX_ITK_API void describe_custom(Job& job, const std::optional<Numbers>& reach, Enqueue enqueue);
}  // namespace detail

/// The base of an ITK filter around your own kernels. `Derived` is your class, and gets New() and Pointer from it.
/// Transfers, residency, streaming, the report and the translation of errors are as for clvox's own filters.
template <class Derived, class In, class Out = In>
class DeviceImageFilter : public detail::Filter<Derived, itk::ImageToImageFilter<In, Out>, false> {
 public:
  const char* GetNameOfClass() const override { return "DeviceImageFilter"; }

 protected:
  /// Launches, on `queue`, what fills `output` from the filter's indexed inputs. It need not wait.
  virtual void Enqueue(const std::vector<clvox::AnyImage>& inputs, const clvox::AnyImage& output,
                       const clvox::Queue& queue) = 0;

  /// How many pixels around its own an output pixel reads, if all the images are of one size. Enqueue() then gets
  /// chunks with that margin, each with its own start index, and treats them as whole images. Unset: it cannot stream.
  virtual std::optional<typename In::SizeType> GetReach() const { return std::nullopt; }

 private:
  void Describe(detail::Job& job) final {
    for (unsigned i = 1; i < this->GetNumberOfIndexedInputs(); ++i) {
      job.input(detail::pixels_of(this->template InputImage<In>(i)));
    }
    const auto reach = GetReach();
    detail::describe_custom(job, reach ? std::optional(detail::numbers(*reach)) : std::nullopt,
                            [this](const auto&... arguments) { Enqueue(arguments...); });
  }
};

}  // namespace clvox_itk
