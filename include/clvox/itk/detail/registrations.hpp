#pragma once

// What the lists of register_factories_for() are written with.

#include <itkImage.h>

#include <type_traits>

#include "clvox/image/call.hpp"
#include "clvox/itk/factories.hpp"

namespace clvox_itk::detail {

/// The images that the factories pair with an input.
template <class Image>
using FloatImage = itk::Image<float, Image::ImageDimension>;
template <class Image>
using ByteImage = itk::Image<unsigned char, Image::ImageDimension>;
template <class Image>
constexpr bool is_real = std::is_floating_point_v<typename Image::PixelType>;

template <class Image, template <class...> class... Filters>
void register_to_same() {
  register_filters<Filters<Image, Image>...>();
}
template <class Image, template <class...> class... Filters>
void register_to_float() {
  register_filters<Filters<Image, FloatImage<Image>>...>();
}
template <class Image, template <class...> class... Filters>
void register_to_bytes() {
  register_filters<Filters<Image, ByteImage<Image>>...>();
}
template <class Image, template <class...> class... Filters>
void register_to_same_and_float() {
  register_to_same<Image, Filters...>();
  register_to_float<Image, Filters...>();
}

}  // namespace clvox_itk::detail
