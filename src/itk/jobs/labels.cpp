// Outlines, votes, and comparisons of two segmentations.

#include <algorithm>

#include "clvox/filters/distance.hpp"
#include "clvox/filters/label_statistics.hpp"
#include "clvox/filters/labels.hpp"
#include "clvox/itk/detail/segmenting.hpp"
#include "itk/jobs/formulas.hpp"

namespace clvox_itk::detail {

using clvox::AnyImage;
using clvox::Call;
using clvox::Expr;
using clvox::PixelType;

namespace {

AnyImage contour_of(const Expr& inside, bool fully_connected, const Call& call) {
  return label_outlines(evaluate(inside, beside(call)), {fully_connected}, beside(call));
}

/// Those from the pixels of `from`, or of its contour, to the other mask or its contour.
clvox::Statistics distances_between(const AnyImage& from, const AnyImage& to, bool contours, bool use_spacing,
                                    const Call& call) {
  const AnyImage map = distance_map(to, {.use_spacing = use_spacing}, beside(call));
  const Expr picked =
      contours ? where(contour_of(from != 0, true, call), abs(map), NAN) : where(from != 0, maximum(map, 0), NAN);
  const clvox::Statistics found = statistics(evaluate(picked, beside(call)), beside(call));
  require(found.count > 0 && std::isfinite(found.maximum), "a mask is empty, or has no contour");
  return found;
}

}  // namespace

void describe_contour(Job& job, std::optional<double> foreground, double background, bool fully_connected) {
  const PixelType type = job.state().inputs.at(0).info.type;
  require(!is_floating(type) && type == job.state().outputs.at(0).info.type, "its images are no integers of one type");
  if (!foreground && background == 0) {
    job.run("label-outlines").set("fully_connected", fully_connected);
    return;
  }
  job.state().function = [=](const Images& inputs, const Images&, const Call& call) {
    const AnyImage& image = inputs[0];
    const Expr blank = constant(background, type);
    if (foreground) {
      const Expr inside = image == constant(*foreground, type);
      evaluate(where(inside && !contour_of(inside, fully_connected, call), blank, image), call);
      return;
    }
    // The label 0 changes places with the background, so that it gets an outline too.
    const Expr swapped = where(image == blank, constant(0, type), where(image == 0, blank, image));
    evaluate(where(contour_of(swapped, fully_connected, call), image, blank), call);
  };
}

void describe_voting(Job& job, std::optional<double> undecided) {
  Job::State& state = job.state();
  const PixelType type = state.outputs.at(0).info.type;
  require(state.inputs.at(0).info.type == type, "its output has another type than its inputs");
  state.function = [=, &found = state.found](const Images& inputs, const Images&, const Call& call) {
    double label = undecided.value_or(0);
    for (std::size_t i = 0; i < inputs.size() && !undecided; ++i)
      label = std::max(label, statistics(inputs[i], beside(call)).maximum + 1);
    label_voting(inputs, {label}, call);
    found = {label};
  };
}

void describe_distances(Job& job, Distances distances, bool use_spacing) {
  job.state().function = [=, &found = job.state().found](const Images& inputs, const Images&, const Call& call) {
    found.clear();
    for (std::size_t way = 0; way < (distances == Distances::one_way ? 1 : 2); ++way) {
      const clvox::Statistics all =
          distances_between(inputs.at(way), inputs.at(1 - way), distances == Distances::contours, use_spacing, call);
      found.insert(found.end(), {all.maximum, all.mean});
    }
  };
}

Overlaps count_overlaps(const Images& images, const Call& call) {
  const AnyImage& source = images.at(0);
  const AnyImage& target = images.at(1);
  Overlaps overlaps;
  const auto count = [&](const AnyImage& labels, double Overlap::*pixels) {
    double counted = 0;
    for (const clvox::LabelRow& row : label_statistics(labels, {}, beside(call)).rows)
      counted += overlaps[row.label].*pixels = static_cast<double>(row.size);
    return counted;
  };
  const auto all = static_cast<double>(source.grid().count());
  const Overlap background{all - count(source, &Overlap::source), all - count(target, &Overlap::target),
                           sum_of(source == 0 && target == 0, call)};
  count(evaluate(where(source == target, source, constant(0, source.type())), beside(call)), &Overlap::shared);
  if (background.source + background.target > 0) overlaps[0] = background;
  return overlaps;
}

double measure_overlap(const Overlaps& overlaps, OverlapMeasure measure, std::optional<std::int64_t> label) {
  if (label && !overlaps.contains(*label)) return 0;
  Overlap sum;
  double pixels = 0;
  double labels = 0;
  for (const auto& [each, overlap] : overlaps) {
    pixels += overlap.source;
    if (label ? each != *label : each == 0) continue;
    sum = {sum.source + overlap.source, sum.target + overlap.target, sum.shared + overlap.shared};
    ++labels;
  }
  constexpr double undefined = std::numeric_limits<double>::max();
  const auto share = [](double part, double whole) { return whole == 0 ? undefined : part / whole; };
  const double jaccard = share(sum.shared, sum.source + sum.target - sum.shared);
  switch (measure) {
    case OverlapMeasure::target: return share(sum.shared, sum.target);
    case OverlapMeasure::jaccard: return jaccard;
    case OverlapMeasure::dice: return 2 * jaccard / (1 + jaccard);
    case OverlapMeasure::volume: return share(2 * (sum.source - sum.target), sum.source + sum.target);
    case OverlapMeasure::false_negative: return share(sum.target - sum.shared, sum.target);
    case OverlapMeasure::false_discovery: return share(sum.source - sum.shared, sum.source);
    case OverlapMeasure::false_positive: break;
  }
  return label && sum.source == 0 ? undefined : share(sum.source - sum.shared, labels * pixels - sum.target);
}

}  // namespace clvox_itk::detail
