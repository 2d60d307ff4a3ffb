#include "filters/bias/bias_fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "clvox/error.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/bias/spline_axis.hpp"
#include "plan/iterate.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

using Use = SplineAxis::Use;

constexpr int widest_lanes = 16;
constexpr int longest_run = 32;  ///< The bits of a word.
constexpr int least_share = 16;
constexpr int most_fine_bins = 2048;

/// The kernels walk along z, so a plane counts as a stack of rows.
template <class T>
std::array<T, 3> stacked(const Grid& grid, std::array<T, 3> values) {
  if (grid.size(2) == 1) std::swap(values[1], values[2]);
  return values;
}

int padded_bins(const N4Options& options) {
  return 2 * static_cast<int>(std::bit_ceil(static_cast<unsigned>(options.bins)));
}

std::vector<float> roots_of_unity(int count) {
  std::vector<float> parts;
  for (int i = 0; i < count / 2; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    parts.insert(parts.end(), {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
  }
  return parts;
}

/// The kernels, and the sizes that they work on.
class BiasKernels {
 public:
  BiasKernels(Step& step, const N4Options& options)
      : step_(step),
        variant_(reduction_variant(ReductionKind::histogram, step)),
        size_(stacked(step.inputs()[0].info().grid, step.inputs()[0].region().size)) {
    const std::vector<Piece>& in = step.inputs();
    defines_ = {{"LANES", lanes()},
                {"ITEMS", variant_.items},
                {"SHARE", share()},
                {"IN_T", in[0].type()},
                {"MASK_T", in[options.mask ? 1 : 0].type()},
                {"CONFIDENCE_T", in[options.confidence ? in.size() - 1 : 0].type()},
                {"HAS_MASK", options.mask.has_value()},
                {"HAS_CONFIDENCE", options.confidence.has_value()},
                {"FINE_BINS", most_fine_bins}};
  }

  Step& step() const { return step_; }
  const ReductionVariant& variant() const { return variant_; }
  int lanes() const { return step_.device().type == DeviceType::cpu ? widest_lanes : 1; }
  int size(int axis) const { return static_cast<int>(size_.at(axis)); }
  // These three count vectors.
  int row() const { return static_cast<int>(divide_up(size_[0], lanes())); }
  cl_long plane() const { return row() * size_[1]; }
  cl_long volume() const { return plane() * size_[2]; }
  std::int64_t groups_for(std::int64_t items) const { return divide_up(items, share()); }

  Buffer words(std::int64_t count) const { return step_.scratch(count * sizeof(float)); }
  Buffer vectors(std::int64_t count) const { return words(count * lanes()); }

  Kernel kernel(std::string_view name) const {
    return library_kernel(step_.context(), "filters/bias/n4.cl", name, defines_);
  }

  template <class... Items>
  void in_groups(const Kernel& kernel, std::int64_t groups, const Items&... rest) const {
    launch_by_id(step_, kernel, {.size = {groups * variant_.items}, .group = {variant_.items}}, 1 << 16,
                 arguments(rest...));
  }

 private:
  int share() const { return std::max(variant_.items, least_share); }

  Step& step_;
  ReductionVariant variant_;
  Index size_;
  Defines defines_;
};

/// The spline of one level, whose control points are an array of [z][y][x], and its tables on the device.
struct SplineLevel {
  SplineLevel(const BiasKernels& kernels, const std::array<int, 3>& spans, int order, int number)
      : step(kernels.step()),
        x(kernels.size(0), spans[0], order),
        y(kernels.size(1), spans[1], order),
        z(kernels.size(2), spans[2], order),
        shape{kernels.plane(), kernels.plane() * std::ssize(runs),
              kernels.size(0), kernels.row(),
              x.controls(),    y.controls(),
              number},
        lines(kernels.vectors(rows() * kernels.row())) {}

  std::int64_t rows() const { return std::int64_t{y.controls()} * z.controls(); }
  std::int64_t controls() const { return rows() * x.controls(); }

  Arguments gathering(Use use) const {
    const SparseMatrix along_y = y.gathering(use);
    const SparseMatrix along_x = x.gathering(use);
    return arguments(reads(step.table(along_y.rows)), reads(step.table(along_y.entries)),
                     reads(step.table(along_x.rows)), reads(step.table(along_x.entries)));
  }

  /// The same spline as `lattice`, which is of the level before.
  std::vector<float> refined(const std::vector<float>& lattice) const {
    const std::size_t width = x.controls();
    return z.refined(y.refined(x.refined(lattice, 1), width), width * y.controls());
  }

  Step& step;
  SplineAxis x, y, z;
  std::vector<SliceRun> runs{z.runs(longest_run)};
  SplineShape shape;
  Buffer lines;
  Arguments strands{arguments(shape, reads(step.table(runs)))};
  Arguments spreading{arguments(reads(step.table(x.spans())), reads(step.table(x.weights(Use::evaluating))))};
  Arguments spline{arguments(reads(lines), reads(step.table(y.spans())), reads(step.table(y.weights(Use::evaluating))),
                             reads(step.table(z.weights(Use::evaluating))))};
};

/// What the levels share.
struct BiasImages {
  BiasImages(Step& step, const N4Options& given) : options(given), kernels(step, given) {
    const std::vector<Piece>& in = step.inputs();
    kernels.in_groups(kernels.kernel("take_logarithms"), kernels.groups_for(kernels.volume()), updates(logs),
                      updates(confidence), reads(in[0]), reads(in[options.mask ? 1 : 0]),
                      reads(in[options.confidence ? in.size() - 1 : 0]), kernels.size(0), kernels.row(),
                      kernels.volume());
    std::ranges::fill(counts.overwrite<cl_uint>(), 0);
    state.overwrite<BiasState>()[0] = {0, 0, 0, 0, 0, -1};
  }

  const N4Options& options;
  BiasKernels kernels;
  Buffer logs{kernels.vectors(kernels.volume())};  ///< Of the image, less those of the field so far.
  Buffer confidence{kernels.vectors(options.confidence ? kernels.volume() : 1)};
  Buffer counts{kernels.words(most_fine_bins)};
  Buffer residuals{kernels.words(2 * options.bins)};
  Buffer state{kernels.step().scratch(sizeof(BiasState))};
  Buffer turns{kernels.step().table(roots_of_unity(padded_bins(options)))};
};

/// The iterations of one level. None waits for the device.
class LevelFit {
 public:
  LevelFit(const BiasImages& images, const SplineLevel& level)
      : images_(images), kernels_(images.kernels), level_(level) {
    kernels_.in_groups(kernels_.kernel("gather_weights"), groups_, updates(sums_), updates(used_), level.strands,
                       reads(images.logs), reads(images.confidence),
                       reads(kernels_.step().table(level.z.weights(Use::weights))));
    fit(level.gathering(Use::weights), true);
  }

  /// Each of these two returns a buffer that will have the state after it. Before any step the spline is 0.
  Buffer subtract_and_measure(int iterations) const {
    kernels_.in_groups(subtract_, groups_, updates(images_.logs), updates(summaries_), strands_, level_.spline);
    const N4Options& options = images_.options;
    const int parts = std::min(most_fine_bins / (options.bins - 1), 10);
    const Arguments summaries = arguments(reads(summaries_), static_cast<cl_int>(groups_));
    count(summaries, (options.bins - 1) * parts);
    Buffer report = kernels_.step().scratch(sizeof(BiasState));
    kernels_.in_groups(sharpen_, 1, overwrites(report), updates(images_.state), updates(images_.residuals),
                       updates(images_.counts), summaries, reads(images_.turns), options.bins, parts,
                       static_cast<float>(options.fwhm), static_cast<float>(options.wiener_noise),
                       static_cast<float>(options.convergence_threshold), level_.shape.level, iterations);
    return report;
  }

  Buffer iteration(int index) const {
    kernels_.in_groups(gather_, groups_, updates(sums_), strands_, reads(images_.logs), reads(images_.confidence),
                       reads(basis_), reads(images_.residuals), static_cast<float>(images_.options.bins - 1));
    fit(gathering_, false);
    return subtract_and_measure(index + 1);
  }

  /// The sum of the steps.
  const Buffer& total() const { return total_; }

 private:
  void fit(const Arguments& gathering, bool weighs) const {
    const cl_long items = level_.z.controls() * kernels_.plane();
    kernels_.in_groups(join_, kernels_.groups_for(items), updates(planes_), level_.strands, reads(images_.state),
                       reads(sums_), reads(runs_of_controls_), items);
    kernels_.in_groups(fit_, level_.rows(), updates(level_.lines), updates(step_), updates(total_), updates(weights_),
                       level_.shape, reads(images_.state), reads(planes_), gathering, level_.spreading, cl_int{weighs});
  }

  void count(const Arguments& summaries, int bins) const {
    Step& step = kernels_.step();
    const ReductionVariant& variant = kernels_.variant();
    const int pixels = longest_run * kernels_.lanes();  // Of a strand.
    const auto launch = [&](std::int64_t first, std::int64_t end) {
      step.launch(
          count_, {.size = {variant.groups((end - first) * pixels / 2) * variant.items}, .group = {variant.items}},
          updates(images_.counts), strands_, reads(images_.logs), summaries, bins, cl_long{first}, cl_long{end});
    };
    step.for_each_range(level_.shape.strands, divide_up(reduced_at_once(step.device()), pixels), launch, no_share);
  }

  const BiasImages& images_;
  const BiasKernels& kernels_;
  const SplineLevel& level_;
  std::int64_t groups_{kernels_.groups_for(level_.shape.strands)};
  Kernel gather_{kernels_.kernel("gather_residuals")};
  Kernel join_{kernels_.kernel("join_runs")};
  Kernel fit_{kernels_.kernel("fit_lattice")};
  Kernel subtract_{kernels_.kernel("subtract_spline")};
  Kernel count_{kernels_.kernel("count_logarithms")};
  Kernel sharpen_{library_kernel(kernels_.step().context(), "filters/bias/sharpening.cl", "sharpen_histogram",
                                 {{"ITEMS", kernels_.variant().items}, {"PADDED", padded_bins(images_.options)}})};
  Buffer used_{kernels_.words(level_.shape.strands)};
  Buffer sums_{kernels_.vectors(4 * level_.shape.strands)};
  Buffer planes_{kernels_.vectors(level_.z.controls() * kernels_.plane())};
  Buffer summaries_{kernels_.words(4 * groups_)};
  Buffer step_{kernels_.words(level_.controls())};
  Buffer total_{kernels_.words(level_.controls())};
  Buffer weights_{kernels_.words(level_.controls())};
  Buffer basis_{kernels_.step().table(level_.z.weights(Use::residuals))};
  Buffer runs_of_controls_{kernels_.step().table(level_.z.runs_of_controls(level_.runs))};
  Arguments gathering_{level_.gathering(Use::residuals)};
  Arguments strands_{arguments(level_.strands, reads(used_), reads(images_.state))};
};

/// Adds the level's spline to the lattice, and returns the state after it.
BiasState fit_level(const BiasImages& images, const SplineLevel& level, std::vector<float>& lattice, Share share) {
  const int number = level.shape.level;
  const LevelFit fit(images, level);
  std::optional<Buffer> latest;
  std::optional<Buffer> before;
  if (number == 0) latest = fit.subtract_and_measure(0);
  // The host looks at the iteration before the latest, so that the device has work meanwhile.
  const IterationRules rules{.limit = images.options.iterations.at(number),
                             .progress = [&](double fraction) { level.step.reached(share.at(fraction)); },
                             .converged = [&] { return before && before->read<BiasState>()[0].ended_level == number; }};
  iterate(rules,
          [&](const CurrentIteration& current) { before = std::exchange(latest, fit.iteration(current.index)); });
  const BiasState state = latest->read<BiasState>()[0];
  if (state.pixels == 0) throw InvalidArgument("n4: no pixel is finite, above 0 and inside the mask");
  std::ranges::transform(lattice, fit.total().read<float>(), lattice.begin(), std::plus());
  return state;
}

void divide_by_field(const BiasKernels& kernels, const SplineLevel& level, const std::vector<float>& lattice) {
  const Step& step = kernels.step();
  const Buffer controls = kernels.words(level.controls());
  std::ranges::copy(lattice, controls.overwrite<float>().begin());
  kernels.in_groups(kernels.kernel("spread_lattice"), level.rows(), updates(level.lines), level.shape, reads(controls),
                    level.spreading);
  kernels.in_groups(kernels.kernel("divide_by_field"), kernels.groups_for(level.shape.strands),
                    updates(step.outputs()[0]), updates(step.outputs()[1]), level.strands, reads(step.inputs()[0]),
                    level.spline);
}

std::array<int, 3> spans_of_level(const Grid& grid, std::array<int, 3> spans, std::size_t level) {
  for (int axis = 0; axis < 3; ++axis) spans.at(axis) = grid.size(axis) > 1 ? spans.at(axis) << level : 1;
  return stacked(grid, spans);
}

/// Keeps the control points that have any weight.
void keep_lattice(FittedBias& fitted, const Grid& grid, const SplineLevel& level, const std::vector<float>& lattice) {
  const Index used{level.x.used_controls(), level.y.used_controls(), level.z.used_controls()};
  for (std::int64_t row = 0; row < used[1] * used[2]; ++row) {
    const auto first = lattice.begin() + (row / used[1] * level.y.controls() + row % used[1]) * level.x.controls();
    fitted.lattice.insert(fitted.lattice.end(), first, first + used[0]);
  }
  const Index size = stacked(grid, used);
  fitted.lattice_size.assign(size.begin(), size.begin() + grid.axes());
}

}  // namespace

FittedBias fit_bias(Step& step, const N4Options& options, const std::array<int, 3>& spans) {
  const Grid& grid = step.inputs()[0].info().grid;
  const BiasImages images(step, options);
  const auto levels = static_cast<int>(options.iterations.size());
  FittedBias fitted{.iterations = std::vector<int>(levels)};
  std::vector<float> lattice;
  std::optional<SplineLevel> level;
  BiasState state{};
  for (int number = 0; number < levels; ++number) {
    level.emplace(images.kernels, spans_of_level(grid, spans, number), options.spline_order, number);
    lattice = number == 0 ? std::vector<float>(level->controls()) : level->refined(lattice);
    if (number > 0 && (options.iterations[number] == 0 || state.range < FLAT_RANGE)) continue;
    state = fit_level(images, *level, lattice, {1.0 * number / levels, (number + 1.0) / levels});
    fitted.iterations[number] = state.iterations;
    if (state.iterations > 0) fitted.change = state.change;
  }
  divide_by_field(images.kernels, *level, lattice);
  keep_lattice(fitted, grid, *level, lattice);
  return fitted;
}

std::uint64_t bias_fit_scratch(const Grid& grid, const N4Options& options, const std::array<int, 3>& spans) {
  const Index size = stacked(grid, whole(grid).size);
  const std::array<int, 3> finest = spans_of_level(grid, spans, options.iterations.size() - 1);
  const std::int64_t width = round_up(size[0], widest_lanes);
  const std::int64_t runs = std::min<std::int64_t>(size[2], size[2] / longest_run + finest[2]);
  const std::int64_t planes = size[2] * (options.confidence ? 2 : 1) + 5 * runs + runs / 4 + finest[2] + 4;
  const std::int64_t rows = std::int64_t{finest[1] + 3} * (finest[2] + 3);
  const std::int64_t small = 4 * most_fine_bins + 32 * (width + size[1] + size[2]);
  return (planes * size[1] * width + rows * (width + 3 * std::int64_t{finest[0] + 3}) + small) * sizeof(float);
}

}  // namespace clvox::detail
