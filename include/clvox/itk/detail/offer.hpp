#pragma once

// How an override that the compiler has built becomes known to the factory.

#include <itkImage.h>
#include <itkObjectFactoryBase.h>
#include <itkVectorImage.h>

#include <type_traits>
#include <typeinfo>

#include "clvox/export.hpp"

namespace clvox_itk::detail {

/// While it lives, register_factories() covers the class `stock`. `create` gives a new object with one reference.
class CLVOX_ITK_API Offer {
 public:
  Offer(const std::type_info& stock, itk::LightObject* (*create)());
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;
  ~Offer();

 private:
  const char* name_;
  itk::LightObject* (*create_)();
};

template <class Ours>
inline const Offer offer_of{typeid(typename Ours::Superclass), &Ours::CreateOverride};

/// Create() does just what ITK's does, so it does not matter if the linker prefers the copy in a library that was
/// compiled without clvox. Naming the offer is what builds it.
template <class Stock, class Ours, bool Suits>
class OfferingFactory : public itk::ObjectFactoryBase {
 public:
  static typename Stock::Pointer Create() {
    if constexpr (Suits) static_cast<void>(&offer_of<Ours>);
    const itk::LightObject::Pointer object = CreateInstance(typeid(Stock).name());
    return dynamic_cast<Stock*>(object.GetPointer());
  }
};

// The rest says which template arguments get an override. Others, such as adaptors or complex pixels, keep ITK's class.

template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, long double>;

/// A number, or an itk::FixedArray of them such as a vector, a colour or a tensor.
template <class Pixel, class = void>
inline constexpr bool is_numbers = is_number<Pixel>;
template <class Pixel>
inline constexpr bool is_numbers<Pixel, std::void_t<typename Pixel::ValueType, decltype(Pixel::Length)>> =
    is_number<typename Pixel::ValueType>&&
        std::is_base_of_v<itk::FixedArray<typename Pixel::ValueType, Pixel::Length>, Pixel>;

/// An argument that is no image, such as a structuring element, does not matter.
template <class Argument>
struct Holds {
  static constexpr bool scalars = !std::is_base_of_v<itk::DataObject, Argument>;
  static constexpr bool numbers = scalars;
};
template <class Pixel, unsigned Axes>
struct Holds<itk::Image<Pixel, Axes>> {
  static constexpr bool numbers = (Axes == 2 || Axes == 3) && is_numbers<Pixel>;
  static constexpr bool scalars = numbers && is_number<Pixel>;
};
template <class Component, unsigned Axes>
struct Holds<itk::VectorImage<Component, Axes>> {
  static constexpr bool numbers = Holds<itk::Image<Component, Axes>>::scalars;
  static constexpr bool scalars = false;
};

template <class... Arguments>
inline constexpr bool has_scalars = (Holds<Arguments>::scalars && ...);
template <class... Arguments>
inline constexpr bool has_numbers = (Holds<Arguments>::numbers && ...);

template <class... Arguments>
inline constexpr bool has_real_output = false;
template <class In, class Out>
inline constexpr bool has_real_output<In, Out> =
    has_scalars<In, Out>&& std::is_floating_point_v<typename Out::PixelType>;

}  // namespace clvox_itk::detail
