#pragma once

// A scan's geometry from the command line.

#include "cli/command.hpp"
#include "clvox/tomo/geometry_file.hpp"
#include "io/scans/amend.hpp"

namespace clvox::cli {

/// Takes "auto", which sets `automatic`, and passes any other value on.
std::function<void(std::string_view)> or_auto(std::function<void(std::string_view)> take, bool& automatic);

class OrbitFlags {
 public:
  /// The flags of the orbit, which write into this object.
  std::vector<Parameter> parameters();

  /// Reads the files that the flags name into the settings, and says how many views they have, if they do.
  std::optional<std::int64_t> read_files();
  /// The file that gives the number of views.
  std::string source() const { return (file_.empty() ? angles_file_ : file_).string(); }

  ScanSettings settings;

 private:
  std::filesystem::path file_;
  GeometryFileOptions file_options_;
  std::filesystem::path angles_file_;
};

}  // namespace clvox::cli
