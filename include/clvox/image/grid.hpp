#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "clvox/export.hpp"
#include "clvox/image/per_axis.hpp"

namespace clvox {

struct GridOptions {
  PerAxis<double> spacing{1.0};  ///< The distance between pixel centres.
  PerAxis<double> origin{0.0};   ///< The physical position of index 0.
  /// An axes × axes matrix, row by row, whose columns are the directions of the axes. Empty: the identity.
  std::vector<double> direction{};
  PerAxis<std::int64_t> start{0};  ///< The index of the first pixel.
};

/// Where an image's pixels lie, as in ITK: index i is at origin + direction · (spacing ∘ i).
///
/// Along an axis that the grid does not have, its size and spacing are 1 and its origin and start are 0.
class CLVOX_API Grid {
 public:
  /// `size` holds 1 to 3 lengths, x first.
  /// @throws InvalidArgument unless sizes and spacings are positive, all is finite and the direction has an inverse.
  explicit Grid(const std::vector<std::int64_t>& size, const GridOptions& options = {});

  /// A grid whose middle is at the physical origin.
  static Grid centered(const std::vector<std::int64_t>& size, const PerAxis<double>& spacing = 1.0);

  int axes() const { return axes_; }
  std::int64_t size(int axis) const;
  double spacing(int axis) const;
  double origin(int axis) const;
  double direction(int row, int column) const;
  std::int64_t start(int axis) const;
  /// The number of pixels.
  std::int64_t count() const { return size_[0] * size_[1] * size_[2]; }

  /// What the constructor takes to make this grid again, or one like it.
  std::vector<std::int64_t> sizes() const;
  GridOptions options() const;

  /// The physical position of an index, which may lie between pixels.
  std::array<double, 3> point(const std::array<double, 3>& index) const;

  /// Whether the pixels of both lie in the same places, to a thousandth of a pixel.
  bool matches(const Grid& other) const;

 private:
  int axes_;
  std::array<std::int64_t, 3> size_{1, 1, 1};
  std::array<std::int64_t, 3> start_{};
  std::array<double, 3> spacing_{1, 1, 1};
  std::array<double, 3> origin_{};
  std::array<std::array<double, 3>, 3> direction_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

}  // namespace clvox
