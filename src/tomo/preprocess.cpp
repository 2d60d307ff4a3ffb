#include "tomo/preprocess.hpp"

#include <algorithm>

#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/filters/median.hpp"
#include "clvox/filters/shrink.hpp"
#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "runtime/library_kernels.hpp"
#include "tomo/view_frame.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::int64_t mending_reach = 2;
constexpr std::int64_t values_per_unit_and_launch = 1 << 25;
constexpr std::int64_t values_per_median = 16;

/// It mirrors Mending in kernels/tomo/preprocess.cl.
struct Mending {
  int counts;
  int as_transmission;
  int first_x, first_y, bin_x, bin_y;
  float outlier;
};

/// `frames` is the type of the detector's pixels. All the kernels take it, so that they are one program.
Kernel preprocessing_kernel(const Step& step, std::string_view name, PixelType frames) {
  return library_kernel(step.context(), "tomo/preprocess.cl", name, {{"IN_T", frames}});
}

/// For launch_over(), if each pixel reads that many values.
std::int64_t pixels_per_unit(std::int64_t values) { return divide_up(values_per_unit_and_launch, values); }

Region in_plane(const Region& views) { return views.with(2, 0, 1); }

Region box_within(std::string_view what, const DetectorBox& box, const Grid& frames) {
  const Region region{{box.first[0], box.first[1], 0}, {box.size[0], box.size[1], frames.size(2)}};
  if (box.size[0] < 1 || box.size[1] < 1 || !whole(frames).contains(region)) {
    throw InvalidArgument(
        fmt::format("preprocess: {} is {} x {} pixels from ({}, {}), which is not within the detector's {} x {}", what,
                    box.size[0], box.size[1], box.first[0], box.first[1], frames.size(0), frames.size(1)));
  }
  return region;
}

/// The mean of the frames, or else the level, for each pixel of the detector.
std::vector<float> mean_frame(std::string_view what, const std::optional<AnyImage>& frames, double level,
                              const Grid& detector, const Call& call) {
  require(std::isfinite(level), fmt::format("preprocess: the level of the {}", what), level, "finite");
  std::vector<float> mean(detector.size(0) * detector.size(1), static_cast<float>(level));
  if (!frames) return mean;
  const Grid& grid = frames->grid();
  require_scalar("preprocess", frames->info());
  if (grid.size(0) != detector.size(0) || grid.size(1) != detector.size(1)) {
    throw InvalidArgument(fmt::format("preprocess: the {} have {} x {} pixels, but the views have {} x {}", what,
                                      grid.size(0), grid.size(1), detector.size(0), detector.size(1)));
  }
  const AnyImage stack(frames->buffer(), {Grid({grid.size(0), grid.size(1), grid.size(2)}), frames->type()});
  Call as_float = call;
  as_float.type = PixelType::float32;
  const auto values = mean_projection(stack, {}, as_float).read<float>();
  std::copy(values.begin(), values.end(), mean.begin());
  return mean;
}

/// A dark value and a gain for each pixel of the detector.
AnyImage fields_of(const AnyImage& frames, const PreprocessOptions& options, const Call& call) {
  const Grid& grid = frames.grid();
  const auto dark = mean_frame("darks", options.darks, options.dark_level, grid, call);
  const auto flat = mean_frame("flats", options.flats, options.flat_level.value_or(0), grid, call);
  const auto bad = mean_frame("bad pixels", options.bad_pixels, 0, grid, call);
  const bool has_flat = options.flats || options.flat_level;
  Image<float> fields(frames.context(), Grid({grid.size(0), grid.size(1), 1}), 2);
  const auto pairs = fields.overwrite();
  std::int64_t useless = 0;
  for (std::size_t i = 0; i < dark.size(); ++i) {
    const float open = has_flat ? flat[i] - dark[i] : 1;
    pairs[2 * i] = dark[i];
    pairs[2 * i + 1] = open > 0 && bad[i] == 0 ? 1 / open : NAN;
    useless += open > 0 ? 0 : 1;
  }
  if (useless != 0) {
    announce({100 * useless > std::ssize(dark) ? Notice::Level::warning : Notice::Level::info,
              fmt::format("preprocess: the flat is not above the dark in {} of {} pixels, which count as bad", useless,
                          dark.size())},
             call);
  }
  return fields;
}

AnyImage air_of(const AnyImage& frames, const AnyImage& fields, const std::optional<DetectorBox>& air,
                const Mending& how, const Call& call) {
  const Grid grid({1, 1, frames.grid().size(2)});
  if (!air) {
    Image<float> ones(frames.context(), grid);
    std::ranges::fill(ones.overwrite(), 1.0F);
    return ones;
  }
  const Region box = box_within("the air", *air, frames.grid());
  const ImageInfo row_sums{Grid({1, frames.grid().size(1), grid.size(2)}), PixelType::float32, 2};
  const auto rows_of = [box](const Region& views) { return views.with(1, box.start[1], box.size[1]); };
  const auto enqueue = [=](Step& step) {
    const auto& in = step.inputs();
    const Piece& out = step.outputs()[0];
    const Piece rows = step.scratch(row_sums, rows_of(out.region()));
    launch_over(step, preprocessing_kernel(step, "sum_air_rows", in[0].type()), rows, Access::overwrite,
                pixels_per_unit(8 * box.size[0]), reads(in[0]), in[0].window(), reads(in[1].buffer()), in[1].window(),
                cl_int2{{air->first[0], air->size[0]}}, how);
    step.launch(preprocessing_kernel(step, "mean_of_air", in[0].type()), {.size = {out.region().size[2]}},
                overwrites(out), reads(rows), rows.window());
  };
  const auto scratch = [=](const Region& out) { return bytes_of(row_sums, rows_of(out)); };
  const auto needs = [box](int input, const Region& out) {
    return input == 0 ? box.with(2, out.start[2], out.size[2]) : in_plane(box);
  };
  return execute({.name = "preprocess", .outputs = {{grid}}, .needs = needs, .scratch = scratch, .enqueue = enqueue},
                 frames.context(), {frames, fields}, call);
}

Plan mending_plan(const Grid& frames, const Region& kept, const Mending& how) {
  GridOptions placed = frames.options();
  const auto middle = [&](int axis, int bin) {
    return static_cast<double>(frames.start(axis) + kept.start.at(axis)) + (bin - 1) / 2.0;
  };
  const Vector origin = frames.point({middle(0, how.bin_x), middle(1, how.bin_y), 0});
  placed.origin = {origin[0], origin[1], origin[2]};
  placed.spacing = {frames.spacing(0) * how.bin_x, frames.spacing(1) * how.bin_y, frames.spacing(2)};
  placed.start = 0;
  const auto needs = [how, all = whole(frames)](int input, const Region& out) {
    const Region bins{{how.first_x + out.start[0] * how.bin_x, how.first_y + out.start[1] * how.bin_y, out.start[2]},
                      {out.size[0] * how.bin_x, out.size[1] * how.bin_y, out.size[2]}};
    const Region around = grown(bins, {mending_reach, mending_reach, 0}, all);
    return input == 0 ? around : input == 1 ? in_plane(around) : Region{}.with(2, out.start[2], out.size[2]);
  };
  const auto enqueue = [how](Step& step) {
    const auto& in = step.inputs();
    launch_over(step, preprocessing_kernel(step, "mend_and_bin", in[0].type()), step.outputs()[0], Access::overwrite,
                pixels_per_unit(values_per_median * how.bin_x * how.bin_y), reads(in[0]), in[0].window(),
                reads(in[1].buffer()), in[1].window(), reads(in[2]), in[2].window(), how);
  };
  return {.name = "preprocess",
          .outputs = {{Grid({kept.size[0] / how.bin_x, kept.size[1] / how.bin_y, kept.size[2]}, placed)}},
          .needs = needs,
          .enqueue = enqueue};
}

/// What each pixel adds to every view, beyond what its neighbours in the row do.
AnyImage stripes_in(const Recipe& lines, const AnyImage& frames, int width, const Call& call) {
  const Grid& grid = lines.info().grid;
  Image<float> mean(frames.context(), Grid({grid.size(0), grid.size(1), 1}));
  if (width == 0) {
    std::ranges::fill(mean.overwrite(), 0.0F);
    return mean;
  }
  const auto enqueue = [type = frames.type()](Step& step) {
    const Piece& in = step.inputs()[0];
    launch_over(step, preprocessing_kernel(step, "mean_of_views", type), step.outputs()[0],
                step.adds() ? Access::update : Access::overwrite, pixels_per_unit(in.region().size[2]), reads(in),
                in.window(), step.adds() ? 1 : 0);
  };
  const Plan plan{.name = "preprocess",
                  .outputs = {mean.info()},
                  .needs = [views = grid.size(2)](int, const Region& out) { return out.with(2, 0, views); },
                  .sum_axis = 2,
                  .enqueue = enqueue};
  const AnyImage means = execute(Recipe(plan, {lines}), frames.context(), call);
  return evaluate(means - median_filter(means, {.radius = {width, 0, 0}}, call), call);
}

Plan straightening_plan(const ImageInfo& lines, PixelType frames, const std::vector<double>& hardening) {
  const std::vector<float> terms =
      hardening.empty() ? std::vector{0.0F, 1.0F} : std::vector<float>(hardening.begin(), hardening.end());
  const auto enqueue = [=](Step& step) {
    const auto& in = step.inputs();
    launch_over(step, preprocessing_kernel(step, "straighten", frames), step.outputs()[0], Access::overwrite,
                pixels_per_unit(1), reads(in[0]), in[0].window(), reads(in[1]), in[1].window(),
                reads(step.table(terms)), static_cast<int>(terms.size()));
  };
  return {.name = "preprocess",
          .outputs = {lines},
          .needs = [](int input, const Region& out) { return input == 0 ? out : in_plane(out); },
          .enqueue = enqueue};
}

Mending mending_for(const PreprocessOptions& options, const Region& kept) {
  const auto bin = per_axis(
      "preprocess: bin", options.bin, 2, 1, [](int n) { return n >= 1; }, "at least 1");
  require(bin[0] <= kept.size[0] && bin[1] <= kept.size[1], "preprocess: bin", fmt::format("{} x {}", bin[0], bin[1]),
          fmt::format("within the {} x {} pixels that there are", kept.size[0], kept.size[1]));
  require(options.outlier_threshold >= 0, "preprocess: outlier_threshold", options.outlier_threshold, "at least 0");
  require(options.stripe_width >= 0 && options.stripe_width <= 255, "preprocess: stripe_width", options.stripe_width,
          "0 to 255");
  for (const double term : options.hardening)
    require(std::abs(term) < 1e30, "preprocess: a coefficient of hardening", term, "finite");
  if (options.hardening.size() == 1)
    throw InvalidArgument(
        "preprocess: hardening has one coefficient, but they begin with the constant: 0, 1 changes nothing");
  const bool counts = options.flats || options.flat_level || options.air;
  if (!counts && (options.darks || options.dark_level != 0)) {
    throw InvalidArgument("preprocess: there is a dark, but no flat or air to go with it");
  }
  return {counts ? 1 : 0,
          options.paganin ? 1 : 0,
          static_cast<int>(kept.start[0]),
          static_cast<int>(kept.start[1]),
          bin[0],
          bin[1],
          static_cast<float>(options.outlier_threshold)};
}

Region kept_of(const Grid& frames, const PreprocessOptions& options) {
  return options.crop ? box_within("the crop", *options.crop, frames) : whole(frames);
}

}  // namespace

Grid detail::preprocessed_grid(const Grid& frames, const PreprocessOptions& options) {
  const Region kept = kept_of(frames, options);
  return mending_plan(frames, kept, mending_for(options, kept)).outputs[0].grid;
}

Projections detail::on_own_grid(const AnyImage& frames, const Geometry& geometry) {
  const Grid& grid = frames.grid();
  const auto& pitch = geometry.pixel_size();
  const Grid stack = stack_of_views(
      pitch ? Grid::centered({grid.size(0), grid.size(1)}, {(*pitch)[0], (*pitch)[1]}) : grid, grid.size(2));
  return {AnyImage(frames.buffer(), {stack, frames.type(), frames.components()}),
          geometry.with_pixel_size(std::nullopt)};
}

PreparedScan detail::prepare_scan(const AnyImage& given, const Geometry& geometry, const PreprocessOptions& options,
                                  const Call& call) {
  require_scalar("preprocess", given.info());
  require_views_of("preprocess", given.grid(), geometry);
  const auto [frames, orbit] = on_own_grid(given, geometry);
  const Region kept = kept_of(frames.grid(), options);
  const Mending how = mending_for(options, kept);
  const Plan mending = mending_plan(frames.grid(), kept, how);
  const auto phase =
      options.paganin ? std::optional(paganin_plan(mending.outputs[0], orbit, *options.paganin)) : std::nullopt;

  const Call measuring = without_result(call);
  const AnyImage fields = fields_of(frames, options, measuring);
  Recipe lines(mending, {frames, fields, air_of(frames, fields, options.air, how, measuring)});
  if (phase) lines = Recipe(*phase, {lines});
  if (options.stripe_width != 0 || !options.hardening.empty()) {
    lines = Recipe(straightening_plan(lines.info(), frames.type(), options.hardening),
                   {lines, stripes_in(lines, frames, options.stripe_width, measuring)});
  }
  return {lines, orbit};
}

Projections preprocess(const AnyImage& frames, const Geometry& geometry, const PreprocessOptions& options,
                       const Call& call) {
  require_float_result("preprocess", call);
  const PreparedScan scan = prepare_scan(frames, geometry, options, call);
  return {execute(scan.lines, frames.context(), call), scan.geometry};
}

}  // namespace clvox
