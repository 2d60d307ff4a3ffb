#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "clvox/runtime/buffer.hpp"
#include "clvox/runtime/pixel_type.hpp"

namespace clvox {

/// What one parameter of a kernel is given. Made by reads(), overwrites(), updates(), local() and arguments().
class Argument {
 public:
  /// Global or constant memory. The element type, if known, is checked against the parameter's.
  static Argument memory(const Buffer& buffer, Access access, std::optional<PixelType> element = {}) {
    Argument made(Kind::memory, element);
    made.buffer_ = buffer;
    made.access_ = access;
    return made;
  }
  static Argument local(std::size_t bytes, std::optional<PixelType> element = {}) {
    Argument made(Kind::local, element);
    made.local_bytes_ = bytes;
    return made;
  }
  /// A scalar or a vector of `element`; with no element type, a struct.
  static Argument value(const void* data, std::size_t bytes, std::optional<PixelType> element = {}) {
    Argument made(Kind::value, element);
    made.value_ = std::string(static_cast<const char*>(data), bytes);
    return made;
  }

 private:
  friend detail::Binding;
  enum class Kind { memory, local, value, image, sampler };
  Argument(Kind kind, std::optional<PixelType> element) : kind_(kind), element_(element) {}

  Kind kind_;
  std::optional<PixelType> element_;
  std::optional<Buffer> buffer_;
  Access access_{};
  std::size_t local_bytes_{};
  std::string value_;
  std::shared_ptr<detail::TextureState> texture_;
};

using Arguments = std::vector<Argument>;

namespace detail {

template <class T, class = void>
inline constexpr bool has_fields = false;
template <class T>
inline constexpr bool has_fields<T, std::void_t<decltype(std::declval<const T&>().fields())>> = true;

template <class T, class = void>
inline constexpr bool is_image = false;
template <class T>
inline constexpr bool is_image<T, std::void_t<decltype(std::declval<const T&>().buffer())>> = true;

// cl_float4 and its kin are unions around an array named s.
template <class T, class = void>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<T, std::void_t<decltype(std::declval<const T&>().s[0])>> = std::is_union_v<T>;

template <class T>
constexpr std::optional<PixelType> element_of() {
  if constexpr (std::is_arithmetic_v<T>) {
    return pixel_type_of<T>();
  } else if constexpr (is_vector<T>) {
    return pixel_type_of<std::decay_t<decltype(std::declval<const T&>().s[0])>>();
  } else {
    return std::nullopt;
  }
}

template <bool Marked, class T>
void append(Arguments& list, const T& item, [[maybe_unused]] Access access) {
  if constexpr (std::is_same_v<T, Arguments>) {
    list.insert(list.end(), item.begin(), item.end());
  } else if constexpr (std::is_same_v<T, Argument>) {
    list.push_back(item);
  } else if constexpr (has_fields<T>) {
    std::apply([&](const auto&... field) { (append<Marked>(list, field, access), ...); }, item.fields());
  } else if constexpr (std::is_same_v<T, Buffer> || is_image<T>) {
    static_assert(Marked, "say what the kernel does with it: reads(x), overwrites(x) or updates(x)");
    if constexpr (is_image<T>) {
      list.push_back(Argument::memory(item.buffer(), access, item.type()));
    } else {
      list.push_back(Argument::memory(item, access));
    }
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                  "a kernel takes buffers, images, numbers, OpenCL vectors, plain structs and structs with fields()");
    list.push_back(Argument::value(&item, sizeof(T), element_of<T>()));
  }
}

template <class T>
Arguments marked(const T& item, Access access) {
  Arguments list;
  append<true>(list, item, access);
  return list;
}

}  // namespace detail

/// These three say what a launch does with a buffer or an image, which is what orders it among other commands.
///
/// They also take a struct whose `fields()` returns a tuple, such as `std::tie(x, y, z)`. It fills one kernel
/// parameter per field. A struct whose fields differ in access marks them itself, and is passed as it is.
template <class T>
Arguments reads(const T& item) {
  return detail::marked(item, Access::read);
}
template <class T>
Arguments overwrites(const T& item) {
  return detail::marked(item, Access::overwrite);
}
template <class T>
Arguments updates(const T& item) {
  return detail::marked(item, Access::update);
}

/// Local memory for `count` values of T in each work-group.
template <class T>
Argument local(std::size_t count) {
  return Argument::local(count * sizeof(T), detail::element_of<T>());
}

/// Gathers what Kernel::launch() takes into one list.
template <class... Items>
Arguments arguments(const Items&... items) {
  Arguments list;
  list.reserve(sizeof...(items));
  (detail::append<false>(list, items, Access::read), ...);
  return list;
}

}  // namespace clvox
