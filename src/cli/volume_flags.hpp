#pragma once

// A reconstruction on the command line: its grid, and the form in which it is written.

#include "cli/scan_flags.hpp"
#include "tomo/present.hpp"

namespace clvox::cli {

/// The parameters write into the object.
class GridFlags {
 public:
  std::vector<Parameter> parameters();
  Grid grid(const OpenScan& scan) const;

 private:
  Grid centered(const OpenScan& scan) const;

  std::vector<std::int64_t> size_;
  std::vector<double> spacing_, origin_, direction_;
};

class OutputFlags {
 public:
  Parameter file_parameter();
  std::vector<Parameter> parameters();
  const std::filesystem::path& path() const { return path_; }

  /// Throws now what write() would.
  void check(const Grid& volume, Run& run) const;
  void write(detail::Recipe volume, Run& run) const;

 private:
  PresentOptions options() const;

  std::filesystem::path path_;
  PixelType type_{PixelType::float32};
  std::optional<double> water_;
  std::vector<double> window_;
  std::optional<bool> axial_;
};

std::vector<Parameter> fdk_parameters(FdkOptions& options);

}  // namespace clvox::cli
