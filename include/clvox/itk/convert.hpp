#pragma once

// Between ITK's images and clvox's. Neither way makes a copy on the host.

#include "clvox/image/call.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/factories.hpp"

namespace clvox_itk {

namespace detail {
CLVOX_ITK_API clvox::AnyImage copy_to_clvox(const Pixels& image, const std::optional<clvox::Context>& context);
CLVOX_ITK_API void copy_to_itk(const clvox::AnyImage& source, const Pixels& target,
                               const std::function<void()>& allocate);
}  // namespace detail

/// Updates the image, and copies its buffered region to the device. Later changes to either do not reach the other. In
/// resident mode the output of a clvox filter does not pass through the host.
/// `context` is by default the one that holds the image, else default_context(). @throws itk::ExceptionObject
template <class Image>
clvox::AnyImage to_clvox(const Image* image, const std::optional<clvox::Context>& context = {}) {
  return detail::copy_to_clvox(detail::pixels_of(image), context);
}
template <class Image>
clvox::AnyImage to_clvox(const itk::SmartPointer<Image>& image, const std::optional<clvox::Context>& context = {}) {
  return to_clvox(image.GetPointer(), context);
}

/// A plain ITK image with the same grid and pixels.
/// @throws itk::ExceptionObject unless the axes, the pixel type and the components are those of Image.
template <class Image>
typename Image::Pointer to_itk(const clvox::AnyImage& image) {
  const typename Image::Pointer result = Image::New();
  detail::copy_to_itk(image, detail::pixels_of(result.GetPointer()), [&] { result->Allocate(); });
  return result;
}

/// Begins a pipeline with a clvox image, which may then stay on the device like the output of any clvox filter.
template <class Image>
class DeviceImageSource : public detail::Filter<DeviceImageSource<Image>, itk::ImageSource<Image>, false> {
 public:
  const char* GetNameOfClass() const override { return "DeviceImageSource"; }

  /// The pixels are read at each run: call Modified() after changing them. It also sets the context.
  void SetImage(const clvox::AnyImage& image) {
    image_ = image;
    this->SetContext(image.context());
  }

 protected:
  void GenerateOutputInformation() override {
    detail::with_itk_errors(GetNameOfClass(), [this] {
      detail::require(image_.has_value(), "it has no image; call SetImage()");
      detail::set_info(detail::pixels_of(this->GetOutput()), image_->info());
    });
  }
  void Describe(detail::Job& job) override {
    job.compute([this](const detail::Images&, const detail::Images& outputs, const clvox::Call& call) {
      outputs[0].buffer().copy_from(image_->buffer(), *call.queue);
    });
  }

 private:
  std::optional<clvox::AnyImage> image_;
};

}  // namespace clvox_itk
