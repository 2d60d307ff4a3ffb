#pragma once

// Sums of float32 images, by CLBlast where it is installed and the images stay on the device, else by expressions.

#include "clvox/image/call.hpp"

namespace clvox::detail {

/// Whether images of `total` bytes, the largest of which has `largest`, can all be on the device at once.
bool fits_device(const Context& context, std::uint64_t total, std::uint64_t largest);

/// For tests: from now on this context does without CLBlast.
void forgo_clblast(const Context& context);

/// The sum of a · b, by way of a temporary image. It waits for the device.
double dot_product(const AnyImage& a, const AnyImage& b, const Call& call);

class VectorAlgebra {
 public:
  /// The sizes are those of all the images that the caller will hold, as for fits_device().
  VectorAlgebra(const Context& context, std::uint64_t total, std::uint64_t largest);

  /// y += factor · x
  void add(const AnyImage& y, double factor, const AnyImage& x, const Call& call) const;

 private:
  bool by_clblast_;
};

// These exist only in a build with CLBlast. The first loads it, and the second takes images of fewer than 2^31 values.
bool clblast_is_installed();
void clblast_add(const AnyImage& y, float factor, const AnyImage& x, const Call& call);

}  // namespace clvox::detail
