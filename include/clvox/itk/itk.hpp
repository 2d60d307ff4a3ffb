#pragma once

// Every class. The header of one family compiles much faster.

#include "clvox/itk/arithmetic.hpp"
#include "clvox/itk/canny.hpp"
#include "clvox/itk/convert.hpp"
#include "clvox/itk/convolution.hpp"
#include "clvox/itk/custom_filter.hpp"
#include "clvox/itk/denoising.hpp"
#include "clvox/itk/fronts.hpp"
#include "clvox/itk/gaussian.hpp"
#include "clvox/itk/geometry.hpp"
#include "clvox/itk/histogram.hpp"
#include "clvox/itk/intensity.hpp"
#include "clvox/itk/labels.hpp"
#include "clvox/itk/maths.hpp"
#include "clvox/itk/morphology.hpp"
#include "clvox/itk/recursive.hpp"
#include "clvox/itk/registration.hpp"
#include "clvox/itk/registration/bias.hpp"
#include "clvox/itk/registration/fields.hpp"
#include "clvox/itk/registration/metrics.hpp"
#include "clvox/itk/resample.hpp"
#include "clvox/itk/segmentation.hpp"
#include "clvox/itk/statistics.hpp"
#include "clvox/itk/threshold.hpp"
#include "clvox/itk/tomography.hpp"
#include "clvox/itk/watershed.hpp"

namespace clvox_itk {

/// Registers the usual classes for one itk::Image of scalars, for code that cannot be compiled with clvox::itk. It
/// instantiates about a hundred of ITK's classes, so give it a source file of its own, or name the few that you need to
/// register_filters().
template <class Image>
void register_factories_for() {
  detail::register_arithmetic<Image>();
  detail::register_convolution<Image>();
  detail::register_denoising<Image>();
  detail::register_gaussian<Image>();
  detail::register_geometry<Image>();
  detail::register_intensity<Image>();
  detail::register_morphology<Image>();
  detail::register_recursive<Image>();
  detail::register_registration<Image>();
  detail::register_resample<Image>();
  detail::register_segmentation<Image>();
  detail::register_statistics<Image>();
  detail::register_threshold<Image>();
}

}  // namespace clvox_itk
