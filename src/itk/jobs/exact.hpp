#pragma once

// Plans that repeat ITK's arithmetic in double, operation for operation, and so give its very bits. In a flat region a
// sum lands on an integer or just below it, and nothing less decides which.

#include "clvox/itk/detail/translations.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {

/// Replaces the operation "resample", which is bound with all its options, by nearest or linear sampling at ITK's
/// places.
void sample_as_itk(Job::State& state, bool linear, double default_value, Mapping mapping);

}  // namespace clvox_itk::detail
