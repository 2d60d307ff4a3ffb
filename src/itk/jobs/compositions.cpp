// The classes that take several of clvox's functions, mostly for the numbers that ITK reports beside the image.

#include <algorithm>

#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/filters/demons.hpp"
#include "clvox/filters/gaussian.hpp"
#include "clvox/filters/labels.hpp"
#include "clvox/filters/objects.hpp"
#include "clvox/filters/resample.hpp"
#include "clvox/filters/shrink.hpp"
#include "clvox/itk/detail/translations.hpp"
#include "clvox/itk/label_statistics.hpp"
#include "engines/common/pixel_values.hpp"
#include "itk/jobs/formulas.hpp"

namespace clvox_itk::detail {

using clvox::AnyImage;
using clvox::Call;

namespace {

/// What ITK reports of the last iteration.
struct DemonsMeasures {
  int iterations{};
  double metric{std::numeric_limits<double>::max()};
  double rms_change{};
};

/// The same call, whose progress makes up this part of the caller's.
Call share_of(Call call, double from, double to) {
  call.progress = [from, to, report = call.progress](double done) { return report(from + done * (to - from)); };
  return call;
}

/// Does one iteration into `call.out`, and measures it as itk::DemonsRegistrationFunction does.
void measured_iteration(const AnyImage& fixed, const AnyImage& moving, clvox::DemonsOptions options, const Call& call,
                        DemonsMeasures& measures) {
  const Call side = beside(call);
  Call as_reals = side;
  as_reals.type = call.out->type();
  const clvox::GaussianOptions smoothing{options.sigma, options.max_error, false, options.max_radius};
  const AnyImage before = gaussian(*call.out, smoothing, side);
  const AnyImage warped = resample(moving,
                                   {.transform = clvox::Transform::displacement_field(before),
                                    .like = fixed.grid(),
                                    .interpolation = clvox::Interpolation::linear,
                                    .default_value = NAN,
                                    .antialias = false,
                                    .require_overlap = false},
                                   as_reals);
  const double inside = sum_of(!isnan(warped), call);
  const double squares = sum_of(where(isnan(warped), 0, (warped - fixed) * (warped - fixed)), call);

  options.iterations = 1;
  options.sigma = 0.0;
  options.initial_field = before;
  demons(fixed, moving, options, call);
  ++measures.iterations;
  if (inside == 0) return;

  // The change is that of the update before it is smoothed.
  const bool smoothed = options.update_sigma.values() != Numbers{0};
  options.update_sigma = 0.0;
  const AnyImage after = smoothed ? demons(fixed, moving, options, as_reals) : *call.out;
  measures.metric = squares / inside;
  measures.rms_change = std::sqrt(sum_of((after - before) * (after - before), call) / inside);
}

DemonsMeasures register_by_demons(const Images& inputs, clvox::DemonsOptions options, const Call& call) {
  const AnyImage& fixed = inputs.at(inputs.size() - 2);
  const AnyImage& moving = inputs.back();
  if (inputs.size() == 3) options.initial_field = inputs[0];
  const int total = options.iterations;
  const double max_rms_error = std::exchange(options.max_rms_error, 0);
  const auto part = [&](int from, int to) { return share_of(call, from / (total + 1e-9), to / (total + 1e-9)); };

  // Only the last iteration is measured, unless any may turn out to be that.
  DemonsMeasures measures{.iterations = max_rms_error > 0 ? 0 : std::max(total - 1, 0)};
  options.iterations = measures.iterations;
  demons(fixed, moving, options, part(0, measures.iterations));
  while (measures.iterations < total) {
    measured_iteration(fixed, moving, options, part(measures.iterations, measures.iterations + 1), measures);
    if (measures.rms_change < max_rms_error) break;
  }
  return measures;
}

}  // namespace

void describe_demons(Job& job, const Demons& settings) {
  clvox::DemonsOptions options;
  options.iterations = settings.iterations;
  options.sigma = settings.sigma;
  options.update_sigma = settings.update_sigma;
  options.max_error = settings.max_error;
  options.max_radius = settings.max_radius;
  options.intensity_threshold = settings.intensity_threshold;
  options.max_rms_error = settings.max_rms_error;
  options.use_moving_gradient = settings.use_moving_gradient;
  options.plain = true;
  job.state().function = [options, &found = job.state().found](const Images& inputs, const Images&, const Call& call) {
    const DemonsMeasures measures = register_by_demons(inputs, options, call);
    found = {static_cast<double>(measures.iterations), measures.metric, measures.rms_change};
  };
}

void describe_pyramid(Job& job, const Numbers& schedule, double max_error) {
  if (job.state().makes_integers()) job.state().differs();
  const clvox::Grid& grid = job.copies().state().inputs.at(0).info.grid;
  const std::vector<Operand>& levels = job.state().outputs;
  require(is_floating(levels.at(0).info.type) || !is_floating(job.state().inputs[0].info.type),
          "it casts reals to integers before it smooths them");
  std::vector<std::vector<int>> factors(levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const clvox::Grid& coarse = levels[level].info.grid;
    for (int axis = 0; axis < grid.axes(); ++axis) {
      const int factor = factors[level].emplace_back(to_int(schedule.at(level * grid.axes() + axis)));
      require(factor <= 32, "a factor is above 32, where ITK cuts its Gaussian short");
      const std::int64_t beyond =
          (coarse.start(axis) + coarse.size(axis)) * factor - grid.start(axis) - grid.size(axis);
      require(2 * beyond < factor, "the centre of a level's last pixel is outside the image");
    }
  }
  job.state().function = [factors, max_error](const Images& inputs, const Images& outputs, const Call& call) {
    const double share = 1 / static_cast<double>(outputs.size());
    for (std::size_t level = 0; level < outputs.size(); ++level) {
      Call into = share_of(call, static_cast<double>(level) * share, static_cast<double>(level + 1) * share);
      into.out = outputs[level];
      pyramid_level(inputs[0], {factors[level], max_error}, into);
    }
  };
}

void describe_shape_opening(Job& job, const ShapeOpening& opening) {
  // Objects go if their attribute is below lambda, or in reverse above it.
  const bool small = opening.by_size && !opening.reverse;
  require(small || (opening.by_border && opening.reverse && opening.lambda >= 0 && opening.lambda < 1),
          "it removes neither the small objects nor those on the border");
  require(opening.foreground || opening.background == 0, "its background value is not 0");
  const int minimum_size = to_int(std::ceil(std::max(opening.lambda, 0.0)));
  job.state().function = [=](const Images& inputs, const Images&, const Call& call) {
    const auto removal = [&](const AnyImage& image, const Call& how) {
      const bool labeled = !opening.foreground;
      return small ? remove_small_objects(image, {minimum_size, opening.fully_connected, labeled}, how)
                   : remove_border_objects(image, {opening.fully_connected, labeled, true}, how);
    };
    const AnyImage& image = inputs[0];
    if (!opening.foreground) {
      removal(image, call);
      return;
    }
    const auto value = [&](double pixel) { return clvox::detail::pixel_value("a value", pixel, image.type()); };
    const AnyImage objects = evaluate(image == value(*opening.foreground), beside(call));
    evaluate(where(objects && !removal(objects, beside(call)), value(opening.background), image), call);
  };
}

Relabelling relabel(const AnyImage& labels, double minimum_size, bool sort_by_size, const Call& call) {
  const clvox::LabelTable table = label_statistics(labels, {}, beside(call));
  require(table.rows.empty() || table.rows[0].label > 0, "it has negative labels");
  clvox::relabel(labels, {to_int(minimum_size), sort_by_size}, call);
  Relabelling found{table.rows.size()};
  for (const clvox::LabelRow& row : table.rows) {
    if (static_cast<double>(row.size) >= minimum_size) found.sizes.push_back(row.size);
  }
  if (sort_by_size) std::sort(found.sizes.rbegin(), found.sizes.rend());
  return found;
}

std::vector<clvox::LabelRow> measure_labels(const AnyImage& intensity, const AnyImage& labels, const Call& call) {
  const AnyImage background = evaluate(labels == 0, beside(call));
  std::vector<clvox::LabelRow> rows = label_statistics(background, {intensity, false}, beside(call)).rows;
  if (!rows.empty()) rows[0].label = 0;
  const clvox::LabelTable others = label_statistics(labels, {intensity, false}, call);
  rows.insert(rows.end(), others.rows.begin(), others.rows.end());
  return rows;
}

}  // namespace clvox_itk::detail
