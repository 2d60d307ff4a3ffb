#pragma once

// Launches the kernels of kernels/registration, for methods that look at their results as they go.

#include <map>
#include <string>
#include <string_view>

#include "geometry/transform.hpp"
#include "plan/step.hpp"

namespace clvox::detail::matching {

inline std::int64_t count_of(const Index& size) { return size[0] * size[1] * size[2]; }

cl_int4 as_ints(const Index& values);
cl_float4 as_floats(const Vector& values, double fourth = 0);
/// Three cl_float4, each a row of the matrix and its offset.
Arguments rows_of(const AffineMap& map);

/// Gives a kernel that begins with INDEX_IN or PLACE_IN the size, the arguments, and a work-item for each place.
void launch_on_grid(Step& step, const Kernel& kernel, const Index& size, const Arguments& list);

class RegistrationLauncher {
 public:
  RegistrationLauncher(const Context& context, const Call& call);

  Step& step() { return step_; }
  Buffer floats(std::int64_t count) const;

  /// launch_on_grid(). `name` is the file's and the kernel's, such as "pyramid/halve".
  template <class... Items>
  void on_grid(std::string_view name, const Index& size, const Items&... items) {
    launch_on_grid(step_, kernel(name), size, arguments(items...));
  }

  /// Launches `rows` times `parts` groups of a kernel that is IN_GROUPS.
  template <class... Items>
  void in_groups(std::string_view name, std::int64_t parts, std::int64_t rows, const Items&... items) {
    step_.launch(kernel(name), {.size = {parts * group_, rows}, .group = {group_, 1}}, items...);
  }

  /// Into how many parts a sum over `count` things is best cut, if there are `rows` such sums.
  int parts_for(std::int64_t count, std::int64_t rows = 1) const;

 private:
  const Kernel& kernel(std::string_view name);

  Step step_;
  std::int64_t group_;
  std::map<std::string, Kernel, std::less<>> kernels_;
};

}  // namespace clvox::detail::matching
