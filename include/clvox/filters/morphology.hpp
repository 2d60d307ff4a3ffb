#pragma once

#include <optional>

#include "clvox/image/call.hpp"

// Morphology with flat elements, for images of one component. Results are exact and have the input's grid and type.
// What lies outside the image, and NaN, is left out of every greatest and least value.
// All throw InvalidArgument if a radius is negative, above a million for a box, or above 512 for the other elements.
namespace clvox {

/// Those of itk::FlatStructuringElement.
enum class StructuringElement {
  box,    ///< 2 * radius + 1 wide.
  ball,   ///< The pixels whose centres lie in the ellipsoid that touches the box's faces.
  cross,  ///< The box's lines through its centre, one along each axis.
};

struct MorphologyOptions {
  PerAxis<int> radius{1};  ///< In pixels, x first.
  StructuringElement element{StructuringElement::box};
};

/// The greatest value under the element, as itk::GrayscaleDilateImageFilter.
CLVOX_API AnyImage dilate(const AnyImage& image, const MorphologyOptions& options = {}, const Call& call = {});
/// The least, as itk::GrayscaleErodeImageFilter.
CLVOX_API AnyImage erode(const AnyImage& image, const MorphologyOptions& options = {}, const Call& call = {});
/// Erodes and then dilates, as itk::GrayscaleMorphologicalOpeningImageFilter. The first step also computes the pixels
/// up to a radius outside the image (ITK's SafeBorder).
CLVOX_API AnyImage opening(const AnyImage& image, const MorphologyOptions& options = {}, const Call& call = {});
/// Dilates and then erodes in the same way, as itk::GrayscaleMorphologicalClosingImageFilter.
CLVOX_API AnyImage closing(const AnyImage& image, const MorphologyOptions& options = {}, const Call& call = {});
/// The image minus its opening, as itk::WhiteTopHatImageFilter. Integers saturate.
CLVOX_API AnyImage white_top_hat(const AnyImage& image, const MorphologyOptions& options = {}, const Call& call = {});
/// The closing minus the image, as itk::BlackTopHatImageFilter. Integers saturate.
CLVOX_API AnyImage black_top_hat(const AnyImage& image, const MorphologyOptions& options = {}, const Call& call = {});

/// Both values must be values of the input's type.
struct BinaryMorphologyOptions {
  PerAxis<int> radius{1};  ///< In pixels, x first.
  StructuringElement element{StructuringElement::box};
  std::optional<double> foreground_value{};  ///< The one value that is the object. Unset: the type's greatest.
  /// For the pixels that the object loses. Unset: 0, but as in ITK the type's lowest for binary_erode().
  std::optional<double> background_value{};
};

/// Grows the object, as itk::BinaryDilateImageFilter. Here and in the next three, the pixels that are not part of the
/// object before or after keep their values.
CLVOX_API AnyImage binary_dilate(const AnyImage& image, const BinaryMorphologyOptions& options = {},
                                 const Call& call = {});
/// Shrinks it, but not from the image's edge, as itk::BinaryErodeImageFilter.
CLVOX_API AnyImage binary_erode(const AnyImage& image, const BinaryMorphologyOptions& options = {},
                                const Call& call = {});
/// binary_erode() and then binary_dilate(), as itk::BinaryMorphologicalOpeningImageFilter.
CLVOX_API AnyImage binary_opening(const AnyImage& image, const BinaryMorphologyOptions& options = {},
                                  const Call& call = {});
/// Closes with a safe border, as itk::BinaryMorphologicalClosingImageFilter.
CLVOX_API AnyImage binary_closing(const AnyImage& image, const BinaryMorphologyOptions& options = {},
                                  const Call& call = {});
/// The foreground value where binary_opening() takes pixels from the object, and the background value elsewhere.
CLVOX_API AnyImage binary_white_top_hat(const AnyImage& image, const BinaryMorphologyOptions& options = {},
                                        const Call& call = {});
/// The foreground value where binary_closing() adds pixels to the object, and the background value elsewhere.
CLVOX_API AnyImage binary_black_top_hat(const AnyImage& image, const BinaryMorphologyOptions& options = {},
                                        const Call& call = {});

}  // namespace clvox
