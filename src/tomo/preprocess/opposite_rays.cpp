#include "tomo/preprocess/opposite_rays.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "tomo/geometry/angle_circle.hpp"
#include "tomo/geometry/view_frame.hpp"
#include "tomo/preprocess/axis.hpp"

namespace clvox::detail {
namespace {

constexpr double half_turn = std::numbers::pi;
constexpr std::size_t most_reduced_views = 360;
constexpr std::int64_t most_reduced_columns = 1024;
constexpr std::int64_t most_bands = 48;
constexpr std::int64_t most_sinogram_columns = 256;

// Interpolation averages noise away between pixels, and would favour axes there, unless neighbours are alike already.
void smooth_rows(std::vector<float>& values, int columns) {
  for (auto row = values.begin(); row != values.end(); row += columns) {
    for (int pass = 0; pass < 2; ++pass) {
      float before = row[0];
      for (int i = 0; i < columns; ++i) {
        const float sum = std::exchange(before, row[i]) + row[std::min(i + 1, columns - 1)];
        row[i] = row[i] / 2 + sum / 4;
      }
    }
  }
}

AngleCircle gantry_angles(const Geometry& geometry) {
  std::vector<double> angles;
  angles.reserve(geometry.size());
  for (const CircularView& view : geometry.views()) angles.push_back(radians(view.gantry_angle));
  return {angles, 2 * half_turn};
}

}  // namespace

AnyImage reduced_views(const Graph& lines, const std::vector<int>& views, const std::array<int, 2>& box,
                       const Context& context, const Call& call) {
  const Grid& grid = lines.info().grid;
  const auto needs = [&](int, const Region& out) {
    const std::int64_t first = views[out.start[2]];
    return Region{{out.start[0] * box[0], out.start[1] * box[1], first},
                  {out.size[0] * box[0], out.size[1] * box[1], views[out.end(2) - 1] + 1 - first}};
  };
  const auto enqueue = [&](Step& step) {
    const Piece& in = step.inputs()[0];
    launch_over(step, library_kernel(step.context(), "tomo/preprocess/reduce_views.cl", "reduce_views"),
                step.outputs()[0], Access::overwrite, divide_up(1 << 24, std::int64_t{box[0]} * box[1]), reads(in),
                in.window(), reads(step.table(views)), cl_int2{{box[0], box[1]}});
  };
  const Plan plan{.name = "find_axis",
                  .outputs = {{Grid({grid.size(0) / box[0], grid.size(1) / box[1], std::ssize(views)})}},
                  .needs = needs,
                  .enqueue = enqueue};
  return execute(Graph(plan, {lines}), context, call);
}

bool nods(const Geometry& geometry) {
  double sines = 0;
  for (const CircularView& view : geometry.views()) sines += std::sin(radians(view.out_of_plane_angle));
  return std::abs(sines) > radians(1) * static_cast<double>(geometry.size());
}

bool has_opposite_rays(const Geometry& geometry, const Grid& projections) {
  const double arc = 2 * half_turn - gantry_angles(geometry).largest_gap();
  const double width = DetectorAxes(projections, geometry).across[0] * static_cast<double>(projections.size(0));
  const double half_fan = geometry.parallel() ? 0 : std::abs(width / geometry.views()[0].source_to_detector) / 2;
  return geometry.size() > 3 && half_turn - arc <= std::max(3 * arc / static_cast<double>(geometry.size()), half_fan);
}

OppositeRays::OppositeRays(const PreparedScan& scan, const Context& context, const Call& call) {
  choose_views(scan.geometry);
  const double arc = angles_.back();
  if (!has_opposite_rays(scan.geometry, scan.lines.info().grid)) {
    throw InvalidArgument(
        fmt::format("find_axis: the views span {:.4g} degrees, and finding the centre takes 180{}; give the centre",
                    degrees(arc), arc < radians(7) ? " (are the angles in radians?)" : ""));
  }
  reduce(scan, context, call);
  if (closed_ && nods(scan.geometry)) average_views();
  smooth_rows(values_, columns_);
}

OppositeRays::OppositeRays(const Sinogram& row, const Geometry& geometry) {
  choose_views(geometry);
  const auto box = static_cast<int>(divide_up(row.columns(), most_sinogram_columns));
  lay_out(row.grid, geometry, box, 1);
  for (const int view : views_) {
    for (const float *pixel = row.view(view), *end = pixel + std::ptrdiff_t{columns_} * box; pixel != end; pixel += box)
      values_.push_back(std::accumulate(pixel, pixel + box, 0.0F) / static_cast<float>(box));
  }
  smooth_rows(values_, columns_);
}

void OppositeRays::choose_views(const Geometry& geometry) {
  const CircularView& first = geometry.views().front();
  const double facing = std::cos(radians(first.in_plane_angle)) < 0 ? -1 : 1;
  per_distance_ = geometry.parallel() ? 0 : facing / first.source_to_detector;
  const AngleCircle circle = gantry_angles(geometry);
  closed_ = circle.largest_gap() < radians(20);
  // The two at each end are kept, since they are extrapolated.
  const std::size_t count = circle.order.size();
  const std::size_t stride = (count + most_reduced_views - 1) / most_reduced_views;
  for (std::size_t i = 0; i < count; ++i) {
    const double angle = circle.position[circle.order[i]];
    if ((i % stride != 0 && i != 1 && i + 2 < count) || (i != 0 && angle < angles_.back() + 1e-6)) continue;
    views_.push_back(static_cast<int>(circle.order[i]));
    angles_.push_back(angle);
  }
  std::array<double, 2> mean{};
  for (const CircularView& view : geometry.views()) {
    mean[0] += view.projection_offset_x / static_cast<double>(count);
    mean[1] += view.projection_offset_y / static_cast<double>(count);
  }
  for (const int number : views_) {
    const CircularView& view = geometry.views()[number];
    shifts_.push_back({view.projection_offset_x - mean[0], view.projection_offset_y - mean[1]});
  }
  // Half a turn without its end has no opposite views, but the first and the last come within a step of it.
  const double step = angles_.back() / static_cast<double>(count);
  slack_ = std::min(std::max(half_turn - angles_.back(), 0.0) / 2 + step / 4, 2 * step);
}

void OppositeRays::lay_out(const Grid& grid, const Geometry& geometry, int box_width, int box_height) {
  columns_ = static_cast<int>(grid.size(0) / box_width);
  bands_ = static_cast<int>(grid.size(1) / box_height);
  const DetectorAxes axes(grid, geometry);
  u_step_ = axes.across[0] * box_width;
  v_step_ = axes.down[1] * box_height;
  u_start_ = axes.start[0] + (u_step_ - axes.across[0]) / 2;
  v_start_ = axes.start[1] + (v_step_ - axes.down[1]) / 2;
}

void OppositeRays::average_views() {
  const std::vector<double> shares = AngleCircle(angles_, 2 * half_turn).shares(false);
  std::vector<double> mean(values_.size() / shares.size());
  for (std::size_t i = 0; i < values_.size(); ++i)
    mean[i % mean.size()] += values_[i] * shares[i / mean.size()] / (2 * half_turn);
  for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = static_cast<float>(mean[i % mean.size()]);
  averaged_ = true;
}

void OppositeRays::reduce(const PreparedScan& scan, const Context& context, const Call& call) {
  const Grid& grid = scan.lines.info().grid;
  const std::array box{static_cast<int>(divide_up(grid.size(0), most_reduced_columns)),
                       static_cast<int>(divide_up(grid.size(1), nods(scan.geometry) && !closed_ ? 1 : most_bands))};
  lay_out(grid, scan.geometry, box[0], box[1]);

  std::vector<int> stored = views_;  // In the order of the file, so that a tile's views lie together.
  std::sort(stored.begin(), stored.end());
  const auto reduced = reduced_views(scan.unfiltered.value_or(scan.lines), stored, box, context, call).read<float>();
  const std::int64_t each = std::int64_t{columns_} * bands_;
  for (const int view : views_) {
    const float* pixels =
        reduced.data() + (std::lower_bound(stored.begin(), stored.end(), view) - stored.begin()) * each;
    values_.insert(values_.end(), pixels, pixels + each);
  }
}

// NaN where the scan has nothing.
double OppositeRays::value_at(double angle, double u, double v) const {
  angle -= 2 * half_turn * std::floor((angle + (closed_ ? 0 : slack_)) / (2 * half_turn));
  if (!closed_ && angle > angles_.back() + slack_) return NAN;

  const auto in_view = [&](std::size_t view) -> double {
    const double column = (u - shifts_[view][0] - u_start_) / u_step_;
    const double band = std::clamp((v - shifts_[view][1] - v_start_) / v_step_, 0.0, bands_ - 1.0);
    if (!(column >= 0 && column < columns_ - 1)) return NAN;
    const auto left = static_cast<int>(column);
    const auto top = static_cast<int>(band);
    const float* upper = &values_[(view * bands_ + top) * columns_ + left];
    const float* lower = top + 1 < bands_ ? upper + columns_ : upper;
    const double right = column - left;
    const double above = upper[0] + right * (upper[1] - upper[0]);
    return above + (band - top) * (lower[0] + right * (lower[1] - lower[0]) - above);
  };
  const std::size_t last = angles_.size() - 1;
  const auto after = static_cast<std::size_t>(
      std::upper_bound(angles_.begin() + 1, angles_.end() - (closed_ ? 0 : 1), angle) - angles_.begin());
  const double before = in_view(after - 1);
  const double end = after > last ? 2 * half_turn : angles_[after];
  return before +
         (angle - angles_[after - 1]) / (end - angles_[after - 1]) * (in_view(after > last ? 0 : after) - before);
}

OppositeRays::Mismatch OppositeRays::mismatch(const Line& axis, double reach, int count) const {
  const double cosine = std::cos(axis.tilt);
  const double sine = std::sin(axis.tilt);
  double sum = 0;
  double squares = 0;
  double differences = 0;
  double roots = 0;
  double pairs = 0;
  double angles = 0;
  for (int i = 0; i < count; ++i) {
    // Multiples of these fill a cube evenly.
    const auto spread = [i](double step) { return step * (i + 1) - std::floor(step * (i + 1)); };
    const double across = (2 * spread(0.8191725133961645) - 1) * reach;
    const double along = (spread(0.6710436067037893) - 0.5) * height();
    const double turn = half_turn - 2 * std::atan(across * per_distance_);
    const double span = closed_ ? 2 * half_turn : angles_.back() + 2 * slack_ - turn;
    const double angle = spread(0.5497004779019703) * span - (closed_ ? 0 : slack_);
    if (span < 0) continue;
    const double u = axis.u + along * sine;
    const double v = middle_v() + along * cosine;
    const double a = value_at(angle, u + across * cosine, v - across * sine);
    const double b = value_at(angle + turn, u - across * cosine, v + across * sine);
    if (!std::isfinite(a + b)) continue;
    sum += a + b;
    squares += a * a + b * b;
    differences += (a - b) * (a - b);
    roots += std::sqrt(std::abs(a - b));
    angles += span;
    ++pairs;
  }
  const double variation = squares - sum * sum / (2 * pairs);
  if (!(pairs > count / 20.0 && variation > 1e-10 * squares)) return {};
  const double views =
      std::max(1.0, angles / pairs / angles_.back() * static_cast<double>(angles_.size()) / (closed_ ? 2 : 1));
  return {differences / variation, std::min(pairs, (averaged_ ? 1 : views) * bands_ * reach / pixel() / 2),
          roots / pairs};
}

}  // namespace clvox::detail
