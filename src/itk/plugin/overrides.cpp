#include "itk/plugin/overrides.hpp"

clvox_itk::detail::Overrides& clvox_itk::detail::plugin_overrides() {
  static auto* const all = new Overrides;
  return *all;
}

/// What entry.cpp gives ITK as itkLoad().
extern "C" [[gnu::visibility("default")]] itk::ObjectFactoryBase* clvox_itk_new_factory() {
  return clvox_itk::detail::new_factory(clvox_itk::detail::plugin_overrides());
}
