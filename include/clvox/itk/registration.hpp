#pragma once

// The classes of classes/registration.hpp, with the headers of ITK that they need.

#include <itkDemonsRegistrationFilter.h>

#include "clvox/filters/demons.hpp"
#include "clvox/itk/classes/registration.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_registration() {
  using Field = itk::Image<itk::Vector<float, Image::ImageDimension>, Image::ImageDimension>;
  if constexpr (is_real<Image>) register_filters<DemonsRegistrationFilter<Image, Image, Field>>();
}

}  // namespace clvox_itk::detail
