#pragma once

// ITK's images without their types, for the code that is compiled once.

#include <itkImage.h>
#include <itkVectorImage.h>

#include <functional>
#include <optional>
#include <type_traits>

#include "clvox/itk/detail/declarations.hpp"

namespace clvox_itk::detail {

struct Pixels {
  const itk::DataObject* image{};
  std::optional<clvox::PixelType> type{};  ///< Of a component. Unset if clvox has none like it.
  const void* (*data)(const itk::DataObject& image){};
};

template <class Image>
using ComponentOf = typename itk::NumericTraits<typename Image::PixelType>::ValueType;

/// Adaptors and label maps have no buffer of their pixels.
template <class Image, class Component = ComponentOf<Image>>
constexpr bool has_plain_pixels =
    std::is_arithmetic_v<Component> && !std::is_same_v<Component, bool> && sizeof(Component) <= 8 &&
    (std::is_base_of_v<itk::Image<typename Image::PixelType, Image::ImageDimension>, Image> ||
     std::is_base_of_v<itk::VectorImage<Component, Image::ImageDimension>, Image>);

template <class Image>
Pixels pixels_of(const Image* image) {
  if constexpr (has_plain_pixels<Image>) {
    return {image, clvox::pixel_type_of<ComponentOf<Image>>(), [](const itk::DataObject& object) -> const void* {
              return static_cast<const Image&>(object).GetBufferPointer();
            }};
  } else {
    return {image};
  }
}

/// The grid of an image's largest possible region. @throws clvox::InvalidArgument if clvox has none like it.
CLVOX_ITK_API clvox::Grid grid_of(const itk::DataObject& image);
CLVOX_ITK_API void set_grid(itk::DataObject& image, const clvox::Grid& grid);
/// The same, and the number of components. @throws clvox::InvalidArgument if the image cannot hold such pixels.
CLVOX_ITK_API void set_info(const Pixels& image, const clvox::ImageInfo& info);

/// Runs `action`, and turns clvox's errors into ITK's, in the name of `caller`.
CLVOX_ITK_API void with_itk_errors(const char* caller, const std::function<void()>& action);

}  // namespace clvox_itk::detail
