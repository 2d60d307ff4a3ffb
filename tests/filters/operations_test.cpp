#include <algorithm>
#include <cmath>
#include <set>

#include "filters/operation_cases.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("every operation gives a region, bit for bit, from only the input that it needs") {
  const AnyImage image = noise(test_context(), {case_grid()}, 1);
  for (const detail::Operation& operation : detail::filters()) {
    CAPTURE(operation.name);
    default_runner(operation, image).run(image, image.context().device());
  }
}

TEST_CASE("every operation ends on pixels that are NaN or infinite") {
  const ImageInfo info{case_grid()};
  std::vector<double> values = values_of(noise(test_context(), info, 1));
  for (std::size_t i = 0; i < values.size(); i += 7) values[i] = i % 3 == 0 ? NAN : i % 3 == 1 ? INFINITY : -INFINITY;
  const AnyImage image = image_of(test_context(), info, values);
  for (const detail::Operation& operation : detail::filters()) {
    CAPTURE(operation.name);
    CHECK(!default_runner(operation, image).run(image, image.context().device()).empty());
  }
}

TEST_CASE("the steps of a segmentation take at most six volumes of scratch, also for noise and a thin stack") {
  const Context context = test_context();
  const std::set<std::string_view> steps{"non-local-means",
                                         "clahe",
                                         "match-histogram",
                                         "rolling-ball",
                                         "normalize-percentiles",
                                         "multi-otsu-threshold",
                                         "li-threshold",
                                         "triangle-threshold",
                                         "yen-threshold",
                                         "local-mean-threshold",
                                         "sauvola-threshold",
                                         "hysteresis-threshold",
                                         "canny",
                                         "reconstruct-by-dilation",
                                         "reconstruct-by-erosion",
                                         "h-maxima",
                                         "h-minima",
                                         "watershed",
                                         "split-objects",
                                         "fast-marching",
                                         "geodesic-active-contour",
                                         "expand-labels",
                                         "erode-labels",
                                         "label-outlines",
                                         "majority",
                                         "label-voting",
                                         "local-thickness",
                                         "skeleton"};
  std::size_t found = 0;
  for (const detail::Operation& operation : detail::filters()) {
    if (!steps.contains(operation.name)) continue;
    ++found;
    for (const Grid& grid : {Grid({70, 60, 50}), Grid({200, 200, 3})}) {
      INFO(operation.name, " on ", grid.size(2), " slices");
      std::vector<double> values = values_of(noise(context, {grid}, 1));
      for (std::size_t i = 0; i < values.size(); ++i) values[i] *= i % 11 < 8 ? 1 : 0;
      const AnyImage image = image_of(context, {grid}, values);
      const OperationRunner runner = default_runner(operation, image);
      context.finish();
      context.buffers().trim();  // The pool would hand out blocks that are larger than needed.
      context.buffers().reset_stats();
      const AnyImage result = runner.bound().apply(image, {.notify = [](const Notice&) {}});
      context.finish();
      const MemoryStats memory = context.buffers().stats();
      CHECK(memory.peak_in_use - memory.in_use <= 6 * image.buffer().bytes());
    }
  }
  CHECK(found == steps.size());
}
