#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clvox/image/call.hpp"
#include "clvox/tomo/preprocess.hpp"

namespace clvox {

/// What a file with no header holds.
struct RawLayout {
  std::vector<std::int64_t> size{};  ///< Columns, rows and, if the file's length is not to say it, frames.
  PixelType type{PixelType::uint16};
  std::uint64_t header_bytes{};  ///< To skip at the start of each file.
  bool big_endian{};
};

/// Every `step`-th view from `first` up to, but without, `end`. Views count from 0.
struct ViewRange {
  std::int64_t first{};               ///< The first that is taken.
  std::optional<std::int64_t> end{};  ///< Unset: the number of views.
  std::int64_t step{1};               ///< At least 1.
};

struct ScanFileOptions {
  std::optional<RawLayout> raw{};
  /// The number of all views, if it is known. A gap in the frames' numbers is refused unless there are that many.
  std::optional<std::int64_t> views{};
  std::function<void(const Notice&)> notify{};  ///< Told which files were taken for what.
  ViewRange pick{};                             ///< The other views are left out.
};

/// What a frame of a scan is used as.
enum class FrameKind { view, flat, dark, left_out };

/// All that a scan's files say, beside their pixels. Lists by view hold the views that were picked.
struct ScanInfo {
  std::optional<double> flat_level{};  ///< The counts of the open beam, where the scanner has applied the flats.
  std::vector<double> angles{};        ///< In degrees, from files that give no more of the geometry.
  std::optional<Geometry> geometry{};  ///< A scanner's lengths are millimetres.
  std::vector<std::filesystem::path> files{};  ///< Those that were read.
  bool has_detector{};    ///< Whether the format keeps an origin and a spacing, so that the grid is more than a guess.
  bool has_pixel_size{};  ///< Whether the files or their geometry say how far apart the pixels are.
  std::vector<double> hardening{};   ///< The scanner's correction, for PreprocessOptions.
  std::optional<double> energy{};    ///< In keV, for PaganinOptions.
  std::optional<double> distance{};  ///< From the object to the detector, in millimetres.

  std::string format{};               ///< Such as "NXtomo" or "Bruker". Empty for images that say nothing of a scan.
  std::vector<FrameKind> frames{};    ///< Those that hold the views, and then the flats and darks of other files.
  std::int64_t all_views{};           ///< How many there were to pick from.
  std::vector<std::size_t> picked{};  ///< The number of each view among those.
  std::vector<double> flat_times{};   ///< As in PreprocessOptions.
  std::vector<double> flat_angles{};  ///< As in PreprocessOptions.
  std::vector<double> exposures{};    ///< As in PreprocessOptions.
  std::optional<DetectorBox> crop{};  ///< The part of the detector that measures.
  std::optional<double> voltage{};    ///< The tube's, in kV.
  bool flip_u{};                      ///< With `angles`: the frames are mirrored from left to right.
  bool flip_v{};                      ///< With `angles`: the frames are mirrored from top to bottom.
  bool has_axis{};                    ///< Whether the scanner has measured where the axis lies on the detector.
  bool has_sense{true};               ///< False if the views are to decide which way `geometry` turns.
};

/// A scan that is open.
struct ScanFiles : ScanInfo {
  /// One view per slice. The pixels stay in the files, as with open_image(). A detector with no origin is centred.
  AnyImage projections;
  std::optional<AnyImage> flats{};  ///< Frames of the open beam.
  std::optional<AnyImage> darks{};  ///< Frames without the beam.
};

/// Opens what a scanner wrote, or its folder: NXtomo, Data Exchange, a Bruker .log, a Nikon .xtekct, or Elekta's or
/// Varian's frames. It also opens a stack, a sinogram, or a folder or pattern of frames. In a folder, series with names
/// such as flat, ob, dark and dc are the flats and the darks. A pixel size that the files state becomes the spacing,
/// in millimetres.
/// @throws IoError naming a file that is missing, damaged or unlike the others, or the field that contradicts them.
CLVOX_IO_API ScanFiles open_scan(const Context& context, const std::filesystem::path& path,
                                 const ScanFileOptions& options = {});

/// Reads a file, folder or pattern of frames as they are, such as flats. @throws IoError
CLVOX_IO_API AnyImage read_frames(const Context& context, const std::filesystem::path& path,
                                  const std::optional<RawLayout>& raw = {});

}  // namespace clvox
