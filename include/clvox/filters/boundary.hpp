#pragma once

namespace clvox {

/// What lies beyond the edges of an image whose pixels are a b c.
enum class Boundary {
  zero_flux,  ///< a a | a b c | c c
  constant,   ///< k k | a b c | k k
  periodic,   ///< b c | a b c | a b
  mirror,     ///< b a | a b c | c b, as in itk::MirrorPadImageFilter.
};

}  // namespace clvox
