#pragma once

#include <algorithm>
#include <cmath>
#include <thread>

#include "clvox/tomo/phantom.hpp"
#include "clvox/tomo/solvers.hpp"
#include "tomo/joseph_support.hpp"

namespace clvox::test {

struct Method {
  std::string name;
  decltype(&sirt) solve;
  int iterations;  ///< Enough to converge on the small scans here.
  int volumes;
};

inline const std::array methods{Method{"sirt", sirt, 150, 4}, Method{"os_sart", os_sart, 20, 4},
                                Method{"cgls", cgls, 25, 4}, Method{"tv_least_squares", tv_least_squares, 80, 7}};

/// Views that a volume explains exactly.
struct Consistent {
  explicit Consistent(const Context& context, const Geometry& geometry = Geometry::circle(40, {60, 120}))
      : truth(draw_phantom(context, {{.center = {1, 0, -1}, .semi_axes = {5, 4, 4}}}, Grid::centered({16, 16, 16}))),
        views(forward_project(truth, geometry, Grid::centered({32, 24}, 1.6))),
        projector(geometry, views.grid(), truth.grid()) {}

  AnyImage truth;
  AnyImage views;
  Projector projector;
};

inline double rms_difference(const std::vector<double>& a, const std::vector<double>& b) {
  const double squares = sum_of_products(a, a) - 2 * sum_of_products(a, b) + sum_of_products(b, b);
  return std::sqrt(std::max(squares, 0.0) / static_cast<double>(a.size()));
}

/// Releases the context, and says whether nobody else held it. A driver's own threads may let go a moment late.
inline bool release_last_reference(cl_context context) {
  cl_uint count = 0;
  for (int wait = 0; wait < 200; ++wait) {
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    if (count == 1) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  clReleaseContext(context);
  return count == 1;
}

}  // namespace clvox::test
