#pragma once

#include <optional>

#include "clvox/filters/transform.hpp"
#include "clvox/image/call.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox {

struct DrrOptions {
  double water{0.02};       ///< Water's attenuation per unit length. This is its value per mm near 65 keV.
  double threshold{-1000};  ///< Voxels below so many Hounsfield units count as empty, as does NaN.
};

/// Digitally reconstructed radiographs of one CT volume, which stays on the device between them.
///
/// It keeps two float32 copies of the volume and not the CT itself. Copies of the object share them.
class CLVOX_API Drr {
 public:
  /// `ct` is in Hounsfield units, of any pixel type. A voxel's attenuation is water · (1 + HU / 1000), and at least 0.
  /// `call.out` and `call.type` are not used. @throws InvalidArgument unless it has three axes and one component.
  explicit Drr(const AnyImage& ct, const DrrOptions& options = {}, const Call& call = {});

  /// The attenuation's line integrals, as forward_project() gives them. exp(-result) is the light that passes.
  ///
  /// `pose` takes the geometry's points to the CT's, as in resample(): its offset is the point of the CT that lies at
  /// the isocentre. @throws InvalidArgument unless it is affine and of three axes.
  AnyImage render(const Geometry& geometry, const Grid& detector, const Transform& pose = {},
                  const Call& call = {}) const;

 private:
  AnyImage attenuation_;
  std::optional<Buffer> turned_;
};

}  // namespace clvox
