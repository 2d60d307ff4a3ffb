#include "registration/matching/deformable.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "clvox/error.hpp"
#include "plan/iterate.hpp"
#include "plan/outcome.hpp"
#include "registration/matching/point_metric.hpp"

namespace clvox::detail::matching {
namespace {

constexpr double force_sigma = 1.5;      ///< In nodes of the field, which are two pixels apart.
constexpr double diffusion_rate = 0.14;  ///< Of the field, in each iteration.
/// The difference between two nodes, in pixels, beyond which their pull on each other hardly grows.
constexpr float slip = 0.1F;
constexpr double greatest_rate = 1.0 / 7;
constexpr float step_damping = 0.5F;
constexpr float step_momentum = 0.7F;
constexpr float longest_step = 0.7F;  ///< In pixels.
// The Jacobian determinants below which the field stiffens, and which it must keep in the end.
constexpr float squeezed_volume = 0.4F;
constexpr float folded_volume = 0.1F;
constexpr int iterations_per_look = 5;

struct NodeField {
  Buffer vectors;
  Index size;
  Index factor;  ///< Of its level.
};

Index nodes_for(const Index& pixels) {
  return {divide_up(pixels[0], 2), divide_up(pixels[1], 2), divide_up(pixels[2], 2)};
}

class DeformableLevel {
 public:
  DeformableLevel(const PyramidPair& images, int level, const AffineMap& linear, const RegisterOptions& options,
                  const std::optional<NodeField>& coarse)
      : launcher_(images.launcher),
        fixed_(images.fixed.at(images.spacing(level))),
        moving_(images.moving.at(images.spacing(level))),
        map_(rows_of(images.between(linear, images.spacing(level)))),
        metric_(options.metric == Metric::automatic ? Metric::local_correlation : options.metric),
        smoothness_(options.smoothness),
        size_(nodes_for(fixed_.size)) {
    const Vector spacing = fixed_.spacing();
    const double finest = *std::min_element(spacing.begin(), spacing.begin() + images.axes());
    Vector gain{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      closeness_[axis] = fixed_.size[axis] > 1 ? std::pow(finest / spacing[axis], 2) : 0;
      if (coarse) gain[axis] = static_cast<double>(coarse->factor[axis]) / static_cast<double>(fixed_.factor[axis]);
    }
    launcher_.on_grid("deformable/begin_level", size_, overwrites(blocks_), overwrites(field_), overwrites(velocity_),
                      reads(fixed_.values), as_ints(fixed_.size), reads(coarse ? coarse->vectors : fixed_.values),
                      as_ints(coarse ? coarse->size : size_), as_floats(gain, 1));
  }

  /// Iterates until the metric no longer rises, and returns how often.
  int run(int most_iterations, double tolerance, Share share) {
    int done = 0;
    double before = 0;
    const auto converged = [&] {
      if (done % iterations_per_look != 1) return false;
      launcher_.step().reached(share.at(static_cast<double>(done) / most_iterations));
      if (tolerance == 0) return false;
      look();
      const double gained = score_ - std::exchange(before, score_);
      return done > 1 && gained < tolerance * std::abs(score_);
    };
    iterate({.limit = most_iterations, .converged = converged}, [&](const CurrentIteration&) {
      find_forces(tolerance > 0 && done % iterations_per_look == 0);
      advance();
      ++done;
    });
    unfold();
    find_forces(true);
    look();
    return done;
  }

  NodeField field() const { return {field_, size_, fixed_.factor}; }
  double score() const { return score_; }
  double overlap() const { return overlap_; }

 private:
  Buffer per_node(int floats) const { return launcher_.floats(floats * count_of(size_)); }

  /// One cl_float8.
  Buffer sum_of(const Buffer& values) {
    const int parts = 4 * launcher_.parts_for(count_of(size_));
    const Buffer sums = launcher_.floats(8 * parts);
    Buffer total = launcher_.floats(8);
    launcher_.in_groups("deformable/add_up", parts, 1, reads(values), static_cast<int>(count_of(size_)),
                        overwrites(sums));
    launcher_.in_groups("deformable/add_up", 1, 1, reads(sums), parts, overwrites(total));
    return total;
  }

  Buffer information_table() {
    constexpr int cells = most_histogram_bins * most_histogram_bins;
    // A stride that shared a factor with the width would take only some columns.
    std::int64_t stride = divide_up(count_of(size_), 1 << 16);
    while (std::gcd(stride, size_[0]) > 1) ++stride;
    const std::int64_t count = divide_up(count_of(size_), stride);
    const int parts = launcher_.parts_for(count);
    const Buffer histograms = launcher_.floats(cells * parts);
    Buffer table = launcher_.floats(cells);
    launcher_.in_groups("deformable/count_blocks", parts, 1, reads(blocks_), reads(warped_), static_cast<int>(count),
                        static_cast<int>(stride), overwrites(histograms));
    launcher_.in_groups("deformable/weigh_bins", 1, 1, reads(histograms), parts, most_histogram_bins, overwrites(table),
                        overwrites(launcher_.floats(8)));
    return table;
  }

  void find_forces(bool reports) {
    launcher_.on_grid("deformable/warp_blocks", size_, overwrites(warped_), overwrites(moments_), reads(blocks_),
                      reads(field_), reads(moving_.values), as_ints(moving_.size), map_);
    const Buffer of_all = metric_ == Metric::mutual_information  ? information_table()
                          : metric_ == Metric::local_correlation ? moments_
                                                                 : sum_of(moments_);
    launcher_.on_grid("deformable/block_forces", size_, overwrites(forces_), overwrites(reports_), reads(blocks_),
                      reads(warped_), reads(moments_), reads(of_all), reads(of_all), static_cast<int>(metric_),
                      as_floats(closeness_), reports ? 1 : 0);
    if (reports) reported_ = sum_of(reports_);
  }

  /// Reads what find_forces() last reported.
  void look() {
    const auto sums = reported_.read<float>();
    if (!(sums[1] > 0 && std::isfinite(sums[0])))
      throw Error("register: the run diverged: the deformable stage has moved the images apart");
    score_ = sums[0] / sums[1];
    overlap_ = sums[1] / sums[2];
  }

  void spread_forces(std::size_t axis) {
    const double sigma = force_sigma * std::sqrt(smoothness_ * closeness_[axis]);
    const int radius = static_cast<int>(2.5 * sigma);
    if (radius == 0) return;
    const double ratio = std::exp(-0.5 / (sigma * sigma));
    double total = 1;
    for (int i = 1; i <= radius; ++i) total += 2 * std::pow(ratio, i * i);
    launcher_.on_grid("deformable/spread_forces", size_, overwrites(spare_), reads(forces_), static_cast<int>(axis),
                      radius, static_cast<float>(1 / total), static_cast<float>(ratio));
    std::swap(forces_, spare_);
  }

  /// While it `unfolds`, nodes do not slip, and it reports those that fold.
  void relax(const Vector& rates, bool unfolds) {
    launcher_.on_grid("deformable/relax_field", size_, overwrites(spare_), overwrites(reports_), reads(field_),
                      as_floats(rates), unfolds ? 0 : 1 / (slip * slip), squeezed_volume, folded_volume,
                      unfolds ? 1 : 0);
    std::swap(field_, spare_);
  }

  void advance() {
    for (std::size_t axis = 0; axis < 3; ++axis) spread_forces(axis);
    launcher_.on_grid("deformable/advance_field", size_, overwrites(spare_), updates(velocity_), reads(field_),
                      reads(forces_), as_floats(closeness_), step_damping, step_momentum, longest_step);
    std::swap(field_, spare_);
    const double rate = diffusion_rate * smoothness_;
    const int rounds = static_cast<int>(std::ceil(rate / greatest_rate));
    for (int round = 0; round < rounds; ++round) relax(scaled(closeness_, rate / rounds), false);
  }

  /// Smooths the field where it is near to folding until it no longer is, and everywhere if that takes long.
  void unfold() {
    for (int round = 0; round < 2000; ++round) {
      relax(scaled({1, 1, 1}, round < 30 ? 0 : greatest_rate), true);
      // The marks are those of the field before this round.
      if (sum_of(reports_).read<float>()[0] == 0) return std::swap(field_, spare_);
      launcher_.step().reached(0);
    }
    throw Error("register: the run diverged: the deformable stage folds; raise the smoothness");
  }

  RegistrationLauncher& launcher_;
  const PyramidLevel& fixed_;
  const PyramidLevel& moving_;
  Arguments map_;
  Metric metric_;
  double smoothness_;
  Index size_;
  Vector closeness_{};  ///< For each axis, the square of the finest spacing over its own.
  Buffer blocks_{per_node(8)};
  Buffer warped_{per_node(8)};
  Buffer moments_{per_node(8)};
  Buffer reports_{per_node(8)};
  Buffer field_{per_node(4)};
  Buffer velocity_{per_node(4)};
  Buffer forces_{per_node(4)};
  Buffer spare_{per_node(4)};
  Buffer reported_{launcher_.floats(8)};
  double score_{};
  double overlap_{};
};

AnyImage exported(const PyramidPair& images, const Grid& grid, const NodeField& field) {
  const WorkingSpace& space = images.fixed.space();
  AffineMap to_pixels;
  Vector scale{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    to_pixels.matrix[axis][axis] = static_cast<double>(field.factor[axis]);
    scale[axis] = 0.5 / static_cast<double>(field.factor[axis]);
  }
  const ImageInfo info{grid, PixelType::float32, grid.axes(), passed_on(nullptr, Outcome::displacements, false)};
  AnyImage image(images.launcher.step().context(), info);
  images.launcher.on_grid("deformable/export_field", space.size, overwrites(image), grid.axes(), reads(field.vectors),
                          as_ints(field.size), as_floats(scale),
                          rows_of({(space.to_physical * space.from_index * to_pixels).matrix}));
  return image;
}

}  // namespace

Deformed register_deformable(const PyramidPair& images, const Grid& grid, const AffineMap& linear,
                             const RegisterOptions& options, Share share, std::vector<RegistrationLevel>& levels) {
  std::vector<int> iterations = options.iterations;
  if (iterations.empty()) {
    iterations.assign(static_cast<std::size_t>(images.coarsest_level()), 100);
    iterations.push_back(20);
  }
  std::optional<NodeField> field;
  double overlap = 0;
  int level = static_cast<int>(iterations.size());
  for (const int most : iterations) {
    DeformableLevel current(images, --level, linear, options, field);
    const int done =
        current.run(most, options.tolerance, {share.at(std::pow(0.25, level + 1)), share.at(std::pow(0.25, level))});
    levels.push_back({Stage::deformable, images.spacing(level), done, current.score()});
    field = current.field();
    overlap = current.overlap();
  }
  return {exported(images, grid, *field), overlap};
}

}  // namespace clvox::detail::matching
