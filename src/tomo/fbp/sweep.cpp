#include <algorithm>

#include "clvox/tomo/axis.hpp"
#include "image/checks.hpp"
#include "tomo/fbp/fdk.hpp"
#include "tomo/preprocess/preprocess.hpp"

namespace clvox {

using namespace detail;

namespace {

Geometry geometry_for(const Projections& scan, SweptParameter parameter, double value) {
  if (parameter == SweptParameter::hardening) return scan.geometry;
  RotationAxis axis = axis_of(scan.geometry, scan.image.grid());
  (parameter == SweptParameter::center ? axis.center : axis.tilt) = value;
  return with_axis(scan.geometry, scan.image.grid(), axis);
}

/// The user's crop, cut down to the whole bins that some value needs.
DetectorBox rows_for(const Projections& scan, const Grid& slice, const SweepOptions& options) {
  const Grid& grid = scan.image.grid();
  DetectorBox box = options.preprocessing.crop.value_or(
      DetectorBox{{}, {static_cast<int>(grid.size(0)), static_cast<int>(grid.size(1))}});
  if (options.preprocessing.paganin || !options.preprocessing.scatter.empty()) return box;  // These two reach far.
  std::int64_t first = grid.size(1);
  std::int64_t end = 0;
  for (const double value : options.values) {
    const Geometry geometry = geometry_for(scan, options.parameter, value);
    const Region rows = fdk_plan(scan.image.info(), geometry, slice, options.fdk).needs(0, whole(slice));
    first = std::min(first, rows.start[1]);
    end = std::max(end, rows.end(1));
  }
  const std::vector<int>& bins = options.preprocessing.bin.values();
  const std::int64_t bin = bins.empty() ? 1 : std::max(bins.back(), 1);
  const std::int64_t count = box.size[1] / bin;
  if (count < 1) return box;
  const std::int64_t margin = bin > 1 ? 1 : 0;  // Interpolating between bins reaches further than between rows.
  const std::int64_t first_bin = std::clamp<std::int64_t>((first - box.first[1]) / bin - margin, 0, count - 1);
  const std::int64_t end_bin = std::clamp(divide_up(end - box.first[1], bin) + margin, first_bin + 1, count);
  box.first[1] += static_cast<int>(first_bin * bin);
  box.size[1] = static_cast<int>((end_bin - first_bin) * bin);
  return box;
}

}  // namespace

AnyImage sweep(const AnyImage& frames, const Geometry& geometry, const Grid& slice, const SweepOptions& options,
               const Call& call) {
  require(!options.values.empty(), "sweep: the number of values", 0, "at least 1");
  require(slice.size(1) == 1, "sweep: the slice's size along y", slice.size(1), "1");
  require_float_result("sweep", call);
  const Projections scan = on_own_grid(frames, geometry);
  const bool hardening = options.parameter == SweptParameter::hardening;
  PreprocessOptions steps = options.preprocessing;
  steps.as_is |= options.fdk.plain;
  steps.line_integrals |= options.fdk.line_integrals && !steps.flats && !steps.flat_level && !steps.air;
  FdkOptions reconstruction = options.fdk;
  reconstruction.line_integrals = true;
  steps.crop = rows_for(scan, slice, options);
  std::vector<double> terms = hardening ? std::exchange(steps.hardening, {}) : std::vector<double>{};
  if (terms.empty()) terms = {0, 1};
  terms.resize(std::max<std::size_t>(terms.size(), 3));
  Call each = without_result(call);
  const AnyImage lines = execute(prepare_scan(scan.image, scan.geometry, steps, each).lines, frames.context(), each);

  const Grid grid(
      {slice.size(0), slice.size(2), std::ssize(options.values)},
      {.spacing = {slice.spacing(0), slice.spacing(2), 1.0}, .origin = {slice.origin(0), slice.origin(2), 0.0}});
  const Image<float> slices(frames.context(), grid);
  auto pixels = slices.overwrite();
  for (std::size_t i = 0; i < options.values.size(); ++i) {
    terms[2] = options.values[i];
    const AnyImage corrected =
        hardening ? preprocess(lines, scan.geometry, {.hardening = terms, .as_is = true}, each).image : lines;
    const auto one =
        fdk(corrected, geometry_for(scan, options.parameter, options.values[i]), slice, reconstruction, each)
            .read<float>();
    std::copy(one.begin(), one.end(), &pixels[i * one.size()]);
    each.notify = [](const Notice&) {};  // They would be the same again.
    const double done = static_cast<double>(i + 1) / static_cast<double>(options.values.size());
    if (call.progress && !call.progress(done) && done < 1) throw Cancelled("cancelled by the progress callback");
  }
  pixels.close();
  return execute(Graph(slices), frames.context(), {.out = call.out, .queue = call.queue});
}

}  // namespace clvox
