#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "clvox/export.hpp"

namespace clvox {

/// The type of one component of a pixel. Computing with float64 needs a device that has doubles.
enum class PixelType { uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64 };

CLVOX_API std::size_t size_of(PixelType type);
/// The enumerator's own name, such as "int16".
CLVOX_API std::string_view name_of(PixelType type);
/// The inverse of name_of(). @throws InvalidArgument listing the names.
CLVOX_API PixelType parse_pixel_type(std::string_view name);

constexpr bool is_floating(PixelType type) { return type == PixelType::float32 || type == PixelType::float64; }

/// The PixelType of a C++ number type.
template <class T>
constexpr PixelType pixel_type_of() {
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool> && sizeof(T) <= 8,
                "pixels are integers of 8 to 64 bits, float or double");
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? PixelType::float32 : PixelType::float64;
  } else if constexpr (sizeof(T) == 1) {
    return std::is_signed_v<T> ? PixelType::int8 : PixelType::uint8;
  } else if constexpr (sizeof(T) == 2) {
    return std::is_signed_v<T> ? PixelType::int16 : PixelType::uint16;
  } else if constexpr (sizeof(T) == 4) {
    return std::is_signed_v<T> ? PixelType::int32 : PixelType::uint32;
  } else {
    return std::is_signed_v<T> ? PixelType::int64 : PixelType::uint64;
  }
}

}  // namespace clvox
