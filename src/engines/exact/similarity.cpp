#include "engines/exact/similarity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "engines/exact/uploads.hpp"

namespace clvox::detail::exact {
namespace {

// As in similarity.cl.
enum class MovingValues { texels, differences, values_only };
constexpr std::int64_t segment_pixels = 64;
constexpr std::int64_t most_radius = 32;

constexpr int most_bins = 1024;
constexpr std::int64_t histogram_cells_in_all = 1 << 21;

Vector head_of(const Sums& sums) { return {sums[0], sums[1], sums[2]}; }

/// A sample's position is its point, or its index in the grid.
AffineMap positions_to_points(const Samples& samples) {
  return samples.points.empty() ? samples.grid.to_point : AffineMap();
}

Rows rows_for(const Measure& measure, const Samples& samples, const MovingImage& moving) {
  Rows rows = rows_of_pair(ROW_MAPS, samples.grid, moving.space);
  put_map(rows, ROW_TO_POINT, positions_to_points(samples));
  rows[ROW_REACH] = row_of(scaled(moving.space.spacing, 0.5));
  if (moving.mask) {
    put_map(rows, ROW_TO_OBJECT, moving.mask->to_object);
    put_space(rows, ROW_MASK, moving.mask->space);
  }
  if (samples.spline) put_space(rows, ROW_SPLINE, *samples.spline);
  constexpr double any = std::numeric_limits<double>::infinity();
  rows[ROW_BINS] = measure.bins > 0
                       ? cl_double4{{1 / measure.bin_size, -measure.bin_shift, measure.least, measure.most}}
                       : cl_double4{{0, 0, -any, any}};
  return rows;
}

}  // namespace

/// How the derivative by a sample's moving value is found: see sum_forces. It is multiplied by `factor` afterwards.
struct Pull {
  double factor;
  cl_double4 line{};
  std::optional<Buffer> table{};
};

class Comparer::State {
 public:
  State(const Queue& queue, const Measure& measure, const Samples& samples, const MovingImage& moving)
      : launcher_(queue.context(), {.queue = queue}, "similarity.cl",
                  {{"PIXEL_T", measure.pixel}, {"REAL", measure.real}}),
        measure_(measure),
        rows_(rows_for(measure, samples, moving)),
        to_point_(positions_to_points(samples)),
        size_(size_of_region(moving.space.region)),
        axes_(moving.space.axes),
        has_texels_(moving.gradients != nullptr || moving.find_gradients),
        find_gradients_(moving.find_gradients),
        samples_(upload_samples(context(), samples, measure.pixel)),
        bundles_(launcher_.cut(divide_up(samples_.count, launcher_.group() == 1 ? cpu_lanes : 1))),
        image_(upload_moving(context(), moving, measure.pixel)),
        found_(launcher_.bytes(samples_.buffer.bytes())),
        nothing_(launcher_.upload(Rows(1))) {
    if (samples.spline) lattice_ = samples.spline->region;
    if (!samples_.runs.empty()) runs_ = launcher_.upload(samples_.runs);
    if (moving.mask) {
      mask_ = launcher_.upload(moving.mask->inside);
      mask_size_ = size_of_region(moving.mask->space.region);
    }
    if (measure.kind == Kind::mutual_information) {
      refuse_unless(measure.bins <= most_bins, "it has more than 1024 bins");
      refuse_unless(measure.bin_size > 0 && std::isfinite(measure.bin_size), "the moving image is constant");
      // A CPU's groups use no atomics, so each needs a copy.
      const std::int64_t room = std::min<std::int64_t>(histogram_cells_in_all / cells(), 256);
      copies_ =
          launcher_.group() == 1 ? bundles_.count() : static_cast<int>(std::min<std::int64_t>(bundles_.count(), room));
      written_ = launcher_.upload(std::vector<cl_ulong>(static_cast<std::size_t>(copies_) * cells()));
    } else if (measure.kind == Kind::local_correlation) {
      refuse_unless(std::ranges::max(measure.radius) <= most_radius, "its radius is above 32");
      grid_ = size_of_region(samples.grid.region);
      written_ = upload_pairs(context(), samples, measure.pixel);
      weights_ = launcher_.upload(samples.weights);
    }
  }

  Evaluation evaluate(const Motion& motion, bool with_forces) {
    if (find_gradients_) make_texels();
    rows_.resize(ROW_MAPS + 4 * motion.maps.size());
    for (std::size_t i = 0; i < motion.maps.size(); ++i) put_map(rows_, ROW_MAPS + 4 * i, motion.maps[i]);
    const Buffer rows = launcher_.upload(rows_);
    const Buffer moments = sample(rows, motion, with_forces);
    Evaluation result;
    const Pull pull = measure_.kind == Kind::mutual_information  ? mutual_information(moments, result)
                      : measure_.kind == Kind::local_correlation ? local_correlation(result)
                                                                 : from_moments(totals(moments, 2), result);
    refuse_unless(result.samples > 0, "no sample is inside the moving image and its mask");
    if (with_forces) add_forces(rows, pull, result);
    refuse_unless(std::isfinite(result.value + result.force[0] + result.force[1] + result.force[2]),
                  "its result is not finite");
    return result;
  }

 private:
  const Context& context() const { return launcher_.context(); }
  int cells() const { return measure_.bins * measure_.bins; }
  double epsilon() const {
    return measure_.real == PixelType::float32 ? std::numeric_limits<float>::epsilon()
                                               : std::numeric_limits<double>::epsilon();
  }

  void make_texels() {
    const Region image{.size = {size_.s[0], size_.s[1], size_.s[2]}};
    const Buffer gradients = find_gradients_(image_);
    const Buffer texels = launcher_.bytes(padded_count(image) * 4 * size_of(measure_.pixel));
    launcher_.launch("make_texels", launcher_.cut(padded_count(image)), 1, reads(image_),
                     static_cast<int>(image.count()), reads(gradients), axes_, overwrites(texels));
    image_ = texels;
    find_gradients_ = nullptr;
  }

  Buffer sample(const Buffer& rows, const Motion& motion, bool with_forces) {
    Rows controls(motion.controls.size());
    std::ranges::transform(motion.controls, controls.begin(), row_of);
    const MovingValues source = has_texels_   ? MovingValues::texels
                                : with_forces ? MovingValues::differences
                                              : MovingValues::values_only;
    const auto written_if = [&](Kind kind) {
      return measure_.kind == kind ? updates(*written_) : overwrites(launcher_.sums(1));
    };
    const Buffer moments = launcher_.sums(2 * bundles_.count());
    launcher_.launch("sample_moving", bundles_, 1, reads(samples_.buffer), reads(rows),
                     static_cast<int>(motion.maps.size()), samples_.splined,
                     reads(controls.empty() ? nothing_ : launcher_.upload(controls)), size_of_region(lattice_),
                     reads(image_), size_, static_cast<int>(source), reads(mask_.value_or(nothing_)), mask_size_,
                     measure_.bins, copies_, written_if(Kind::mutual_information), grid_,
                     written_if(Kind::local_correlation), overwrites(found_), overwrites(moments));
    return moments;
  }

  Pull from_moments(const std::vector<Sums>& sums, Evaluation& result) const {
    const auto [count, f, m, squared_differences] = sums[0];
    result.samples = count;
    if (measure_.kind == Kind::mean_squares || count == 0) {
      result.value = squared_differences / count;
      return {2 / count, {{1, -1, 0, 0}}};
    }
    const double ff = sums[1][0] - f * f / count;
    const double mm = sums[1][1] - m * m / count;
    const double fm = sums[1][2] - f * m / count;
    // Otherwise the subtractions have cancelled too many digits.
    refuse_unless(ff > 1e-8 * sums[1][0] && mm > 1e-8 * sums[1][1] && ff * mm > epsilon(),
                  "an image is all but constant");
    result.value = -fm * fm / (ff * mm);
    return {2 * fm / (ff * mm), {{1, -fm / mm, (fm / mm * m - f) / count, 0}}};
  }

  Pull mutual_information(const Buffer& moments, Evaluation& result) {
    const Buffer joined = launcher_.bytes(cells() * sizeof(double));
    launcher_.launch("join_histograms", launcher_.cut(cells(), launcher_.group(), launcher_.group()), copies_,
                     updates(*written_), copies_, overwrites(joined));
    const auto counts = joined.read<double>();
    result.samples = totals(moments, 2)[0][0];
    const double all = std::accumulate(counts.begin(), counts.end(), 0.0);
    const int bins = measure_.bins;
    std::vector<double> fixed(bins);
    std::vector<double> moving(bins);
    std::vector<double> scores(cells());
    result.joint.resize(cells());
    for (int cell = 0; cell < cells(); ++cell) {
      result.joint[cell] = counts[cell] / all;
      fixed[cell / bins] += result.joint[cell];
      moving[cell % bins] += result.joint[cell];
    }
    for (int cell = 0; cell < cells(); ++cell) {
      if (!(result.joint[cell] > epsilon())) continue;
      scores[cell] = std::log(result.joint[cell] / moving[cell % bins]);
      result.value -= result.joint[cell] * (scores[cell] - std::log(fixed[cell / bins]));
    }
    return {1 / (measure_.bin_size * result.samples), {}, launcher_.upload(scores)};
  }

  Pull local_correlation(Evaluation& result) {
    const std::int64_t lines = std::int64_t{grid_.s[1]} * grid_.s[2];
    const std::int64_t plane = (2 * measure_.radius[1] + 1) * (2 * measure_.radius[2] + 1);
    const Parts segments = launcher_.cut(lines * divide_up(grid_.s[0], segment_pixels), 1, 16);
    const Buffer pulls = launcher_.bytes(lines * grid_.s[0] * sizeof(double));
    const Buffer sums = launcher_.sums(segments.count());
    launcher_.launch("correlate_windows", segments, segment_pixels * divide_up(plane, 16), reads(*written_), grid_,
                     size_of_region({.size = measure_.radius}), reads(*weights_), epsilon(), overwrites(pulls),
                     overwrites(sums));
    const Sums all = totals(sums, 1)[0];
    result.samples = all[0];
    result.value = -all[1] / all[0];
    return {1 / all[0], {}, pulls};
  }

  void add_forces(const Buffer& rows, const Pull& pull, Evaluation& result) {
    const Parts parts = launcher_.cut(samples_.count);
    const Buffer sums = launcher_.sums(4 * parts.count());
    launcher_.launch("sum_forces", parts, 1, reads(samples_.buffer), reads(rows), pull.line, measure_.bins, grid_,
                     reads(pull.table.value_or(nothing_)), runs_ ? 1 : 0, updates(found_), overwrites(sums));
    if (lattice_.count() > 1) result.by_control = spread_forces(rows, pull.factor);
    const std::vector<Sums> all = totals(sums, 4);
    result.force = scaled(head_of(all[3]), pull.factor);
    // The kernel's moments are those of the positions.
    for (std::size_t i = 0; i < 3; ++i) {
      Vector& moment = result.moments.at(i) = scaled(result.force, to_point_.offset.at(i));
      for (std::size_t j = 0; j < 3; ++j) moment = moved(moment, head_of(all[j]), pull.factor * to_point_.matrix[i][j]);
    }
  }

  std::vector<Vector> spread_forces(const Buffer& rows, double factor) {
    std::vector<Vector> by_control(lattice_.count());
    if (!runs_) return by_control;
    const int per_run = lattice_.size[2] > 1 ? 16 : 4;
    const std::int64_t items = std::ssize(samples_.runs) * per_run;
    const Buffer sums = launcher_.sums(4 * items);
    launcher_.launch("spread_forces", launcher_.cut(items, launcher_.group(), launcher_.group()), 256,
                     reads(samples_.buffer), reads(rows), reads(*runs_), size_of_region(lattice_), reads(found_),
                     overwrites(sums));
    const auto view = sums.read<Sums>();
    const Sums* next = view.data();
    for (const CellRun& run : samples_.runs) {
      for (int i = 0; i < 4 * per_run; ++i) {
        Vector& sum = by_control[run.cell + lattice_.offset({i % 4, i / 4 % 4, i / 16})];
        sum = moved(sum, head_of(*next++), factor);
      }
    }
    return by_control;
  }

  PartLauncher launcher_;
  Measure measure_;
  Rows rows_;
  AffineMap to_point_;
  cl_int4 size_;
  int axes_;
  bool has_texels_;
  std::function<Buffer(const Buffer&)> find_gradients_;  ///< Unset once it has run.
  DeviceSamples samples_;
  Parts bundles_;
  Buffer image_;
  Buffer found_;
  Buffer nothing_;  ///< For a kernel's input that is absent.

  Region lattice_;
  std::optional<Buffer> runs_;
  std::optional<Buffer> mask_;
  cl_int4 mask_size_{};
  std::optional<Buffer> written_;  ///< The copies of the histogram, or the grid of pairs.
  int copies_{1};
  cl_int4 grid_{};
  std::optional<Buffer> weights_;
};

Comparer::Comparer(const Queue& queue, const Measure& measure, const Samples& samples, const MovingImage& moving)
    : state_(std::make_unique<State>(queue, measure, samples, moving)) {}

Comparer::~Comparer() = default;

Evaluation Comparer::evaluate(const Motion& motion, bool with_forces) { return state_->evaluate(motion, with_forces); }

}  // namespace clvox::detail::exact
