#pragma once

#include <vector>

#include "clvox/image/call.hpp"

// Results have the input's grid and type. Another type is reached as cast() does.
namespace clvox {

/// One component of each pixel, counted from 0, as itk::VectorIndexSelectionCastImageFilter.
/// @throws InvalidArgument if there is no such component.
CLVOX_API AnyImage select_component(const AnyImage& image, int component, const Call& call = {});

/// An image whose components are those of the images in turn, as itk::ComposeImageFilter.
/// @throws InvalidArgument if there is no image, or they differ in grid or type.
CLVOX_API AnyImage compose(const std::vector<AnyImage>& images, const Call& call = {});

}  // namespace clvox
