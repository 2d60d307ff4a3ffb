#pragma once

// An image as registration sees it: floats that mostly lie from 0 to 1, NaN where it is left out, at several spacings.

#include <deque>
#include <optional>
#include <string>

#include "registration/launcher.hpp"

namespace clvox::detail::matching {

using Matrix3 = std::array<Vector, 3>;

/// The space in which an image is registered. That of a single slice is its plane, whatever its direction.
struct WorkingSpace {
  int axes{};
  Index size{};             ///< Without the axis across a slice.
  AffineMap from_index{};   ///< From indices within `size` to the space.
  AffineMap to_physical{};  ///< A rotation and a shift.
};

/// A slice that is parallel to that of `other` gets the same axes.
WorkingSpace working_space(const Grid& grid, const WorkingSpace* other = nullptr);

struct PyramidLevel {
  Buffer values;
  Index size;
  Index factor;        ///< The pixels of the image in one of the level's.
  AffineMap to_space;  ///< From its indices.

  Vector spacing() const;
};

/// The centre and the covariance of some weights.
struct Spread {
  Vector center{};
  Matrix3 covariance{};

  double radius() const { return std::sqrt(covariance[0][0] + covariance[1][1] + covariance[2][2]); }
};

/// What a sample of the pixels shows.
struct Survey {
  double low{};  ///< The values that become 0 and 1.
  double high{};
  double known_share{};  ///< Of the pixels.
  double mean{};
  Spread extent{};  ///< Of the pixels that are known.
  Spread mass{};    ///< Of their difference from the background.
};

class RegistrationPyramid {
 public:
  /// `name` is such as "register: the fixed".
  /// @throws InvalidArgument if the mask is empty, or what is left of the image is constant.
  RegistrationPyramid(RegistrationLauncher& launcher, const std::string& name, const AnyImage& image,
                      const std::optional<AnyImage>& mask, const WorkingSpace& space, const Call& call);

  const WorkingSpace& space() const { return space_; }
  const Survey& survey() const { return survey_; }
  /// Makes `low` 0 and `high` 1. It is called once, before at().
  void normalize(double low, double high);

  /// The level whose pixels are nearest to that size. Thick slices and short axes stay as they are.
  const PyramidLevel& at(double spacing);
  double finest_spacing() const;
  /// The known pixels of a level.
  double known_at(double spacing);
  /// The length, area or volume of the known pixels.
  double known_volume() const;

 private:
  RegistrationLauncher& launcher_;
  WorkingSpace space_;
  std::deque<PyramidLevel> levels_;
  Survey survey_;
};

/// The two images of a registration.
struct PyramidPair {
  RegistrationLauncher& launcher;
  RegistrationPyramid& fixed;
  RegistrationPyramid& moving;

  int axes() const { return fixed.space().axes; }
  /// Level 0 is as fine as the coarser image, and each further one is twice as coarse.
  double spacing(int level) const;
  /// The coarsest level at which the fixed image still has enough pixels to go by.
  int coarsest_level() const;
  /// From the indices of one level to those of the other. In a plane it gives z = 0.
  AffineMap between(const AffineMap& map, double spacing) const;
};

}  // namespace clvox::detail::matching
