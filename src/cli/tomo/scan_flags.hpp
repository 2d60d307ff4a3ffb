#pragma once

// A scan on the command line: its files, its orbit, and what turns its frames into line integrals.

#include "cli/option_flags.hpp"
#include "cli/tomo/orbit_flags.hpp"
#include "tomo/family.hpp"

namespace clvox::cli {

using detail::OpenScan;

class ScanFlags {
 public:
  /// SCAN, and then the flags. They write into this object.
  Parameter scan_parameter();
  std::vector<Parameter> parameters();

  /// Opens the files and checks them against each other, with the centre and the tilt that were given.
  /// `plain` is as --as-is.
  OpenScan open(Run& run, bool plain = false);

 private:
  std::vector<Parameter> input_parameters();
  std::vector<Parameter> step_parameters();
  std::optional<RawLayout> raw_layout() const;
  /// Adds what the flags say of the open beam, the bad pixels and the phase.
  void complete(PreprocessOptions& steps, ScanFiles& files, Run& run) const;

  std::filesystem::path path_;
  OrbitFlags orbit_;
  RawLayout raw_;
  std::int64_t raw_header_{};
  ViewRange pick_;
  std::string flat_, flat_after_, dark_;
  OptionFlags step_flags_{detail::preprocess_options(orbit_.settings.preprocessing)};
  std::optional<double> delta_over_beta_, energy_, distance_;
};

/// detail::set_up() as a part of the run.
detail::PreparedScan prepare(OpenScan scan, Run& run);

}  // namespace clvox::cli
