#include "itk/plugin/overrides.hpp"

#include "itk/fallback.hpp"
#include "itk/plugin/detach.hpp"
#include "itk/rehearsal.hpp"

clvox_itk::detail::Overrides& clvox_itk::detail::plugin_overrides() {
  static auto* const all = new Overrides;
  return *all;
}

/// What entry.cpp gives ITK as itkLoad().
extern "C" [[gnu::visibility("default")]] itk::ObjectFactoryBase* clvox_itk_new_factory() {
  using namespace clvox_itk::detail;
  if (!environment_says("alone")) set_detaching(run_detached);
  return new_factory(plugin_overrides());
}
