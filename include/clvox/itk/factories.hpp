#pragma once

// Makes the New() of ITK's own classes give clvox's.

#include <typeinfo>

#include "clvox/itk/report.hpp"
#include "clvox/itk/settings.hpp"

namespace itk {
class LightObject;
}  // namespace itk

namespace clvox_itk {

namespace detail {
/// `create` gives a new object with one reference.
CLVOX_ITK_API void add_override(const std::type_info& stock, itk::LightObject* (*create)());
}  // namespace detail

/// Registers an override for each of ITK's filters that the sources which link clvox::itk use: see docs/itk.md. Filters
/// that exist already stay as they are. It opens no device, and where there is none ITK's own code runs. If ITK has no
/// file formats yet, it gets the usual.
CLVOX_ITK_API void register_factories();

/// Registers single classes, such as `clvox_itk::MedianImageFilter<itk::Image<int, 3>, itk::Image<int, 3>>`.
template <class... Filters>
void register_filters() {
  (detail::add_override(typeid(typename Filters::Superclass), &Filters::CreateOverride), ...);
}

/// Undoes every registration.
CLVOX_ITK_API void unregister_factories();

}  // namespace clvox_itk
