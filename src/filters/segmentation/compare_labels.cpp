#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "binding/function.hpp"
#include "clvox/filters/label_statistics.hpp"
#include "clvox/filters/labels.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/reduction/percentiles.hpp"
#include "engines/sampling/pixel_moves.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "plan/graph.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr const char* comparing = "compare_labels";

/// What is known of a label in the two images.
struct LabelPair {
  std::array<std::int64_t, 2> sizes{};
  std::int64_t shared{};
  std::optional<Region> box{};
};

std::map<std::int64_t, LabelPair> pair_labels(const std::array<AnyImage, 2>& images, const Call& call) {
  std::map<std::int64_t, LabelPair> pairs;
  for (std::size_t which = 0; which < images.size(); ++which) {
    for (const LabelRow& row : label_statistics(images.at(which), {}, call).rows) {
      Region box;
      for (int axis = 0; axis < images[0].grid().axes(); ++axis)
        box = box.with(axis, row.first.at(axis) - images.at(which).grid().start(axis),
                       row.last.at(axis) - row.first.at(axis) + 1);
      LabelPair& pair = pairs[row.label];
      pair.sizes.at(which) = row.size;
      pair.box = bounding_box(box, pair.box.value_or(box));
    }
  }
  const auto if_equal = [](const auto& in) {
    return where(cast<std::int64_t>(in[0]) == cast<std::int64_t>(in[1]), in[0], cast(0, in[0].type()));
  };
  const Plan shared = pointwise_plan(comparing, {images[0].info(), images[1].info()}, images[0].type(), if_equal);
  for (const LabelRow& row :
       label_statistics(execute(shared, images[0].context(), {images[0], images[1]}, call), {}, call).rows)
    pairs.at(row.label).shared = row.size;
  return pairs;
}

// The label's pixels that have a face on another value or on the image's border, within a box around all of it.
AnyImage surface_in(const Region& box, const AnyImage& labels, std::int64_t label, const Call& call) {
  GridParts parts(labels.grid());
  parts.size = box.size;
  const Graph part(moves_plan(comparing, {.first = box.start}, labels.info(), parts.grid()), {labels});
  const auto is_label = [value = pixel_value(comparing, label, labels.type())](const auto& in) {
    return in[0] == value;
  };
  const Graph inside(pointwise_plan(comparing, {part.info()}, PixelType::uint8, is_label), {part});
  return execute(Graph(outlines_plan(comparing, inside.info(), false, whole(labels.grid()).size), {inside}),
                 labels.context(), call);
}

/// The distances from the pixels of one surface to another.
struct DirectedDistances {
  DirectedDistances(const AnyImage& from, const AnyImage& to, const Call& call) {
    const Graph map(distance_map_plan({}, to.info(), {}), {to});
    const auto on_surface = [](const auto& in) { return where(in[1], maximum(in[0], 0), NAN); };
    const Plan picked = pointwise_plan(comparing, {map.info(), from.info()}, PixelType::float32, on_surface);
    const AnyImage distances = execute(Graph(picked, {map, from}), from.context(), call);
    all = statistics(distances, call);
    most_are_within = percentiles_of(comparing, distances, {95}, {}, call)[0];
  }

  Statistics all;
  double most_are_within{};
};

ResultValues comparison_results(const AnyImage& labels, const AnyImage& reference, const Call& call) {
  const LabelComparison found = compare_labels(labels, reference, call);
  return {found.label, found.dice, found.hausdorff, found.hausdorff_95, found.mean_surface_distance};
}

std::string comparison_csv(const ResultValues& results) {
  const auto& labels = std::get<std::vector<std::int64_t>>(results.at(0));
  std::string text = "label,dice,hausdorff,hausdorff_95,mean_surface_distance\n";
  for (std::size_t row = 0; row < labels.size(); ++row) {
    text += fmt::format("{}", labels[row]);
    for (std::size_t column = 1; column < results.size(); ++column)
      text += fmt::format(",{}", std::get<std::vector<double>>(results[column])[row]);
    text += '\n';
  }
  return text;
}

}  // namespace

LabelComparison compare_labels(const AnyImage& labels, const AnyImage& reference, const Call& call) {
  require_same_grid(comparing, "the image of labels", labels.grid(), "the reference", reference.grid());
  const Call waiting{.queue = call.queue, .after = call.after, .notify = call.notify};
  const auto pairs = pair_labels({labels, reference}, waiting);
  LabelComparison table;
  for (const auto& [label, pair] : pairs) {
    table.label.push_back(label);
    table.dice.push_back(2 * static_cast<double>(pair.shared) / static_cast<double>(pair.sizes[0] + pair.sizes[1]));
    std::array<double, 3> distances{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    if (table.dice.back() == 1) {
      distances = {};
    } else if (pair.sizes[0] > 0 && pair.sizes[1] > 0) {
      const AnyImage one = surface_in(*pair.box, labels, label, waiting);
      const AnyImage other = surface_in(*pair.box, reference, label, waiting);
      const DirectedDistances there(one, other, waiting);
      const DirectedDistances back(other, one, waiting);
      distances = {std::max(there.all.maximum, back.all.maximum), std::max(there.most_are_within, back.most_are_within),
                   (there.all.sum + back.all.sum) / static_cast<double>(there.all.count + back.all.count)};
    }
    table.hausdorff.push_back(distances[0]);
    table.hausdorff_95.push_back(distances[1]);
    table.mean_surface_distance.push_back(distances[2]);
    const double done = static_cast<double>(table.label.size()) / static_cast<double>(pairs.size());
    if (call.progress && !call.progress(done) && done < 1) throw Cancelled("cancelled by the progress callback");
  }
  return table;
}

Operation detail::compare_labels_operation() {
  return {.name = "compare-labels",
          .summary = "Measure each label's overlap with a reference's, and the distances between their surfaces",
          .bind = [] { return bind_function(comparison_results, no_options); },
          .example = "labels.mha truth.mha",
          .function = {.result = "LabelComparison"},
          .inputs = {{"labels", ValueType::image, "The label image"},
                     {"reference", ValueType::image, "Other labels on the same grid"}},
          .results = {{"label", ValueType::integers, "Those of either image, in rising order"},
                      {"dice", ValueType::numbers},
                      {"hausdorff", ValueType::numbers, "The greatest distance from one surface to the other"},
                      {"hausdorff_95", ValueType::numbers, "The greater of the two directions' 95th percentiles"},
                      {"mean_surface_distance", ValueType::numbers, "Over the pixels of both surfaces"}},
          .details = "Distances are physical, and infinite for a label that only one image has.",
          .to_csv = comparison_csv};
}

}  // namespace clvox
