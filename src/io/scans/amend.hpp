#pragma once

// Joining what a scan's files say and what the user does.

#include "clvox/error.hpp"
#include "clvox/io/reconstruct.hpp"
#include "tomo/preprocess/set_up.hpp"

namespace clvox::detail {

/// The settings contradict each other, or lack something. For the command it is an error of usage.
class SettingsFault : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// Throws SettingsFault for settings of the orbit that cannot go together. `has_geometry` and `has_angles` stand for
/// those two members, so that it can be asked before their files are read.
void check_orbit_settings(const ScanSettings& settings, bool has_geometry, bool has_angles);

/// The geometry of the scan's picked views.
Geometry orbit_of(const ScanInfo& scan, const ScanSettings& settings);
Assumed assumed_of(const ScanInfo& scan, const ScanSettings& settings);

/// Checks the two against each other. `scan_name` is for errors.
OpenScan amended(const ScanFiles& scan, const ScanSettings& settings, const std::string& scan_name, const Call& call);

}  // namespace clvox::detail
