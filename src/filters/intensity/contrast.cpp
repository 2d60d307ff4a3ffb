// Operations that map values by the histogram, of the whole image or of its tiles.

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>
#include <utility>

#include "binding/function.hpp"
#include "clvox/filters/intensity.hpp"
#include "engines/common/margins.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/common/reals.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/reduction/percentiles.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/intensity/family.hpp"
#include "filters/intensity/levels.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr ValueRange percentages{"from 0 to 100", 0, 100};
constexpr std::int64_t tile_bins = 256;

Option counted_mask_option(std::optional<AnyImage>& mask) {
  return {"mask", &mask, "Only the pixels where this image is not 0 are counted [all]"};
}

std::vector<Option> percentiles_options(PercentilesOptions& options) {
  return {{"percents", &options.percents, "Each from 0 to 100", true}, counted_mask_option(options.mask)};
}

std::string percentiles_csv(const ResultValues& results) {
  std::string text = "percentile\n";
  for (const double value : std::get<std::vector<double>>(results.at(0))) text += fmt::format("{}\n", value);
  return text;
}

std::vector<Option> normalize_options(NormalizePercentilesOptions& options) {
  return {{"lower", &options.lower, "The percentile that becomes 0", false, percentages},
          {"upper", &options.upper, "The percentile that becomes 1", false, percentages},
          {"clip", &options.clip, "Values beyond the two become 0 and 1"},
          counted_mask_option(options.mask)};
}

Plan normalize_plan(const NormalizePercentilesOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  const std::string name = "normalize_percentiles";
  check_ranges(name, options, normalize_options);
  require_ordered(name, "lower", options.lower, "upper", options.upper);
  require_mask_for(name, input, options.mask);
  const auto stretched = [=, clip = options.clip](double low, double high) {
    const auto formula = [=](const auto& in) {
      const Expr value = (cast(in[0], reals_for(input.type)) - low) / (high > low ? high - low : 1);
      return clip ? clamp(value, 0, 1) : value;
    };
    return converted(pointwise_plan(name, {input}, reals_for(input.type), formula), type);
  };
  return only_in_passes(stretched(0, 1), [=](const std::vector<AnyImage>& inputs, const Call& call) {
    const auto mask = options.mask ? std::optional(inputs[1]) : std::nullopt;
    const std::vector<double> ends = percentiles_of(name, inputs[0], {options.lower, options.upper}, mask, call);
    if (ends[0] < ends[1] && std::isfinite(ends[1] - ends[0])) return Graph(stretched(ends[0], ends[1]), {inputs[0]});
    const Levels all = count_levels(name, inputs[0], mask, 1, 1, call);
    Plan plan = stretched(all.lower, all.lower + all.width);
    plan.notices = {{Notice::Level::warning,
                     fmt::format("{}: the percentiles are {} and {}, so the least and the greatest finite value are "
                                 "taken instead",
                                 name, ends[0], ends[1])}};
    return Graph(plan, {inputs[0]});
  });
}

Kernel contrast_kernel(const Step& step, std::string_view name, PixelType out) {
  const PixelType in = step.inputs()[0].type();
  const ReductionVariant variant = reduction_variant(ReductionKind::histogram, step);
  Defines defines = pixel_defines(in, reals_for(in), out);
  defines.insert(defines.end(), {{"ITEMS", variant.items}, {"PIECE", variant.items == 1 ? 256 : 1}});
  return library_kernel(step.context(), "filters/intensity/contrast.cl", name, defines);
}

// For each edge of the source's bins, the reference's value that has the same share of the pixels at or below it.
std::vector<double> matching_table(const Levels& source, const Levels& reference) {
  const auto total = [](const Levels& levels) {
    return static_cast<double>(std::accumulate(levels.counts.begin(), levels.counts.end(), std::int64_t{0}));
  };
  std::vector<double> shares{0};
  std::vector<double> values{reference.exact ? reference.centre(0) : reference.lower};
  shares.reserve(2 * reference.counts.size() + 1);
  values.reserve(shares.capacity());
  double below = 0;
  for (std::size_t bin = 0; bin < reference.counts.size(); ++bin) {
    if (reference.counts[bin] == 0) continue;
    if (!reference.exact) {
      shares.push_back(below);
      values.push_back(reference.top(bin) - reference.width);
    }
    shares.push_back(below += static_cast<double>(reference.counts[bin]));
    values.push_back(reference.top(bin));
  }
  std::vector<double> table{values[0]};
  table.reserve(source.counts.size() + 1);
  const double scale = below / total(source);
  std::int64_t counted = 0;
  std::size_t next = 1;
  for (const std::int64_t count : source.counts) {
    const double share = std::min(static_cast<double>(counted += count) * scale, below);
    while (shares[next] < share || shares[next] == 0) ++next;
    const double part = (share - shares[next - 1]) / (shares[next] - shares[next - 1]);
    table.push_back(values[next - 1] * (1 - part) + values[next] * part);
  }
  return table;
}

Plan look_up_plan(const Levels& source, const std::vector<double>& table, const ImageInfo& input, PixelType type) {
  const double lower = source.lower - (source.exact ? source.width / 2 : 0);
  const auto enqueue = [=, scale = source.width > 0 ? 1 / source.width : 0](Step& step) {
    const PixelType real = reals_for(input.type);
    const Piece& out = step.outputs()[0];
    const Piece in = cut_out(step, step.inputs()[0], out.region());
    launch_for_each(step, contrast_kernel(step, "look_up", type), out.region().count(), overwrites(out), reads(in),
                    out.region().count(), reads(real_table(step, real, table)), static_cast<cl_int>(table.size() - 1),
                    real_argument(real, {lower}), real_argument(real, {scale}));
  };
  return {.name = "match_histogram",
          .outputs = {{input.grid, type}},
          .needs = halo({}, input.grid),
          .scratch = [bytes = table.size() * size_of(reals_for(input.type))](const Region&) { return bytes; },
          .enqueue = enqueue,
          .outcome = Outcome::derived};
}

std::vector<Option> match_options(MatchHistogramOptions& options) {
  return {{"bins",
           &options.bins,
           "Of the histograms [one for each level of integers; else 16384]",
           false,
           {"from 2 to 65536", 2, 1 << 16}}};
}

Plan match_histogram_plan(const MatchHistogramOptions& options, const ImageInfo& input, const ImageInfo& reference,
                          std::optional<PixelType> requested) {
  const std::string name = "match_histogram";
  check_ranges(name, options, match_options);
  require_scalar(name, input);
  require_scalar(name, reference);
  const PixelType type = requested.value_or(reals_for(input.type));
  return only_in_passes(look_up_plan({}, {}, input, type), [=](const std::vector<AnyImage>& inputs, const Call& call) {
    const Levels source = count_levels(name, inputs[0], {}, options.bins, 1 << 14, call);
    const Levels target = count_levels(name, inputs[1], {}, options.bins, 1 << 14, call);
    return Graph(look_up_plan(source, matching_table(source, target), input, type), {inputs[0]});
  });
}

BoundOptions bind_match_histogram() {
  const auto given = std::make_shared<std::pair<MatchHistogramOptions, std::optional<AnyImage>>>();
  return {{{"reference", &given->second, "The image whose histogram the result gets, on any grid", true},
           match_options(given->first)[0]},
          [given](const ImageInfo& input, std::optional<PixelType> type) {
            return match_histogram_plan(given->first, input, given->second->info(), type);
          }};
}

std::vector<Option> clahe_options(ClaheOptions& options) {
  return {{"clip_limit", &options.clip_limit, "The most that a bin may hold, in multiples of the mean", false,
           finite_above_0},
          {"tiles", &options.tiles, "How many there are: one value, or one per axis", false, {"from 1 to 64", 1, 64}}};
}

/// The tiles of CLAHE, and the bins of their histograms.
struct ClaheTiles {
  cl_int4 tiles;
  double lower{};
  double scale{};

  std::int64_t bins() const { return tile_bins * tiles.s[0] * tiles.s[1] * tiles.s[2]; }
  Arguments binning(PixelType pixels) const {
    return arguments(real_argument(reals_for(pixels), {lower}), real_argument(reals_for(pixels), {scale}));
  }
};

std::vector<double> count_in_tiles(const ClaheTiles& layout, const AnyImage& image, const Call& call) {
  std::vector<double> counts(layout.bins());
  std::mutex mutex;
  const auto visit = [&](Step& step) {
    const Piece& in = step.inputs()[0];
    const auto kernel = [&](std::string_view name) { return contrast_kernel(step, name, reals_for(in.type())); };
    const ReductionVariant variant = reduction_variant(ReductionKind::histogram, step);
    const std::int64_t tiles = layout.bins() / tile_bins;
    const auto parts = static_cast<cl_int>(divide_up(variant.groups(in.region().count()), tiles));
    const Buffer found = step.scratch(layout.bins() * sizeof(cl_uint));
    launch_for_each(step, kernel("clear_tiles"), layout.bins(), overwrites(found), layout.bins());
    const LaunchCut cut = even_cut(in.region(), {1, 1, 1}, reduced_at_once(step.device()) / 8);
    step.for_each_part(in.region(), cut, [&](const Region& part) {
      step.launch(kernel("count_tiles"), {.size = {tiles * parts * variant.items}}, updates(found), reads(in),
                  in.window(), Window{part.start, part.size, in.window().whole}, layout.tiles, parts,
                  layout.binning(in.type()));
    });
    const auto view = found.read<cl_uint>();
    const std::scoped_lock lock(mutex);
    std::ranges::transform(counts, view, counts.begin(), std::plus());
  };
  const auto scratch = [&](const Region&) { return layout.bins() * sizeof(cl_uint); };
  run_reduction({"clahe", scratch, visit}, image.context(), {image}, call);
  return counts;
}

// What a tile's bins hold beyond the limit is shared among all of them. Its table is the running sum.
std::vector<float> equalizing_tables(const std::vector<double>& counts, double clip_limit, double highest) {
  std::vector<float> tables(counts.size());
  for (std::size_t first = 0; first < counts.size(); first += tile_bins) {
    const double* bins = counts.data() + first;
    const double all = std::accumulate(bins, bins + tile_bins, 0.0);
    const double limit = clip_limit * all / tile_bins;
    double excess = 0;
    for (std::int64_t bin = 0; bin < tile_bins; ++bin) excess += std::max(bins[bin] - limit, 0.0);
    double sum = 0;
    for (std::int64_t bin = 0; bin < tile_bins; ++bin) {
      sum += std::min(bins[bin], limit) + excess / tile_bins;
      tables[first + bin] =
          static_cast<float>(highest * (all > 0 ? sum / all : static_cast<double>(bin + 1) / tile_bins));
    }
  }
  return tables;
}

Plan blend_tiles_plan(const ClaheTiles& layout, const std::vector<float>& tables, const ImageInfo& input,
                      PixelType type) {
  cl_float4 per_pixel{};
  for (int axis = 0; axis < 3; ++axis)
    per_pixel.s[axis] = static_cast<float>(layout.tiles.s[axis]) / static_cast<float>(input.grid.size(axis));
  const auto enqueue = [=](Step& step) {
    const Piece& in = step.inputs()[0];
    const Piece& out = step.outputs()[0];
    const bool in_pieces = reduction_variant(ReductionKind::histogram, step).items == 1;
    const Buffer on_device = step.table(tables);
    const LaunchCut cut = even_cut(out.region(), {1, 4, 1}, work_per_launch(step.device(), 1 << 22));
    step.for_each_part(out.region(), cut, [&](const Region& part) {
      Launch launch{.size = {divide_up(part.size[0], in_pieces ? 256 : 1), part.size[1], part.size[2]}};
      if (in_pieces) launch.group = {1, 1, 1};
      step.launch(contrast_kernel(step, "blend_tiles", type), launch, fills(out, part), out.window(),
                  Window{part.start, part.size, out.window().whole}, reads(in), in.window(), reads(on_device),
                  layout.tiles, per_pixel, layout.binning(in.type()));
    });
  };
  return {.name = "clahe",
          .outputs = {{input.grid, type}},
          .needs = halo({}, input.grid),
          .scratch = [layout](const Region&) { return layout.bins() * sizeof(float); },
          .enqueue = enqueue,
          .fits_type = true,
          .outcome = Outcome::derived};
}

Plan clahe_plan(const ClaheOptions& options, const ImageInfo& input, std::optional<PixelType> requested) {
  check_ranges("clahe", options, clahe_options);
  require_scalar("clahe", input);
  const auto wanted = per_axis("clahe: tiles", options.tiles, input.grid.axes(), 1);
  ClaheTiles layout{};
  for (int axis = 0; axis < 3; ++axis)
    layout.tiles.s[axis] =
        static_cast<cl_int>(std::clamp<std::int64_t>(input.grid.size(axis) / 16, 1, wanted.at(axis)));
  const PixelType type = requested.value_or(input.type);
  return measuring_first(blend_tiles_plan(layout, {}, input, type), [=](const AnyImage& image, const Call& call) {
    const auto [low, high] = size_of(input.type) == 1 ? range_of(input.type) : finite_extremes(image, call);
    ClaheTiles measured = layout;
    if (low < high) measured = {layout.tiles, low, tile_bins / (high - low + (is_floating(input.type) ? 0 : 1))};
    const double highest = is_floating(type) ? 1 : range_of(type).second;
    return blend_tiles_plan(
        measured, equalizing_tables(count_in_tiles(measured, image, call), options.clip_limit, highest), input, type);
  });
}

}  // namespace

std::vector<double> percentiles(const AnyImage& image, const PercentilesOptions& options, const Call& call) {
  require(options.percents.size() <= 1001, "percentiles: the number of percents", options.percents.size(),
          "at most 1001");
  for (const double percent : options.percents)
    require(percentages.contains(percent), "percentiles: one of the percents", percent, percentages.words);
  return percentiles_of("percentiles", image, options.percents, options.mask, call);
}

AnyImage normalize_percentiles(const AnyImage& image, const NormalizePercentilesOptions& options, const Call& call) {
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    return normalize_plan(options, in[0].info(), type);
  };
  return run_on_images(plan_for, options.mask ? std::vector{image, *options.mask} : std::vector{image}, call);
}

AnyImage match_histogram(const AnyImage& image, const AnyImage& reference, const MatchHistogramOptions& options,
                         const Call& call) {
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    return match_histogram_plan(options, in[0].info(), in[1].info(), type);
  };
  return run_on_images(plan_for, {image, reference}, call);
}

AnyImage clahe(const AnyImage& image, const ClaheOptions& options, const Call& call) {
  return run_filter(clahe_plan, options, image, call);
}

std::vector<Operation> detail::contrast_operations() {
  return {{"normalize-percentiles", "", "Stretch the values so that two percentiles become 0 and 1",
           [] { return bind_options(normalize_plan, normalize_options); }, "in.mha out.mha --lower 3 --upper 99.8"},
          {"match-histogram", "", "Give an image the histogram of another", bind_match_histogram},
          {"clahe", "", "Equalize the histogram locally, with a limit on the contrast",
           [] { return bind_options(clahe_plan, clahe_options); }, "in.mha out.mha --clip-limit 2"}};
}

Operation detail::percentiles_operation() {
  return {.name = "percentiles",
          .summary = "Find exact percentiles of an image's values",
          .bind = [] { return bind_function(percentiles, percentiles_options); },
          .example = "in.mha --percents 1,50,99",
          .results = {{"percentiles", ValueType::numbers}},
          .details = "They lie between the two nearest values, as `numpy.nanpercentile`'s do.",
          .to_csv = percentiles_csv};
}

}  // namespace clvox
