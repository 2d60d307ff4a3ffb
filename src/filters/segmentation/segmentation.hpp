#pragma once

// What the segmentation filters share.

#include <string>

#include "clvox/filters/distance.hpp"
#include "image/checks.hpp"
#include "options/option.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

/// Objects' pixels are counted in 31 bits, by many work-items at once.
inline constexpr ValueRange minimum_sizes{"from 0 to 2^30", 0, 1 << 30};

inline void require_minimum_size(const std::string& caller, int size) {
  require(minimum_sizes.contains(size), caller + ": minimum_size", size, minimum_sizes.words);
}

template <class Options>
Option connectivity_option(Options& options) {
  return {"fully_connected", &options.fully_connected, "Pixels that meet at an edge or a corner are neighbours too"};
}

template <class Options>
Option apart_option(Options& options) {
  return {"labeled", &options.labeled, "Pixels of different values belong to different objects"};
}

Plan distance_map_plan(const DistanceMapOptions& options, const ImageInfo& input, std::optional<PixelType> requested);

/// A plan whose result has the labels of input number `labels`, in the type that is asked for. It throws
/// InvalidArgument when it is run, if that type cannot hold them.
Plan with_labels_in(std::optional<PixelType> requested, Plan plan, std::size_t labels = 0);

/// A length that is the same along every axis, in millimetres. A px is one of the finest spacing.
double one_length(const std::string& what, const PerAxis<double>& given, const ImageInfo& image);

/// Keeps the pixels of each label that have a neighbour of another value.
Plan outlines_plan(const std::string& name, const ImageInfo& labels, bool fully_connected);

/// Marks the objects of a uint8 image that have a pixel of value 2.
Plan marked_objects_plan(const std::string& name, const Grid& grid, bool fully_connected, PixelType type);

/// Numbers the connected parts of all labels by their first pixels. `check` is told how many there are.
Plan label_parts_plan(bool fully_connected, const ImageInfo& input, PixelType type,
                      const std::function<void(std::uint64_t parts)>& check);

}  // namespace clvox::detail
