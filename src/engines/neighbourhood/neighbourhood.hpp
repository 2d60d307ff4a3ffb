#pragma once

// Filters that compute each pixel from a box around it. kernels/engines/neighbourhood/neighbourhood.cl shows how to
// write the kernel.

#include "clvox/filters/boundary.hpp"
#include "clvox/runtime/kernel_manager.hpp"
#include "engines/common/candidates.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

struct Neighbourhood {
  std::string_view file{};
  std::string_view kernel{};
  Index radius{};
  bool unrolled{};                   ///< The radii are compiled in.
  int cell{1};                       ///< Pixels along the last axis that are computed together: a power of two.
  double work{1};                    ///< About how many operations a pixel takes for each of its neighbours.
  std::optional<PixelType> value{};  ///< What the neighbours are held as. Unset: as reals.
  Boundary boundary{};
  double constant{};
  bool updates_output{};
  Defines defines{};
  /// Makes the kernel's arguments after NEIGHBOURHOOD, given the type that it computes in.
  std::function<Arguments(Step&, PixelType real)> arguments{};
  /// How many more values the kernel keeps after its tile, given the block's sides.
  std::function<std::int64_t(const Index& side)> own_values{};
  /// The name of its tuning, if it has one. Then its kernel must give the same with cells of up to `largest_cell`.
  std::string_view tunable{};
  int largest_cell{};
  bool fills_registers{};  ///< Larger cells are faster, on devices that can hold them.
  std::function<Define(int cell)> cell_define{};
  std::string_view remedy{"lower the radius"};  ///< For a box that is too large.
};

/// A choice is a group's work-items, the cell, and the most pixels of a block.
Candidates neighbourhood_candidates(const Neighbourhood& filter, const DeviceInfo& device);

/// The plan of such a filter. Either the input is scalar, or the output has its components, each filtered alone.
/// @throws InvalidArgument if the box has more than 2^30 pixels.
Plan neighbourhood_plan(std::string name, Neighbourhood filter, const ImageInfo& input, const ImageInfo& output);

/// How many groups the kernel has in all, for one that writes a value per group and has no tuning.
std::int64_t count_blocks(const Neighbourhood& filter, const ImageInfo& input, const ImageInfo& output,
                          const DeviceInfo& device);

/// A filter of radius 1. Its kernel takes vectors of four reals and then `more`, and its name in capitals is a macro.
Neighbourhood stencil(std::string_view file, std::string_view kernel, const Grid& grid,
                      std::vector<std::vector<double>> vectors, Arguments more = {});

/// The filters below have variants that `clvox tune` chooses among.
Neighbourhood derivative_stencil(std::string_view kernel, const Grid& grid,
                                 const std::vector<std::vector<double>>& vectors);
Neighbourhood median_neighbourhood(const Index& radius, const ImageInfo& input);

/// 1 / spacing, or 1, along each axis, and then 0.
std::vector<double> inverse_spacing(const Grid& grid, bool use_spacing);

}  // namespace clvox::detail
