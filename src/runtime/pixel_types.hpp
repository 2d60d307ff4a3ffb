#pragma once

// Pixel types as the library's own code needs them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "clvox/runtime/pixel_type.hpp"

namespace clvox::detail {

/// Such as "ushort".
std::string_view opencl_name(PixelType type);
std::optional<PixelType> from_opencl_name(std::string_view name);

/// The unsigned type of the same size.
inline PixelType unsigned_type(PixelType type) {
  const std::size_t size = size_of(type);
  return size == 1   ? PixelType::uint8
         : size == 2 ? PixelType::uint16
         : size == 4 ? PixelType::uint32
                     : PixelType::uint64;
}

/// Calls `function` with a zero of the C++ type that `type` stands for.
template <class Function>
decltype(auto) visit_type(PixelType type, Function&& function) {
  switch (type) {
    case PixelType::uint8: return function(std::uint8_t{});
    case PixelType::int8: return function(std::int8_t{});
    case PixelType::uint16: return function(std::uint16_t{});
    case PixelType::int16: return function(std::int16_t{});
    case PixelType::uint32: return function(std::uint32_t{});
    case PixelType::int32: return function(std::int32_t{});
    case PixelType::uint64: return function(std::uint64_t{});
    case PixelType::int64: return function(std::int64_t{});
    case PixelType::float32: return function(float{});
    case PixelType::float64: break;
  }
  return function(double{});
}

}  // namespace clvox::detail
