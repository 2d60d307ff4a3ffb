#include "tomo/preprocess/align.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "clvox/tomo/projector.hpp"
#include "tomo/geometry/angle_circle.hpp"
#include "tomo/geometry/view_frame.hpp"
#include "tomo/preprocess/axis.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr double drift_gain = 0.7;  // The model is blurred, so its gradient overstates a shift.

/// Along u and v.
using Shift = std::array<double, 2>;

/// The scan with its pixels binned, to at most that many columns and rows.
Projections coarse_scan(const Graph& lines, const Geometry& geometry, std::int64_t columns, std::int64_t rows,
                        const Context& context, const Call& call) {
  const Grid& grid = lines.info().grid;
  const std::array box{static_cast<int>(divide_up(grid.size(0), columns)),
                       static_cast<int>(divide_up(grid.size(1), rows))};
  std::vector<int> views(geometry.size());
  std::iota(views.begin(), views.end(), 0);
  const AnyImage binned = reduced_views(lines, views, box, context, call);
  return {AnyImage(binned.buffer(), {preprocessed_grid(grid, {.bin = {box[0], box[1]}})}), geometry};
}

Geometry shifted(const Geometry& geometry, const std::vector<Shift>& shifts) {
  std::vector<CircularView> views = geometry.views();
  for (std::size_t i = 0; i < views.size(); ++i) {
    views[i].projection_offset_x += shifts[i][0];
    views[i].projection_offset_y += shifts[i][1];
  }
  return Geometry(std::move(views), geometry.detector_radius());
}

/// The detector moved along its columns, with the axis where it was on it.
Geometry raised(const Geometry& geometry, const Grid& views, double rise) {
  return with_axis(shifted(geometry, std::vector(geometry.size(), Shift{0, rise})), views, axis_of(geometry, views));
}

/// The share of the detector's height, at each end, whose rays may leave the part of the object that all views see.
double cone_margin(const Geometry& geometry, const Grid& field) {
  const double radius = static_cast<double>(field.size(0)) * field.spacing(0) / 2;
  const double source = std::abs(geometry.views()[0].source_to_isocenter);
  return geometry.parallel() ? 0 : std::min(radius / std::max(source - radius, radius), 0.4);
}

AnyImage smooth_fdk(const AnyImage& lines, const Geometry& geometry, const Grid& volume, const Call& call) {
  Call quiet = without_result(call);
  quiet.notify = [](const Notice&) {};  // The reconstruction proper says the same.
  return fdk(lines, geometry, volume, {.window = RampWindow::hann, .line_integrals = true}, quiet);
}

/// How sharp a volume is along the axis: the sum of its squared differences there. The volume moves with the detector,
/// so that each guess sees the same part of the object, between the same rows.
double sharpness(const Projections& scan, const Grid& field, double rise, const Call& call) {
  const Geometry geometry = raised(scan.geometry, scan.image.grid(), rise);
  const CircularView& view = geometry.views()[0];
  const double lift = rise * geometry.vectors(0).v[1] * view.source_to_isocenter / view.source_to_detector;
  const auto margin =
      static_cast<std::int64_t>(0.75 * cone_margin(geometry, field) * static_cast<double>(field.size(1)));
  GridOptions placed = field.options();
  placed.origin = {field.origin(0), field.origin(1) + lift + static_cast<double>(margin) * field.spacing(1),
                   field.origin(2)};
  const Grid volume({field.size(0), field.size(1) - 2 * margin, field.size(2)}, placed);
  const auto voxels = smooth_fdk(scan.image, geometry, volume, call).read<float>();
  const std::int64_t width = volume.size(0);
  double squares = 0;
  for (std::int64_t row = 0; row < volume.count() / width; ++row) {
    if (row % volume.size(1) + 2 >= volume.size(1)) continue;
    // Across two voxels, since how much noise one step has depends on how the rays fall between the rows.
    for (const float *voxel = &voxels[row * width], *end = voxel + width; voxel != end; ++voxel) {
      const double step = voxel[0] != 0 && voxel[2 * width] != 0 ? voxel[2 * width] - voxel[0] : 0;
      squares += step * step;
    }
  }
  return squares;
}

/// Opposite views put a detail at the same height only if the orbit's plane is where the geometry has it.
Geometry with_sharpest_offset(const PreparedScan& prepared, const Context& context, const Grid& frames,
                              const Call& call) {
  const Geometry& geometry = prepared.geometry;
  const auto keep = [&](std::string_view reason) {
    announce({Notice::Level::warning, fmt::format("align: the detector's offset stays as it is, since {}", reason)},
             call);
    return geometry;
  };
  std::vector<double> angles;
  angles.reserve(geometry.size());
  for (const CircularView& view : geometry.views()) angles.push_back(radians(view.gantry_angle));
  if (AngleCircle(angles, radians(360)).largest_gap() > radians(20)) return keep("finding it takes a whole turn");
  if (prepared.lines.info().grid.size(1) < 16) return keep("finding it takes 16 rows");

  const Projections scan = coarse_scan(prepared.lines, geometry, 96, 256, context, call);
  const Grid field = field_of_view(scan.image.grid(), geometry);
  const auto at = [&](double rise) { return sharpness(scan, field, rise, call); };
  constexpr int steps = 4;
  double step = static_cast<double>(scan.image.grid().size(1)) * scan.image.grid().spacing(1) / 4 / steps;
  std::vector<double> found;
  for (int i = -steps - 1; i <= steps + 1; ++i) found.push_back(at(i * step));
  const auto best = std::ranges::max_element(found);
  if (best == found.begin() || best + 1 == found.end() || *best < 1.005 * std::max(found.front(), found.back()))
    return keep("no offset makes the volume clearly sharpest");
  double rise = static_cast<double>(best - found.begin() - steps - 1) * step;
  const auto to_vertex = [&](double below, double middle, double above) {
    const double bend = 2 * middle - below - above;
    rise += bend > 0 ? step * std::clamp((above - below) / (2 * bend), -1.0, 1.0) : 0;
  };
  to_vertex(best[-1], *best, best[1]);
  step /= 2;
  to_vertex(at(rise - step), at(rise), at(rise + step));
  const Geometry result = raised(geometry, frames, rise);
  announce({Notice::Level::info, fmt::format("found the detector's offset: --offset-y {:.5g}", mean_offset_y(result))},
           call);
  return result;
}

/// By how many pixels a measured view's detector lies further on than the model's, from the model's gradient. The
/// outermost `margin` rows do not count.
Shift shift_between(const float* measured, const float* model, std::int64_t columns, std::int64_t rows,
                    std::int64_t margin) {
  // Each row's differences along u are matched, so that a wrong scale of the row or a smooth cupping moves nothing.
  Shift slopes{};
  Shift squares{};
  for (std::int64_t y = margin; y < rows - margin; ++y) {
    const std::int64_t down = y > 0 && y + 1 < rows ? columns : 0;
    for (std::int64_t i = y * columns + 2; i < (y + 1) * columns - 3; ++i) {
      const double left = (measured[i + 1] - model[i + 1]) - (measured[i] - model[i]);
      const double along_u = (model[i + 2] - model[i] - model[i + 1] + model[i - 1]) / 2.0;
      const double along_v = (model[i + 1 + down] - model[i + 1 - down] - model[i + down] + model[i - down]) / 2.0;
      slopes = {slopes[0] + left * along_u, slopes[1] + left * along_v};
      squares = {squares[0] + along_u * along_u, squares[1] + along_v * along_v};
    }
  }
  // An object that is the same at every height says nothing of v.
  const double damping = 1e-3 * (squares[0] + squares[1]) + 1e-30;
  return {std::clamp(slopes[0] / (squares[0] + damping), -1.5, 1.5),
          std::clamp(slopes[1] / (squares[1] + damping), -1.5, 1.5)};
}

/// The same along v, from the sums of the rows. The volume takes up a slow drift in all else, but not in those.
double rise_between(const float* measured, const float* model, std::int64_t columns, std::int64_t rows,
                    std::int64_t margin) {
  const auto sum_of = [columns](const float* view, std::int64_t y) {
    return std::accumulate(view + y * columns, view + (y + 1) * columns, 0.0);
  };
  double count = 0;
  double slopes = 0;
  double left = 0;
  double products = 0;
  double squares = 1e-30;
  for (std::int64_t y = std::max<std::int64_t>(margin, 1); y < rows - std::max<std::int64_t>(margin, 1); ++y, ++count) {
    const double sum = sum_of(model, y);
    const double slope = (sum_of(model, y + 1) - sum_of(model, y - 1)) / 2;
    const double difference = sum_of(measured, y) - sum;
    slopes += slope;
    left += difference;
    products += slope * difference;
    squares += slope * slope + 1e-6 * sum * sum;  // Sums that hardly change with the height say little.
  }
  // Without their means, so that a change of the beam moves nothing.
  return count < 4 ? 0
                   : std::clamp((products - slopes * left / count) / (squares - slopes * slopes / count), -1.5, 1.5);
}

/// The volume's projections. Rays end at the detector, so a cone beam's is put twice as far away, and twice as large.
AnyImage reprojected(const AnyImage& volume, const Geometry& geometry, const Grid& grid, const Call& call) {
  const double factor = geometry.parallel() ? 1 : 2;
  std::vector<CircularView> views = geometry.views();
  for (CircularView& view : views) {
    view.source_to_detector *= factor;
    view.projection_offset_x = std::lerp(view.source_offset_x, view.projection_offset_x, factor);
    view.projection_offset_y = std::lerp(view.source_offset_y, view.projection_offset_y, factor);
  }
  GridOptions placed = grid.options();
  placed.spacing = {factor * grid.spacing(0), factor * grid.spacing(1), grid.spacing(2)};
  placed.origin = {factor * grid.origin(0), factor * grid.origin(1), grid.origin(2)};
  AnyImage lines(volume.context(), {Grid(grid.sizes(), placed)});
  Projector(Geometry(std::move(views)), lines.grid(), volume.grid())
      .apply(volume, lines, {.queue = call.queue, .notify = [](const Notice&) {}});
  return lines;
}

/// Takes out of the shifts what only moves the whole object: a constant along v, and a sine of the angle along u.
void keep_object_in_place(std::vector<Shift>& shifts, const Geometry& geometry) {
  const auto count = static_cast<double>(shifts.size());
  // The cosine, the sine and the shifts along u, each of which is made orthogonal to those before it.
  std::array<std::vector<double>, 3> basis;
  double rise = 0;
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    const double angle = radians(geometry.views()[i].gantry_angle);
    basis[0].push_back(std::cos(angle));
    basis[1].push_back(std::sin(angle));
    basis[2].push_back(shifts[i][0]);
    rise += shifts[i][1] / count;
  }
  for (std::size_t k = 0; k < 2; ++k) {
    const auto with = [&](const std::vector<double>& other) {
      return std::inner_product(other.begin(), other.end(), basis[k].begin(), 0.0);
    };
    for (std::size_t later = k + 1; later < basis.size(); ++later) {
      const double share = with(basis[later]) / (with(basis[k]) + 1e-30);
      for (std::size_t i = 0; i < shifts.size(); ++i) basis[later][i] -= share * basis[k][i];
    }
  }
  for (std::size_t i = 0; i < shifts.size(); ++i) shifts[i] = {basis[2][i], shifts[i][1] - rise};
}

/// Improves the shifts until they settle, at the resolution of this scan.
void match_projections(const Projections& scan, std::vector<Shift>& shifts, int most_rounds, const Call& call) {
  constexpr double momentum = 0.5;  // A slow drift is largely taken up by the volume, and comes out only bit by bit.
  const Grid& grid = scan.image.grid();
  const Grid field = field_of_view(grid, scan.geometry);
  const DetectorAxes axes(grid, scan.geometry);
  const auto margin =
      static_cast<std::int64_t>((cone_margin(scan.geometry, field) + 0.05) * static_cast<double>(grid.size(1)));
  std::vector<Shift> moves(shifts.size());
  double moved = 1;
  for (int round = 0; round < most_rounds && moved > 0.003; ++round) {
    const Geometry geometry = shifted(scan.geometry, shifts);
    const AnyImage volume = smooth_fdk(scan.image, geometry, field, call);
    const auto model = reprojected(volume, geometry, grid, call).read<float>();
    const auto measured = scan.image.read<float>();
    for (std::size_t view = 0; view < shifts.size(); ++view) {
      const std::size_t first = view * grid.size(0) * grid.size(1);
      Shift pixels = shift_between(&measured[first], &model[first], grid.size(0), grid.size(1), margin);
      pixels[1] += rise_between(&measured[first], &model[first], grid.size(0), grid.size(1), margin) / 2;
      moves[view] = {momentum * moves[view][0] + drift_gain * pixels[0] * axes.across[0],
                     momentum * moves[view][1] + drift_gain * pixels[1] * axes.down[1]};
    }
    keep_object_in_place(moves, scan.geometry);
    double squares = 0;
    for (std::size_t view = 0; view < shifts.size(); ++view) {
      shifts[view] = {shifts[view][0] + moves[view][0], shifts[view][1] + moves[view][1]};
      squares += std::pow(moves[view][0] / grid.spacing(0), 2) + std::pow(moves[view][1] / grid.spacing(1), 2);
    }
    moved = std::sqrt(squares / static_cast<double>(shifts.size()));
  }
}

/// From coarse pixels, in which a large drift is small, to finer ones.
Geometry without_drift(const PreparedScan& prepared, const Context& context, const Grid& frames, const Call& call) {
  const Projections finest = coarse_scan(prepared.lines, prepared.geometry, 256, 256, context, call);
  std::vector<Shift> shifts(prepared.geometry.size());
  for (const auto& [side, rounds] : {std::pair(48, 10), {128, 5}, {256, 3}}) {
    match_projections(coarse_scan(finest.image, finest.geometry, side, side, context, call), shifts, rounds, call);
    if (side >= std::max(finest.image.grid().size(0), finest.image.grid().size(1))) break;
  }
  Shift largest{};
  for (const Shift& shift : shifts)
    largest = {std::max(largest[0], std::abs(shift[0])), std::max(largest[1], std::abs(shift[1]))};
  announce({Notice::Level::info, fmt::format("found a drift of up to {:.2f} pixels across the axis and {:.2f} along it",
                                             largest[0] / frames.spacing(0), largest[1] / frames.spacing(1))},
           call);
  return shifted(prepared.geometry, shifts);
}

}  // namespace

double detail::mean_offset_y(const Geometry& geometry) {
  double sum = 0;
  for (const CircularView& view : geometry.views()) sum += view.projection_offset_y;
  return sum / static_cast<double>(geometry.size());
}

Geometry detail::aligned(PreparedScan scan, const Context& context, const Grid& frames, const AlignOptions& options,
                         const Call& call) {
  const auto place_axis = [&](const Call& telling) {
    if (!options.center && !options.tilt) return;
    const RotationAxis axis = find_axis(scan, context, frames, {options.center, options.tilt}, telling).axis;
    // Rounded as it is printed, so that giving these values gives this volume.
    const RotationAxis used{std::round(axis.center * 100) / 100,
                            options.tilt ? std::round(axis.tilt * 1000) / 1000 + 0 : axis.tilt};
    announce(
        {Notice::Level::info, fmt::format("found the axis: --center {:.2f} --tilt {:.3f}", used.center, used.tilt)},
        telling);
    scan.geometry = with_axis(scan.geometry, frames, used);
  };
  const Call inner = without_result(call);
  if (options.drift) {
    // Each of the two blurs what the other is found from.
    place_axis({.queue = call.queue, .after = call.after, .notify = [](const Notice&) {}});
    scan.geometry = without_drift(scan, context, frames, inner);
  }
  place_axis(call);
  if (options.offset && !scan.geometry.parallel()) scan.geometry = with_sharpest_offset(scan, context, frames, inner);
  return scan.geometry;
}

Geometry align(const AnyImage& projections, const Geometry& geometry, const AlignOptions& options, const Call& call) {
  const PreparedScan scan = prepare_scan(projections, geometry, {.line_integrals = true, .as_is = true}, call);
  return aligned(scan, projections.context(), scan.lines.info().grid, options, call)
      .with_pixel_size(geometry.pixel_size());
}

}  // namespace clvox
