#pragma once

// A picture of an image's central slices.

#include <optional>
#include <string>
#include <vector>

#include "clvox/image/image.hpp"

namespace clvox::cli {

/// The values that are shown as black and as white.
struct GrayWindow {
  double low;
  double high;

  /// NaN is black.
  std::uint8_t shade(double value) const;
};

/// From percentile 0.5 to 99.5 of the finite values.
GrayWindow robust_window(std::vector<double> samples);

/// The slices in rows and columns, in one window and each under its label, which is a number.
AnyImage contact_sheet(const Image<float>& slices, const std::vector<std::string>& labels);

/// What picture_of() returns: 2D uint8, in colour for an image of 3 or 4 components.
ImageInfo picture_info(const ImageInfo& image);

/// The xy, xz and yz slices side by side at one physical scale; of an image with one slice, only that.
/// With no window, it runs from percentile 0.5 to 99.5 of the finite values shown. NaN is black.
AnyImage picture_of(const AnyImage& image, const std::optional<GrayWindow>& window);

/// The picture of an image on `grid` in colour, with each label's outline drawn over it. The labels have that size.
AnyImage with_outlines(const AnyImage& picture, const Grid& grid, const AnyImage& labels);

}  // namespace clvox::cli
