#pragma once

// Where ITK's images lie, to the last bit.

#include "engines/exact/spaces.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {

namespace exact = clvox::detail::exact;
using clvox::detail::AffineMap;
using clvox::detail::Vector;

template <unsigned Axes, class Matrix, class Offset>
AffineMap map_from(const Matrix& matrix, const Offset& offset) {
  AffineMap map;
  for (unsigned i = 0; i < Axes; ++i) {
    for (unsigned j = 0; j < Axes; ++j) map.matrix.at(i).at(j) = matrix(i, j);
    map.offset.at(i) = offset[i];
  }
  return map;
}

/// Of the buffered region. @throws as require() does, unless the image has two or three axes.
exact::Space buffered_space(const itk::DataObject& image);
/// Of the largest possible region.
exact::Space whole_space(const Operand& image);

/// Of an itk::Transform, to the precision of float. A displacement field stays in ITK's memory. It is in
/// jobs/transforms.cpp.
clvox::Transform clvox_transform(const clvox::Context& context, const itk::Object* transform);

inline void require_doubles(Job::State& state) {
  require(state.queue().context().device().has_doubles, "the device has no doubles");
}

}  // namespace clvox_itk::detail
