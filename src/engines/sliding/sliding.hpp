#pragma once

// The mean, the greatest or the least of a window around each pixel: what the means and morphology are made of.

#include <optional>
#include <string>

#include "clvox/filters/morphology.hpp"
#include "clvox/runtime/kernel_manager.hpp"
#include "engines/common/candidates.hpp"
#include "engines/common/element.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

enum class Statistic { mean, greatest, least };

/// What is known of the values whose extremes are wanted.
enum class SlidingValues {
  any,
  zero_or_one,  ///< In bytes.
  perhaps_two,  ///< Often just the type's least and one other, and never NaN. Finding out waits for the device.
};

struct Sliding {
  Statistic statistic{};
  StructuringElement element{};  ///< Only extremes take others than the box.
  Index radius{};
  bool repeats{};  ///< Whether a mean repeats edge pixels. Otherwise what lies outside `bounds` is left out.
  ImageInfo input;
  PixelType output_type{};  ///< For extremes, the input's.
  /// Where the input has pixels. It may reach beyond the grid, and the output may reach a radius beyond it.
  Region bounds{};
  bool rounds{};  ///< Otherwise a mean of an integer type truncates.
  SlidingValues values{};

  /// The type that values are combined in.
  PixelType working_type() const;
  /// The largest magnitude that a sum of integers can have.
  double sum_bound() const;
  Element window() const { return {element, radius}; }
};

/// Each method has its own file in kernels/engines/sliding.
enum class SlidingMethod {
  tiles,   ///< For GPUs and small windows: one trip through memory.
  runs,    ///< Any window of one component, at one load for each of its rows.
  passes,  ///< Boxes: one trip per axis, whatever the radius.
  bands,   ///< For GPUs and large balls or crosses in volumes: a load from local memory for about three of their runs.
  rows,    ///< For CPUs and small boxes: one trip through memory.
};

struct SlidingVariant {
  SlidingMethod method{};
  int items{};                        ///< In a group. One work-item alone computes with vectors of 16.
  int tile_width{};                   ///< Tiles.
  int rows_each{};                    ///< Tiles: the rows of one work-item.
  int span{1024};                     ///< Runs and rows: the most pixels of a row in one group.
  std::array<int, 3> chunk{8, 8, 8};  ///< Passes: the results of one work-item, along each axis.
  int runs_radius{};                  ///< Passes: up to this radius the pass along x is made as runs.
  std::int64_t effort{};              ///< About how many values one launch may combine.
};

/// The largest radius of a ball or a cross: two rows with that margin fit in 32 KiB.
constexpr int largest_run_radius = 512;

/// The largest radius of a box that goes by rows.
constexpr int largest_rows_radius = 7;

/// Kernels count up to this far in 32 bits.
constexpr std::int64_t largest_sliding_index = 1 << 30;

/// Checks the radii that a user gave. The axes that the grid lacks get 0. @throws InvalidArgument
Index checked_radius(const std::string& caller, const PerAxis<int>& radius, const Grid& grid,
                     StructuringElement element);

/// The methods and their settings. They depend on the whole image, never on a region.
Candidates sliding_candidates(const Sliding& filter, const DeviceInfo& device);

Plan sliding_plan(const std::string& name, const Sliding& filter);

/// The work of computing `region` of `out` from `in`.
struct SlidingTask {
  const Piece& in;
  const Piece& out;
  Region region;
  bool is_last{true};  ///< Whether sums leave as means.
  Share share{};
  bool joins{};  ///< Whether a pass combines its extremes with those that `out` holds.
};

/// It mirrors Rule in kernels/engines/sliding/sliding.cl.
struct SlidingRule {
  explicit SlidingRule(const Sliding& filter);

  Index size;
  std::array<int, 3> radius;
  int repeats;
  int inverts;
  int rounds;
};

/// The macros of kernels/engines/sliding/sliding.cl. Vectors are used if the variant has them and `row` values are
/// enough. With `long_vectors`, those of narrow pixels' extremes may have up to 64 bytes.
Defines sliding_defines(const Sliding& filter, PixelType working, const SlidingVariant& variant,
                        const SlidingTask& task, std::int64_t row, bool long_vectors = false);

/// Cuts a task into parts that suit one launch, given that `cost` values are combined for each pixel.
LaunchCut sliding_cut(const SlidingTask& task, const SlidingVariant& variant, std::int64_t cost);

/// Adds the tiles that suit the filter and the device.
void add_tiles(Candidates& all, const Sliding& filter, const DeviceInfo& device);

void enqueue_tiles(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step);
/// With `along_x`, the window is only the run through its centre.
void enqueue_runs(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, bool along_x,
                  Step& step);
void enqueue_rows(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step);
void enqueue_bands(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step);
void enqueue_passes(const Sliding& filter, const SlidingVariant& variant, Step& step);
/// Whether the element is a long cross around pixels of the input. It then goes by a pass for each arm.
bool suits_arms(const Sliding& filter, const SlidingTask& task);
void enqueue_arms(const Sliding& filter, const SlidingVariant& variant, Step& step);
/// A bound on the scratch memory of the passes, with chunks of 8 or more. The other methods need none.
std::uint64_t passes_scratch(const Sliding& filter, const Region& out);

/// Whether the filter is tried first as one of two values, whose time hardly depends on the radius.
bool suits_masks(const Sliding& filter, bool in_vectors);
/// @returns False, with nothing written, if the input turns out to have more values.
bool enqueue_masks(const Sliding& filter, const SlidingVariant& variant, Step& step);
std::uint64_t masks_scratch(const Sliding& filter, const Region& out);

}  // namespace clvox::detail
