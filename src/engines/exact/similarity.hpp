#pragma once

// The measures of ITK's v4 metrics, and their derivatives.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "clvox/runtime/buffer.hpp"
#include "clvox/runtime/pixel_type.hpp"
#include "clvox/runtime/queue.hpp"
#include "engines/exact/spaces.hpp"

namespace clvox::detail::exact {

struct Samples {
  Space grid{};
  /// If there are none, the grid's pixels are the samples.
  std::vector<std::array<float, 3>> points{};
  /// The fixed image's, or for mutual information the numbers of their bins. A sample with NaN is left out.
  std::vector<double> values{};
  /// For the local correlation: how often each pixel of the grid is the middle of a window.
  std::vector<float> weights{};
  /// Set if the transform begins with a cubic B-spline. `cells` then has the offset of each sample's first control
  /// point, or -1 if it is outside.
  std::optional<Space> spline{};
  std::vector<int> cells{};
};

struct Mask {
  AffineMap to_object{};  ///< From the world to the points of its space.
  Space space{};
  std::vector<std::uint8_t> inside{};
};

struct MovingImage {
  Space space{};
  const void* pixels{};
  /// A component for each axis, which are interpolated. Or `find_gradients` makes them at the first evaluation, of the
  /// pixels' type. With neither, they are central differences of interpolated values.
  const double* gradients{};
  std::function<Buffer(const Buffer& pixels)> find_gradients{};
  std::optional<Mask> mask{};
};

enum class Kind { mean_squares, correlation, local_correlation, mutual_information };

struct Measure {
  Kind kind{};
  PixelType pixel{PixelType::float32};  ///< Of both images. It is a real type.
  PixelType real{PixelType::float64};   ///< That of the transforms, and of the sums in a window.
  Index radius{};                       ///< Of the local correlation.
  /// Of mutual information. A moving value v is in the bin v / bin_size - bin_shift, if it is from `least` to `most`.
  int bins{};
  double bin_size{1};
  double bin_shift{};
  double least{};
  double most{};
};

/// The spline's displacement is added first, and then the maps are applied in turn.
struct Motion {
  std::vector<Vector> controls{};
  std::vector<AffineMap> maps{};
};

/// A sample's force is the derivative of the negated measure by its point in the moving image.
struct Evaluation {
  double value{};
  double samples{};                  ///< Those that were not left out.
  std::vector<double> joint{};       ///< For mutual information: the histogram, with a sum of 1.
  Vector force{};                    ///< The sum of the forces,
  std::array<Vector, 3> moments{};   ///< and of the forces times x, y and z of the samples' points.
  std::vector<Vector> by_control{};  ///< With a spline: the sums of the forces times each control point's weights.
};

/// Holds two images on the device, and compares them under any number of motions.
class Comparer {
 public:
  /// It copies all that it is given. @throws InvalidArgument for a pixel that is not finite, or sizes beyond its
  /// limits.
  CLVOX_PRIVATE_API Comparer(const Queue& queue, const Measure& measure, const Samples& samples,
                             const MovingImage& moving);
  Comparer(const Comparer&) = delete;
  Comparer& operator=(const Comparer&) = delete;
  CLVOX_PRIVATE_API ~Comparer();

  /// It waits for the device. @throws InvalidArgument if the measure is not defined, as when the images do not overlap.
  CLVOX_PRIVATE_API Evaluation evaluate(const Motion& motion, bool with_forces);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace clvox::detail::exact
