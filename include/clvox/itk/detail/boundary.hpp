#pragma once

#include <itkConstantBoundaryCondition.h>
#include <itkPeriodicBoundaryCondition.h>
#include <itkZeroFluxNeumannBoundaryCondition.h>

#include "clvox/itk/detail/job.hpp"

namespace clvox_itk::detail {

/// Whether the object is exactly a T. A subclass may behave in any way.
template <class T, class Base>
bool is_exactly(const Base* object) {
  return object != nullptr && typeid(*object) == typeid(T);
}

template <class In, class Out>
bool is_zero_flux(const itk::ImageBoundaryCondition<In, Out>* condition) {
  return is_exactly<itk::ZeroFluxNeumannBoundaryCondition<In, Out>>(condition);
}

template <class In, class Out>
void set_boundary(Job& job, const itk::ImageBoundaryCondition<In, Out>* condition) {
  using Constant = itk::ConstantBoundaryCondition<In, Out>;
  if (is_exactly<Constant>(condition)) {
    job.choose("boundary", "constant").set("constant", static_cast<const Constant*>(condition)->GetConstant());
  } else if (is_exactly<itk::PeriodicBoundaryCondition<In, Out>>(condition)) {
    job.choose("boundary", "periodic");
  } else {
    require(is_zero_flux(condition), "its boundary condition is none of zero flux, constant and periodic");
    job.choose("boundary", "zero-flux");
  }
}

}  // namespace clvox_itk::detail
