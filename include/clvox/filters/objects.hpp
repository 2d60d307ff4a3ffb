#pragma once

#include <optional>

#include "clvox/image/call.hpp"
#include "clvox/image/pixel_value.hpp"

// Filters that keep or change whole connected objects. With `fully_connected`, pixels that meet at an edge or a corner
// are neighbours too. The border is the first and last pixel along each axis that has more than one.
// All throw InvalidArgument for an image of several components or with rows above 2^30 pixels, and for a foreground or
// background value that the type cannot hold.
namespace clvox {

struct RemoveSmallObjectsOptions {
  int minimum_size{64};  ///< In pixels, up to 2^30. Objects of this size stay.
  bool fully_connected{false};
  bool labeled{false};  ///< An object is all the pixels of one label, as relabel() has them, connected or not.
};

/// Sets to 0 the small objects among the pixels that are not 0, as itk::BinaryShapeOpeningImageFilter and
/// itk::LabelShapeOpeningImageFilter. The other pixels keep their values. With `labeled` it waits for the sizes.
CLVOX_API AnyImage remove_small_objects(const AnyImage& image, const RemoveSmallObjectsOptions& options = {},
                                        const Call& call = {});

struct RemoveBorderObjectsOptions {
  bool fully_connected{false};
  bool labeled{false};
  bool thin_is_border{false};  ///< Whether an axis of one pixel has a border too, as in ITK.
};

/// The same for the objects that have a pixel on the border.
CLVOX_API AnyImage remove_border_objects(const AnyImage& image, const RemoveBorderObjectsOptions& options = {},
                                         const Call& call = {});

struct FillHolesOptions {
  std::optional<PixelValue> foreground_value{};  ///< The one value that is the object. Unset: every value but 0 is.
  bool fully_connected{false};                   ///< Of the holes, not of the foreground.
  bool thin_is_border{false};                    ///< Whether an axis of one pixel has a border too, as in ITK.
  bool labeled{false};  ///< A hole that touches several labels stays open. It counts only without a foreground value.
};

/// Fills the background that is not connected to the border, as itk::BinaryFillholeImageFilter. A hole gets the value
/// of the object around it: that of the pixel before its first.
CLVOX_API AnyImage fill_holes(const AnyImage& image, const FillHolesOptions& options = {}, const Call& call = {});

struct RegionalMaximaOptions {
  bool fully_connected{false};
  bool flat_is_maximum{true};                    ///< Whether an image of one value is all maximum, or all background.
  std::optional<PixelValue> foreground_value{};  ///< Unset: the greatest of the result's type, or 1 for reals.
  PixelValue background_value{0};
};

/// Marks each connected plateau that has no greater neighbour, as itk::RegionalMaximaImageFilter. NaN is no maximum
/// and hides none. The result is uint8 by default.
CLVOX_API AnyImage regional_maxima(const AnyImage& image, const RegionalMaximaOptions& options = {},
                                   const Call& call = {});

/// Thins the objects to lines of one pixel, and keeps their parts, tunnels and cavities. Objects are connected across
/// edges and corners too. The pixels that stay keep their values. It waits for the device, and cannot be split.
CLVOX_API AnyImage skeleton(const AnyImage& mask, const Call& call = {});

/// The physical diameter of the largest ball that holds a pixel and no background, as float32. The radii that are tried
/// are whole pixels of the finest spacing, and beyond 32 of those about 3% apart. The image's border is no background.
CLVOX_API AnyImage local_thickness(const AnyImage& mask, const Call& call = {});

}  // namespace clvox
