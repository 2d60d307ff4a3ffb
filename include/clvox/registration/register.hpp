#pragma once

#include <optional>
#include <vector>

#include "clvox/filters/transform.hpp"
#include "clvox/image/call.hpp"

// Finds the transform that brings one image onto another. The images have one component and two or three axes, and may
// differ in grid, pixel type and contrast. Pixels that are NaN or infinite are left out. The same input gives the same
// bytes on the same device. These functions wait for the device, and use neither `call.out` nor `call.type`.
namespace clvox {

/// A kind of transform. Each has all the freedom of those before it.
enum class Stage {
  translation,  ///< A shift.
  rigid,        ///< A shift and a rotation.
  similarity,   ///< Those and one scale.
  affine,       ///< Any linear map and a shift.
  deformable,   ///< A smooth displacement field that does not fold.
};

/// How the likeness of two images is measured.
enum class Metric {
  automatic,           ///< Mutual information for the linear stages, and local correlation for the deformable one.
  mean_squares,        ///< The mean squared difference. The same tissue must have the same value in both.
  correlation,         ///< The squared correlation of all values.
  local_correlation,   ///< The mean squared correlation within windows about six pixels wide.
  mutual_information,  ///< In nats, from a joint histogram of 32 x 32 bins.
};

/// What register_images() finds, and how.
struct RegisterOptions {
  /// Each starts from the one before, so they are in the order of Stage.
  std::vector<Stage> stages{Stage::rigid, Stage::affine, Stage::deformable};
  Metric metric{Metric::automatic};  ///< For all stages.
  /// Only pixels where a mask is not 0 are compared. A mask may have a grid of its own.
  std::optional<AnyImage> fixed_mask{};
  std::optional<AnyImage> moving_mask{};  ///< Likewise.
  Transform initial{};                    ///< Where to start. The result includes it.
  /// Whether to try many shifts and rotations for the start. Unset: unless `initial` is given.
  std::optional<bool> search{};
  /// The most iterations at each level of the deformable stage, the finest last. Empty: as many levels as suit the
  /// image, with 100 iterations, and 20 at the finest.
  std::vector<int> iterations{};
  /// A deformable level ends when five iterations improve the metric by less than this share. 0: it never ends early.
  double tolerance{0.002};
  double smoothness{1};  ///< More gives a stiffer field, and less one that follows finer detail.
  bool fit_memory{};     ///< Whether to shrink images that are too large for the device, and not to refuse them.
};

/// How one level of the pyramid ended.
struct RegistrationLevel {
  Stage stage{};     ///< The stage that it belongs to.
  double spacing{};  ///< About the size of its pixels.
  int iterations{};  ///< How many it took.
  double metric{};   ///< Mean squares fall as the images match better, and the other metrics rise.
};

/// A transform, and the means to judge it.
struct Registration {
  /// From the fixed image's points to the moving one's, so that resample() brings the moving image onto the fixed.
  Transform transform{};
  std::vector<RegistrationLevel> levels{};  ///< In the order in which they ran.
  double overlap{};  ///< The share of the fixed image, or of its mask, that falls in the moving one, or its mask.
  double least_jacobian{};  ///< The least factor by which the transform changes a volume in the fixed image.
};

/// Registers `moving` to `fixed`. It is `register` in Python and in the command.
/// @throws InvalidArgument if an image is constant, a mask is empty, no start makes the images overlap, or an option is
/// out of range; Error if the run diverges or the images have nothing in common; OutOfMemory with what it takes.
CLVOX_API Registration register_images(const AnyImage& fixed, const AnyImage& moving,
                                       const RegisterOptions& options = {}, const Call& call = {});

/// Which volume of a series the others are registered to, and how.
struct RegisterSeriesOptions {
  int reference{};  ///< Its number, from 0.
  /// The fixed mask is the reference's. By default there is one stage, which is rigid.
  RegisterOptions registration{{Stage::rigid}};
};

/// Registers each volume to one of them, to correct motion or drift. The reference's own transform is the identity.
/// @throws As register_images() does, with the volume's number.
CLVOX_API std::vector<Registration> register_series(const std::vector<AnyImage>& volumes,
                                                    const RegisterSeriesOptions& options = {}, const Call& call = {});

/// A shift between two images.
struct PhaseCorrelation {
  /// Physical, with a value per axis. As a translation it takes the fixed image's points to the moving one's.
  std::vector<double> shift{};
  std::vector<double> pixels{};  ///< The same from index to index: what is at i in the fixed image is at i + pixels.
  double peak{};                 ///< 1 for images that are equal but for the shift, and near 0 for unrelated ones.
};

/// Finds a shift of up to half the images' size, to a twentieth of a pixel, from the phases of their spectra.
/// @throws InvalidArgument if an image is constant, or they differ in spacing or direction.
CLVOX_API PhaseCorrelation phase_correlation(const AnyImage& fixed, const AnyImage& moving, const Call& call = {});

}  // namespace clvox
