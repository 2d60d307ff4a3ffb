#pragma once

// From what a scanner wrote to a volume, as the command does it.

#include <filesystem>
#include <optional>
#include <vector>

#include "clvox/io/scan_file.hpp"
#include "clvox/tomo/fdk.hpp"

namespace clvox {

/// Amends what a scan's files say. A member that is left as it is changes nothing. Each has the name of its flag in the
/// command, by which errors call it. Lists and arcs are about all the views, also if only some were picked.
struct ScanSettings {
  std::optional<Geometry> geometry{};    ///< The whole orbit. None of the members up to `out_of_plane` can go with it.
  std::optional<double> sid{};           ///< From the source to the axis.
  std::optional<double> sdd{};           ///< From the source to the detector. 0 means parallel rays.
  bool parallel{};                       ///< The rays are parallel.
  std::vector<double> angles{};          ///< Of each view, in degrees.
  bool radians{};                        ///< The scan's own angles are radians, although they do not say so.
  std::optional<double> arc{};           ///< What the views span in even steps. Negative: backwards.
  bool inclusive{};                      ///< The last view is at the arc's end, and not a step before it.
  std::optional<double> first_angle{};   ///< Is added to every angle.
  bool reverse{};                        ///< The angles count the other way.
  std::optional<double> offset_x{};      ///< As in CircularView. It sets the mean of values that vary by view.
  std::optional<double> offset_y{};      ///< The same.
  std::optional<double> in_plane{};      ///< The same.
  std::optional<double> out_of_plane{};  ///< The same.
  bool flip_u{};                         ///< The frames are mirrored from left to right.
  bool flip_v{};                         ///< The frames are mirrored from top to bottom.
  std::vector<double> pixel{};           ///< The distance between the pixels: one value, or those of u and v.

  std::optional<double> center{};  ///< As in RotationAxis. Unset: it is found, unless something else places the axis.
  std::optional<double> tilt{};    ///< As in RotationAxis. Unset: it is found if the centre is.
  bool find_center{};              ///< Finds it in any case, as `--center auto` does.
  bool find_tilt{};                ///< Finds it in any case, as `--tilt auto` does.
  bool find_offset{};              ///< As AlignOptions::offset, and `--offset-y auto`.
  bool drift{};                    ///< As in AlignOptions.

  /// What it leaves unset comes from the scan: the flats, darks, exposures, crop and hardening, and an energy of 0 or
  /// no distance in `paganin`.
  PreprocessOptions preprocessing{};
};

/// A scan's line integrals, and their geometry: preprocess() with all that the files say, the checks of the orbit, and
/// align(). Both go to fdk(), or to a Projector and a solver.
/// @throws InvalidArgument as those do, or if neither the files nor the settings give the orbit or the open beam.
CLVOX_IO_API Projections line_integrals(const ScanFiles& scan, const ScanSettings& settings = {},
                                        const Call& call = {});

/// All that reconstruct() can be told.
struct ReconstructOptions {
  ScanFileOptions files{};       ///< For open_scan().
  ScanSettings settings{};       ///< For line_integrals().
  std::optional<Grid> volume{};  ///< Unset: the field of view.
  FdkOptions fdk{};              ///< For fdk().
};

/// open_scan(), line_integrals() and fdk() in one call. @throws IoError and InvalidArgument as those do.
CLVOX_IO_API AnyImage reconstruct(const Context& context, const std::filesystem::path& path,
                                  const ReconstructOptions& options = {}, const Call& call = {});

}  // namespace clvox
