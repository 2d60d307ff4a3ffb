#include "filters/bias/bias_fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "clvox/error.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/bias/sharpening.hpp"
#include "filters/bias/spline_axis.hpp"
#include "plan/iterate.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

using Use = SplineAxis::Use;

constexpr int widest_lanes = 16;
constexpr int longest_run = 32;
constexpr std::int64_t most_joined_sums = 4096;

/// The kernels walk along z, so a plane counts as a stack of rows.
template <class T>
std::array<T, 3> stacked(const Grid& grid, std::array<T, 3> values) {
  if (grid.size(2) == 1) std::swap(values[1], values[2]);
  return values;
}

float unordered(cl_uint bits) { return std::bit_cast<float>(bits >= 1U << 31 ? bits - (1U << 31) : ~bits); }

/// The kernels, and the sizes that they work on.
class BiasKernels {
 public:
  BiasKernels(Step& step, const N4Options& options)
      : step_(step), size_(stacked(step.inputs()[0].info().grid, step.inputs()[0].region().size)) {
    const std::vector<Piece>& in = step.inputs();
    defines_ = {{"LANES", lanes()},
                {"IN_T", in[0].type()},
                {"MASK_T", in[options.mask ? 1 : 0].type()},
                {"CONFIDENCE_T", in[options.confidence ? in.size() - 1 : 0].type()},
                {"HAS_MASK", options.mask.has_value()},
                {"HAS_CONFIDENCE", options.confidence.has_value()},
                {"FINE_BINS", Sharpener::most_fine_bins}};
  }

  Step& step() const { return step_; }
  bool for_cpu() const { return step_.device().type == DeviceType::cpu; }
  int lanes() const { return for_cpu() ? widest_lanes : 1; }
  int size(int axis) const { return static_cast<int>(size_.at(axis)); }
  cl_long padded_width() const { return round_up(size_[0], lanes()); }
  cl_long padded_pixels() const { return padded_width() * size_[1] * size_[2]; }
  /// In vectors.
  cl_long plane() const { return padded_width() / lanes() * size_[1]; }
  Buffer floats(std::int64_t count) const { return step_.scratch(count * sizeof(float)); }

  Kernel kernel(std::string_view name) const {
    return library_kernel(step_.context(), "filters/bias/n4.cl", name, defines_);
  }

  template <class... Items>
  void launch(std::string_view name, std::int64_t items, const Items&... rest) const {
    const Kernel found = kernel(name);
    const auto group = std::min<std::int64_t>(for_cpu() ? 16 : 128, static_cast<std::int64_t>(found.largest_group()));
    launch_by_id(step_, found, {.size = {items}, .group = {group}}, 1 << 18, arguments(rest...));
  }

 private:
  Step& step_;
  Index size_;
  Defines defines_;
};

/// A matrix on the device, which multiplies an array along one axis.
class AxisMatrix {
 public:
  /// The array is [outer][columns][inner]. `inner` is 1, or else a number of whole vectors, in floats.
  AxisMatrix(const BiasKernels& kernels, const SparseMatrix& matrix, std::int64_t outer, std::int64_t inner)
      : rows_(kernels.step().table(matrix.rows)),
        entries_(kernels.step().table(matrix.entries)),
        floats_(outer * std::ssize(matrix.rows) * inner),
        lanes_(inner > 1 ? kernels.lanes() : 1),
        shape_{inner / lanes_, floats_ / lanes_, matrix.columns, static_cast<int>(matrix.rows.size())} {}

  Buffer times(const BiasKernels& kernels, const Buffer& array) const {
    Buffer product = kernels.floats(floats_);
    kernels.launch(lanes_ > 1 ? "multiply_vectors" : "multiply_values", shape_.items, updates(product), reads(array),
                   reads(rows_), reads(entries_), shape_);
    return product;
  }

 private:
  Buffer rows_;
  Buffer entries_;
  std::int64_t floats_;
  int lanes_;
  AxisProduct shape_;
};

/// The residual of each logarithm, as gather_residuals takes it.
struct ResidualTable {
  std::vector<float> levels_and_slopes;
  cl_float4 binning;
};

/// The spline of one level, whose control points are an array of [z][y][x].
class SplineLevel {
 public:
  SplineLevel(const BiasKernels& kernels, const std::array<int, 3>& spans, int order)
      : kernels_(kernels),
        x_(kernels.size(0), spans[0], order),
        y_(kernels.size(1), spans[1], order),
        z_(kernels.size(2), spans[2], order),
        runs_(z_.runs(longest_run)),
        run_table_(kernels.step().table(runs_)),
        basis_(kernels.step().table(z_.weights(Use::evaluating))),
        join_runs_(kernels, z_.joining(runs_), 1, kernels.plane() * kernels.lanes()),
        spread_x_(kernels, x_.spreading(width()), rows(), 1),
        spread_y_(kernels, y_.spreading(kernels.size(1)), z_.controls(), width()) {}

  cl_long controls() const { return rows() * x_.controls(); }
  cl_long items() const { return kernels_.plane() * std::ssize(runs_); }

  /// Gives the function that sums the logarithms' residuals for each control point.
  auto gatherer(Use use) const {
    return [this, basis = kernels_.step().table(z_.weights(use)),
            along_y = AxisMatrix(kernels_, y_.gathering(use, kernels_.size(1)), z_.controls(), width()),
            along_x = AxisMatrix(kernels_, x_.gathering(use, width()), rows(), 1)](
               const Buffer& logs, const Buffer& weights, const ResidualTable& table) {
      const Buffer sums = kernels_.floats(4 * items() * kernels_.lanes());
      kernels_.launch("gather_residuals", items(), updates(sums), reads(logs), reads(weights),
                      reads(kernels_.step().table(table.levels_and_slopes)), table.binning, reads(run_table_),
                      reads(basis), kernels_.plane(), items());
      return along_x.times(kernels_, along_y.times(kernels_, join_runs_.times(kernels_, sums)));
    };
  }

  /// Subtracts the spline from the padded image, and returns the partial results of subtract_spline.
  Buffer subtract(const Buffer& lattice, const Buffer& image) const {
    const Buffer planes = spread_y_.times(kernels_, spread_x_.times(kernels_, lattice));
    Buffer partials = kernels_.floats(4 * items());
    kernels_.launch("subtract_spline", items(), updates(image), updates(partials), reads(planes), reads(run_table_),
                    reads(basis_), kernels_.plane(), items());
    return partials;
  }

 private:
  int width() const { return static_cast<int>(kernels_.padded_width()); }
  cl_long rows() const { return cl_long{y_.controls()} * z_.controls(); }

  const BiasKernels& kernels_;
  SplineAxis x_, y_, z_;
  std::vector<SliceRun> runs_;
  Buffer run_table_;
  Buffer basis_;
  AxisMatrix join_runs_, spread_x_, spread_y_;
};

class BiasFit {
 public:
  BiasFit(Step& step, const N4Options& options)
      : options_(options),
        kernels_(step, options),
        sharpener_(options),
        logs_(kernels_.floats(kernels_.padded_pixels())),
        weights_(kernels_.floats(options.confidence ? kernels_.padded_pixels() : widest_lanes)),
        field_(kernels_.floats(kernels_.padded_pixels())) {
    const std::vector<Piece>& in = step.inputs();
    kernels_.launch("take_logarithms", kernels_.padded_pixels(), updates(logs_), updates(weights_), updates(field_),
                    reads(in[0]), reads(in[options.mask ? 1 : 0]), reads(in[options.confidence ? in.size() - 1 : 0]),
                    cl_long{kernels_.size(0)}, kernels_.padded_width(), kernels_.padded_pixels());
  }

  void run_level(const std::array<int, 3>& spans, int iterations, Share share) {
    const SplineLevel level(kernels_, spans, options_.spline_order);
    if (pixels_ == 0) {
      const Buffer nothing = kernels_.step().table(std::vector<float>(level.controls()));
      measure(level.subtract(nothing, logs_), level.items());
      if (pixels_ == 0) throw InvalidArgument("n4: no pixel is finite, above 0 and inside the mask");
    }
    if (iterations == 0 || is_flat()) return;
    const Buffer weights = level.gatherer(Use::weights)(logs_, weights_, {{1, 0}, {}});
    const auto gather = level.gatherer(Use::residuals);
    const Buffer total = kernels_.floats(level.controls());
    const IterationRules rules{.limit = iterations,
                               .progress = [&](double fraction) { kernels_.step().reached(share.at(fraction)); },
                               .converged = [&] { return is_flat() || change_ <= options_.convergence_threshold; }};
    iterate(rules, [&](const CurrentIteration& current) {
      const Buffer change = gather(logs_, weights_, residual_table());
      kernels_.launch("update_lattice", level.controls(), updates(change), updates(total), reads(weights),
                      cl_int{current.index == 0}, level.controls());
      measure(level.subtract(change, logs_), level.items());
    });
    level.subtract(total, field_);
  }

  void finish() const {
    const Step& step = kernels_.step();
    const cl_long pixels = step.inputs()[0].region().count();
    kernels_.launch("divide_by_field", pixels, updates(step.outputs()[0]), updates(step.outputs()[1]),
                    reads(step.inputs()[0]), reads(field_), cl_long{kernels_.size(0)}, kernels_.padded_width(), pixels);
  }

 private:
  /// All values are alike, so there is no histogram to sharpen.
  bool is_flat() const { return range_ < 1e-5; }

  ResidualTable residual_table() const {
    const std::vector<double> residuals = sharpener_.residuals(counts_, range_);
    const auto last = static_cast<float>(options_.bins - 1);
    ResidualTable table{{}, {{least_, last / range_, last, 0}}};
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      table.levels_and_slopes.push_back(static_cast<float>(residuals[i]));
      table.levels_and_slopes.push_back(
          static_cast<float>(residuals[std::min(i + 1, residuals.size() - 1)] - residuals[i]));
    }
    return table;
  }

  void count_logarithms(const Buffer& tally) const {
    Step& step = kernels_.step();
    const ReductionVariant variant = reduction_variant(ReductionKind::histogram, step);
    const Kernel kernel = kernels_.kernel("count_logarithms");
    const auto group =
        kernels_.for_cpu() ? 1 : std::min<std::int64_t>(256, static_cast<std::int64_t>(kernel.largest_group()));
    const auto launch = [&](std::int64_t first, std::int64_t end) {
      const std::int64_t groups = variant.groups((end - first) * kernels_.lanes() / 4 + 1);
      step.launch(kernel, {.size = {groups * group}, .group = {group}}, updates(tally), reads(logs_),
                  cl_int{sharpener_.fine_bins()}, cl_long{first}, cl_long{end});
    };
    step.for_each_range(kernels_.padded_pixels() / kernels_.lanes(), reduced_at_once(step.device()), launch, no_share);
  }

  /// Finds the histogram of the logarithms, and how much the last subtraction changed them. It waits for the device.
  void measure(const Buffer& partials, cl_long count) {
    const cl_long words = 2 + sharpener_.fine_bins();
    const cl_long joined = std::min<cl_long>(divide_up(count, 16), most_joined_sums);
    const Buffer tally = kernels_.floats(words);
    const Buffer sums = kernels_.floats(2 * joined);
    kernels_.launch("clear_tally", words, overwrites(tally), words);
    kernels_.launch("join_partials", joined, overwrites(sums), updates(tally), reads(partials), count, joined);
    count_logarithms(tally);

    double sum = 0;
    double squares = 0;
    const auto pairs = sums.read<float>();
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      sum += pairs[i];
      squares += pairs[i + 1];
    }
    const auto found = tally.read<cl_uint>();
    least_ = unordered(found[0]);
    range_ = unordered(found[1]) - least_;
    counts_.assign(found.begin() + 2, found.end());
    pixels_ = std::accumulate(counts_.begin(), counts_.end(), 0.0);
    change_ = std::sqrt(std::max(squares - sum * sum / pixels_, 0.0) / (pixels_ - 1)) / (1 + sum / pixels_);
  }

  const N4Options& options_;
  BiasKernels kernels_;
  Sharpener sharpener_;
  Buffer logs_;     ///< Of the image, less those of the field so far.
  Buffer weights_;  ///< The confidence, padded.
  Buffer field_;

  std::vector<std::uint32_t> counts_;
  float least_{};
  float range_{};
  double pixels_{};
  double change_{};
};

std::array<int, 3> spans_of_level(const Grid& grid, std::array<int, 3> spans, std::size_t level) {
  for (int axis = 0; axis < 3; ++axis) spans.at(axis) = grid.size(axis) > 1 ? spans.at(axis) << level : 1;
  return stacked(grid, spans);
}

}  // namespace

void fit_bias(Step& step, const N4Options& options, const std::array<int, 3>& spans) {
  BiasFit fit(step, options);
  const auto levels = static_cast<double>(options.iterations.size());
  for (std::size_t level = 0; level < options.iterations.size(); ++level) {
    fit.run_level(spans_of_level(step.inputs()[0].info().grid, spans, level), options.iterations[level],
                  {static_cast<double>(level) / levels, static_cast<double>(level + 1) / levels});
  }
  fit.finish();
}

std::uint64_t bias_fit_scratch(const Grid& grid, const N4Options& options, const std::array<int, 3>& spans) {
  const Index size = stacked(grid, whole(grid).size);
  const std::array<int, 3> finest = spans_of_level(grid, spans, options.iterations.size() - 1);
  const std::int64_t width = round_up(size[0], widest_lanes);
  const std::int64_t runs = std::min<std::int64_t>(size[2], size[2] / longest_run + finest[2]);
  const std::int64_t planes = size[2] * (options.confidence ? 3 : 2) + 4 * runs + finest[2] + 3;
  const std::int64_t rows = std::int64_t{finest[1] + 3} * (finest[2] + 3);
  const std::int64_t small = 4 * (most_joined_sums + Sharpener::most_fine_bins) + 32 * (width + size[1] + size[2]);
  return (planes * size[1] * width + rows * (width + 4 * std::int64_t{finest[0] + 3}) + small) * sizeof(float);
}

}  // namespace clvox::detail
