#pragma once

#include <filesystem>

#include "clvox/filters/transform.hpp"

namespace clvox {

/// Reads a transform as ITK and ANTs write them. The format follows from the name: text (.tfm, .txt), MATLAB (.mat),
/// HDF5 (.h5, .hdf5), or any image of vectors, which is a displacement field.
/// Fields and B-spline coefficients become float32 images in `context`.
/// @throws IoError if the file is missing, cut off or damaged, or its transform is singular or of a class that clvox
/// lacks; OutOfMemory.
CLVOX_IO_API Transform read_transform(const Context& context, const std::filesystem::path& path);

/// How write_transform() treats a file that exists.
struct TransformWriteOptions {
  bool force{};  ///< Whether to replace one that holds no transform.
};

/// Writes a transform for ITK, ANTs and Slicer: as text (.tfm, .txt), HDF5 (.h5, .hdf5), or if it is linear MATLAB
/// (.mat). A linear one becomes an AffineTransform, and one of several parts a CompositeTransform. For an image of
/// displacements, give displacement_field() to write_image(). @throws IoError
CLVOX_IO_API void write_transform(const Transform& transform, const std::filesystem::path& path,
                                  const TransformWriteOptions& options = {});

}  // namespace clvox
