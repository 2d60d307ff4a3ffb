#pragma once

#include <cstdint>
#include <memory>

#include "clvox/image/call.hpp"

namespace clvox {

/// A linear map A between float32 images of one component, which is all that the solvers know of a problem. Derive from
/// it to solve your own: see examples/own_operator.cpp.
///
/// The functions write all of `result`, which never shares pixels with their input, and hand `call` on to what they
/// launch. Its `out` and `type` are unset.
class CLVOX_API LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  /// The grid of x, the unknown.
  virtual Grid domain() const = 0;
  /// The grid of Ax, the data.
  virtual Grid range() const = 0;

  /// result = Ax.
  virtual void apply(const AnyImage& x, const AnyImage& result, const Call& call) const = 0;
  /// result = Aᵀy, so that the sums of Ax · y and of x · Aᵀy are equal.
  virtual void apply_adjoint(const AnyImage& y, const AnyImage& result, const Call& call) const = 0;

  /// What SIRT and OS-SART use in place of the adjoint. It may be a faster likeness of it, with any positive factor for
  /// each pixel of the result.
  virtual void apply_rough_adjoint(const AnyImage& y, const AnyImage& result, const Call& call) const {
    apply_adjoint(y, result, call);
  }

  /// For OS-SART: the map to every `step`-th slice of the data along their last axis, from `first`. Null: there is
  /// none.
  virtual std::unique_ptr<LinearOperator> subset(std::int64_t /*first*/, std::int64_t /*step*/) const {
    return nullptr;
  }

 protected:
  LinearOperator() = default;
  LinearOperator(const LinearOperator&) = default;
  LinearOperator& operator=(const LinearOperator&) = default;
};

}  // namespace clvox
