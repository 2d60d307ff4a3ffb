#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <span>

#include "binding/function.hpp"
#include "clvox/filters/label_statistics.hpp"
#include "clvox/filters/labels.hpp"
#include "engines/labels/label_launcher.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "geometry/grid_parts.hpp"
#include "image/doubles.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr const char* comparing = "compare_labels";

constexpr const char* surfaces_file = "filters/segmentation/surface_distances.cl";

using ImagePair = std::array<AnyImage, 2>;

/// What is known of a label in the two images.
struct LabelPair {
  std::int64_t label{};
  std::array<std::int64_t, 2> sizes{};
  std::optional<Region> box{};
  std::int64_t shared{};
  std::array<Statistics, 2> distances{};  ///< From each surface to the other.
  std::array<double, 2> most_are_within{};

  bool is_in_both() const { return sizes[0] > 0 && sizes[1] > 0; }

  /// More pixels than either surface has, unless it is very rough.
  std::int64_t likely_surface() const {
    std::int64_t faces = 0;
    for (const std::int64_t side : box->size) faces += side > 1 ? 3 * box->count() / side : 0;
    return std::min(faces + 1, std::max(sizes[0], sizes[1]));
  }
};

std::vector<LabelPair> pair_labels(const ImagePair& images, const Call& call) {
  std::map<std::int64_t, LabelPair> pairs;
  for (std::size_t which = 0; which < images.size(); ++which) {
    for (const LabelRow& row : label_statistics(images.at(which), {}, call).rows) {
      Region box;
      for (int axis = 0; axis < images[0].grid().axes(); ++axis)
        box = box.with(axis, row.first.at(axis) - images.at(which).grid().start(axis),
                       row.last.at(axis) - row.first.at(axis) + 1);
      LabelPair& pair = pairs[row.label];
      pair.label = row.label;
      pair.sizes.at(which) = row.size;
      pair.box = bounding_box(box, pair.box.value_or(box));
    }
  }
  std::vector<LabelPair> all;
  all.reserve(pairs.size());
  for (const auto& [label, pair] : pairs) all.push_back(pair);
  return all;
}

Defines surface_defines(const ImagePair& images) { return {{"A_T", images[0].type()}, {"B_T", images[1].type()}}; }

/// Within the label's box: its two surfaces, the pixels that both images have, and the distances to each surface.
std::vector<Graph> surfaces_and_maps(const ImagePair& images, const LabelPair& pair, const Call& call) {
  const Region box = *pair.box;
  GridParts parts(images[0].grid());
  parts.size = box.size;
  const ImageInfo marks{parts.grid(), PixelType::uint8};
  const auto needs = [&](int, Region out) {
    for (int axis = 0; axis < 3; ++axis) out.start.at(axis) += box.start.at(axis);
    return grown(out, {1, 1, 1}, box);
  };
  const auto enqueue = [&](Step& step) {
    const std::vector<Piece>& in = step.inputs();
    const std::vector<Piece>& out = step.outputs();
    const Kernel kernel = LabelLauncher(step, 1).kernel(surfaces_file, "mark_surfaces", surface_defines(images));
    launch_over(step, kernel, out[0], Access::overwrite, 1 << 21, updates(out[1]), updates(out[2]), reads(in[0]),
                in[0].window(), reads(in[1]), in[1].window(), cl_long4{{box.start[0], box.start[1], box.start[2], 0}},
                cl_long{pair.label});
  };
  const Context& context = images[0].context();
  const std::vector<AnyImage> marked{{context, marks}, {context, marks}, {context, marks}};
  execute_into({.name = comparing, .outputs = {marks, marks, marks}, .needs = needs, .enqueue = enqueue},
               {images[0], images[1]}, marked, call);
  const Plan map = distance_map_plan({}, marks, {});
  return {marked[0], marked[1], marked[2], execute(map, context, {marked[0]}, call),
          execute(map, context, {marked[1]}, call)};
}

/// Distances between surfaces, as two images for label_statistics(). Those from the pair number n have the tags 2n + 1
/// and 2n + 2, one for each direction.
struct DistanceList {
  static constexpr std::int64_t width = 256;
  /// Places in `counts`: of the second direction's length, and of the first pair's shared pixels. Atomics on one line
  /// of the cache would take turns.
  static constexpr cl_uint second = 64;
  static constexpr cl_uint shared = 128;

  /// `entries` is for each direction.
  DistanceList(const Context& context, std::int64_t entries, std::size_t pairs)
      : room(round_up(entries, width)),
        tags(context, {Grid({width, 2 * room / width}), PixelType::uint32}),
        distances(context, {tags.grid(), PixelType::float32}),
        counts(context.buffers().allocate((shared + pairs) * sizeof(cl_uint))) {
    if (room >= 1 << 30) throw OutOfMemory("compare_labels: a label's surface may have at most 2^30 pixels");
  }

  /// The step's inputs are those of surfaces_and_maps(). The pixels that the images share go to `counts[shared +
  /// place]`.
  void append(Step& step, const Defines& defines, std::size_t number, std::size_t place) {
    LabelLauncher launcher(step, 3);
    if (is_new) {
      const Kernel clear = launcher.kernel(surfaces_file, "clear_words", defines);
      launcher.launch(clear, 2 * room, {tags.buffer()});
      std::ranges::fill(counts.overwrite<cl_uint>(), 0);
    }
    Arguments inputs;
    for (const Piece& piece : step.inputs()) inputs.push_back(Argument::memory(piece.buffer(), Access::read));
    const std::int64_t pixels = launcher.region().count();
    launcher.launch(launcher.kernel(surfaces_file, "list_distances", defines), divide_up(pixels, 32), {}, updates(tags),
                    updates(distances), updates(counts), static_cast<cl_uint>(room),
                    static_cast<cl_uint>(2 * number + 1), second, static_cast<cl_uint>(shared + place), inputs,
                    static_cast<cl_uint>(pixels));
    is_new = false;  // Only now, since a launch may have found too little memory.
  }

  void summarise(std::span<LabelPair* const> pairs, const Call& call) const {
    const LabelTable table = label_statistics(tags, {.intensity = distances, .percentiles = {95}}, call);
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      const auto tag = static_cast<std::size_t>(table.rows[i].label - 1);
      pairs[tag / 2]->distances.at(tag % 2) = table.rows[i].intensity;
      pairs[tag / 2]->most_are_within.at(tag % 2) = table.more[0].values[i];
    }
  }

  std::int64_t room;
  AnyImage tags;
  AnyImage distances;
  Buffer counts;
  bool is_new{true};
};

/// The entries for boxes that are measured in tiles, which wait on the host.
class TiledDistances {
 public:
  void append(Step& step, const Defines& defines, std::size_t number, LabelPair& pair) {
    DistanceList part(step.context(), step.inputs()[0].region().count(), 1);
    part.append(step, defines, number, 0);
    const auto counts = part.counts.read<cl_uint>();
    const auto tags = part.tags.buffer().read<cl_uint>();
    const auto distances = part.distances.buffer().read<float>();
    const std::scoped_lock lock(mutex_);
    pair.shared += counts[DistanceList::shared];
    for (std::size_t i = 0; i < tags.size(); ++i) {
      if (tags[i] != 0) entries_.emplace_back(tags[i], distances[i]);
    }
  }

  void summarise(const Context& context, std::span<LabelPair* const> pairs, const Call& call) {
    if (entries_.empty()) return;
    const DistanceList all(context, divide_up(std::ssize(entries_), 2), 0);
    entries_.resize(2 * all.room);
    std::ranges::transform(entries_, all.tags.buffer().overwrite<cl_uint>().begin(), &Entry::first);
    std::ranges::transform(entries_, all.distances.buffer().overwrite<float>().begin(), &Entry::second);
    all.summarise(pairs, call);
  }

 private:
  using Entry = std::pair<cl_uint, float>;

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

/// Measures several labels with no wait between them, and again if their distances did not fit the `room`.
/// `report` is told each one's number, and the work of the one before.
void measure_pairs(const ImagePair& images, std::span<LabelPair* const> pairs, std::int64_t room, const Call& call,
                   const std::function<void(std::size_t, const EventList&)>& report) {
  const Context& context = images[0].context();
  const Defines defines = surface_defines(images);
  DistanceList list(context, room, pairs.size());
  TiledDistances tiled;
  for (std::size_t number = 0; number < pairs.size(); ++number) {
    LabelPair& pair = *pairs[number];
    pair.shared = 0;
    const auto visit = [&](Step& step) {
      const bool is_whole = step.inputs()[0].region().count() == pair.box->count() && step.context() == context;
      is_whole ? list.append(step, defines, number, number) : tiled.append(step, defines, number, pair);
    };
    const auto scratch = [](const Region& region) { return label_scratch(region, 16 * (region.count() + 512)); };
    const EventList before = list.counts.ready();
    run_reduction({comparing, scratch, visit}, context, surfaces_and_maps(images, pair, call), call);
    report(number, before);
  }
  if (!list.is_new) {
    const auto counts = list.counts.read<cl_uint>();
    if (const std::int64_t longer = std::max(counts[0], counts[DistanceList::second]); longer > list.room)
      return measure_pairs(images, pairs, longer, call, report);
    for (std::size_t number = 0; number < pairs.size(); ++number)
      pairs[number]->shared += counts[DistanceList::shared + number];
    list.summarise(pairs, call);
  }
  tiled.summarise(context, pairs, call);
}

void measure_all_pairs(const ImagePair& images, std::vector<LabelPair>& all, const Call& call, const Call& waiting) {
  std::vector<LabelPair*> pairs;
  for (LabelPair& pair : all) {
    if (pair.is_in_both()) pairs.push_back(&pair);
  }
  const auto most_room = static_cast<std::int64_t>(images[0].context().buffers().stats().budget / 256);
  const std::int64_t usual_room = std::min(std::max<std::int64_t>(images[0].grid().count() / 16, 1 << 16), most_room);
  double done = 0;
  for (std::size_t first = 0, end = 0; first < pairs.size(); first = end) {
    std::int64_t room = 0;
    while (end < pairs.size() && room < usual_room) room += pairs[end++]->likely_surface();
    const auto report = [&](std::size_t number, const EventList& before) {
      if (!call.progress) return;
      before.wait();
      done = std::max(done, static_cast<double>(first + number) / static_cast<double>(pairs.size()));
      if (!call.progress(done)) throw Cancelled("cancelled by the progress callback");
    };
    measure_pairs(images, std::span(pairs).subspan(first, end - first), std::min(room, 2 * most_room), waiting, report);
  }
  if (call.progress) call.progress(1);
}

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
  const ImagePair images{computable_within(comparing, 0, labels, waiting),
                         computable_within(comparing, 0, reference, waiting)};
  std::vector<LabelPair> pairs = pair_labels(images, waiting);
  measure_all_pairs(images, pairs, call, waiting);
  LabelComparison table;
  for (const LabelPair& pair : pairs) {
    const auto& [there, back] = pair.distances;
    const auto if_in_both = [&](double distance) { return pair.is_in_both() ? distance : HUGE_VAL; };
    const auto surfaces = static_cast<double>(std::max<std::int64_t>(there.count + back.count, 1));
    table.label.push_back(pair.label);
    table.dice.push_back(2 * static_cast<double>(pair.shared) / static_cast<double>(pair.sizes[0] + pair.sizes[1]));
    table.hausdorff.push_back(if_in_both(std::max(there.maximum, back.maximum)));
    table.hausdorff_95.push_back(if_in_both(std::ranges::max(pair.most_are_within)));
    table.mean_surface_distance.push_back(if_in_both((there.sum + back.sum) / surfaces));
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
