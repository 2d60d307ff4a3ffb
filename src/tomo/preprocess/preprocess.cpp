#include "tomo/preprocess/preprocess.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "tomo/family.hpp"
#include "tomo/geometry/view_frame.hpp"
#include "tomo/preprocess/flat_field.hpp"
#include "tomo/preprocess/line_integrals.hpp"
#include "tomo/preprocess/scan_faults.hpp"
#include "tomo/preprocess/scatter.hpp"
#include "tomo/preprocess/stripes.hpp"
#include "tomo/preprocess/structs.h"

namespace clvox {

using namespace detail;

namespace {

constexpr std::int64_t correction_reach = 2;
constexpr std::int64_t values_per_unit_and_launch = 1 << 25;
constexpr std::int64_t values_per_median = 16;
constexpr std::int64_t averaged_rows = 4;
constexpr std::uint64_t largest_scan_with_outer_rows = 1 << 30;

/// `frames` is the type of the detector's pixels. All the kernels take it, so that they are one program.
Kernel preprocessing_kernel(const Step& step, std::string_view name, PixelType frames) {
  return library_kernel(step.context(), "tomo/preprocess/preprocess.cl", name, {{"IN_T", frames}});
}

/// For launch_over(), if each pixel reads that many values.
std::int64_t pixels_per_unit(std::int64_t values) { return divide_up(values_per_unit_and_launch, values); }

Region box_within(std::string_view what, const DetectorBox& box, const Grid& frames) {
  const Region region{{box.first[0], box.first[1], 0}, {box.size[0], box.size[1], frames.size(2)}};
  if (box.size[0] < 1 || box.size[1] < 1 || !whole(frames).contains(region)) {
    throw InvalidArgument(
        fmt::format("preprocess: {} is {} x {} pixels from ({}, {}), which is not within the detector's {} x {}", what,
                    box.size[0], box.size[1], box.first[0], box.first[1], frames.size(0), frames.size(1)));
  }
  return region;
}

AnyImage air_of(const AnyImage& frames, const FlatField& flat, const std::optional<DetectorBox>& air,
                const PixelCorrection& how, const Call& call) {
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
                reads(step.table(flat.beams)), cl_int2{{air->first[0], air->size[0]}}, how);
    step.launch(preprocessing_kernel(step, "mean_of_air", in[0].type()), {.size = {out.region().size[2]}},
                overwrites(out), reads(rows), rows.window());
  };
  const auto scratch = [=](const Region& out) { return bytes_of(row_sums, rows_of(out)); };
  const auto needs = [&](int input, const Region& out) {
    const Region pixels = box.with(2, out.start[2], out.size[2]);
    return input == 0 ? pixels : flat.needed_for(pixels);
  };
  return execute({.name = "preprocess", .outputs = {{grid}}, .needs = needs, .scratch = scratch, .enqueue = enqueue},
                 frames.context(), {frames, flat.fields}, call);
}

/// Where the bins of a box of the frames lie.
Grid binned_grid(const Grid& frames, const Region& kept, std::int64_t bin_x, std::int64_t bin_y) {
  GridOptions placed = frames.options();
  const auto middle = [&](int axis, std::int64_t bin) {
    return static_cast<double>(frames.start(axis) + kept.start.at(axis)) + static_cast<double>(bin - 1) / 2;
  };
  const Vector origin = frames.point({middle(0, bin_x), middle(1, bin_y), 0});
  placed.origin = {origin[0], origin[1], origin[2]};
  placed.spacing = {frames.spacing(0) * static_cast<double>(bin_x), frames.spacing(1) * static_cast<double>(bin_y),
                    frames.spacing(2)};
  placed.start = 0;
  return Grid({kept.size[0] / bin_x, kept.size[1] / bin_y, kept.size[2]}, placed);
}

/// What a plan whose inputs are the frames, the fields and the air needs of each, to correct these pixels.
Region needed_to_correct(const FlatField& flat, int input, const Region& pixels) {
  return input == 0 ? pixels : input == 1 ? flat.needed_for(pixels) : Region{}.with(2, pixels.start[2], pixels.size[2]);
}

Plan correction_plan(const Grid& frames, const FlatField& flat, const Region& kept, const PixelCorrection& how) {
  const auto needs = [how, flat, all = whole(frames)](int input, const Region& out) {
    const Region bins{{how.first_x + out.start[0] * how.bin_x, how.first_y + out.start[1] * how.bin_y, out.start[2]},
                      {out.size[0] * how.bin_x, out.size[1] * how.bin_y, out.size[2]}};
    return needed_to_correct(flat, input,
                             grown(bins, {correction_reach, correction_reach, how.zinger > 0 ? 1 : 0}, all));
  };
  const auto enqueue = [how, beams = flat.beams](Step& step) {
    const auto& in = step.inputs();
    launch_over(step, preprocessing_kernel(step, "mend_and_bin", in[0].type()), step.outputs()[0], Access::overwrite,
                pixels_per_unit(values_per_median * how.bin_x * how.bin_y), reads(in[0]), in[0].window(),
                reads(in[1].buffer()), in[1].window(), reads(step.table(beams)), reads(in[2]), in[2].window(), how);
  };
  return {.name = "preprocess",
          .outputs = {{binned_grid(frames, kept, how.bin_x, how.bin_y)}},
          .needs = needs,
          .enqueue = enqueue};
}

Plan bridging_plan(const ImageInfo& lines, PixelType frames, const std::vector<GoodViews>& good) {
  const auto needs = [good](int, const Region& out) {
    const int first = good[out.start[2]].before;
    return out.with(2, first, good[out.end(2) - 1].after + 1 - first);
  };
  const auto enqueue = [=](Step& step) {
    const Piece& in = step.inputs()[0];
    launch_over(step, preprocessing_kernel(step, "bridge_views", frames), step.outputs()[0], Access::overwrite,
                pixels_per_unit(2), reads(in), in.window(), reads(step.table(good)));
  };
  return {.name = "preprocess", .outputs = {lines}, .needs = needs, .enqueue = enqueue};
}

/// Each row of a box in every view, corrected but not mended. The inputs are the frames, the fields and the air.
std::vector<Sinogram> sinograms_of(const std::vector<AnyImage>& inputs, const FlatField& flat, const Region& box,
                                   const Call& call) {
  const Grid& frames = inputs[0].grid();
  const auto needs = [&](int input, const Region& out) {
    return needed_to_correct(flat, input,
                             {{box.start[0] + out.start[0], box.start[1] + out.start[1], out.start[2]}, out.size});
  };
  const auto enqueue = [&](Step& step) {
    const auto& in = step.inputs();
    launch_over(step, preprocessing_kernel(step, "sample_rows", in[0].type()), step.outputs()[0], Access::overwrite,
                pixels_per_unit(1), reads(in[0]), in[0].window(), reads(in[1].buffer()), in[1].window(),
                reads(step.table(flat.beams)), reads(in[2]), in[2].window(),
                cl_int2{{static_cast<int>(box.start[0]), static_cast<int>(box.start[1])}});
  };
  const Plan plan{
      .name = "preprocess", .outputs = {{binned_grid(frames, box, 1, 1)}}, .needs = needs, .enqueue = enqueue};
  const auto pixels = execute(plan, inputs[0].context(), inputs, call).read<float>();
  std::vector<Sinogram> rows;
  for (std::int64_t row = 0; row < box.size[1]; ++row) {
    Sinogram& sinogram = rows.emplace_back(binned_grid(frames, box.with(1, box.start[1] + row, 1), 1, 1),
                                           std::vector<float>(box.size[0] * box.size[2]));
    for (int view = 0; view < box.size[2]; ++view)
      std::copy_n(&pixels[(view * box.size[1] + row) * box.size[0]], box.size[0], sinogram.view(view));
  }
  return rows;
}

/// The rows that a scan is checked on: a few in the middle, and of a tall detector one near each end.
struct RowSample {
  RowSample(const std::vector<AnyImage>& inputs, const FlatField& flat, const Region& kept, const Call& call)
      : middle(std::min(kept.size[1], averaged_rows)) {
    const auto band = [&](std::int64_t first, std::int64_t count) {
      return sinograms_of(inputs, flat, kept.with(1, kept.start[1] + first, count), call);
    };
    rows = band((kept.size[1] - middle) / 2, middle);
    // A large scan stays in its files, where any row of a compressed frame may cost as much as the whole frame.
    if (kept.size[1] < 4 * averaged_rows || inputs[0].info().bytes() > largest_scan_with_outer_rows) return;
    for (const std::int64_t row : {kept.size[1] / 8, kept.size[1] * 7 / 8}) rows.push_back(std::move(band(row, 1)[0]));
  }

  /// As finite line integrals, with the middle rows averaged against noise.
  std::vector<Sinogram> line_integrals(bool counts) && {
    for (Sinogram& row : rows) row.make_line_integrals(counts);
    for (std::int64_t row = 1; row < middle; ++row) {
      for (std::size_t i = 0; i < rows[0].values.size(); ++i)
        rows[0].values[i] += (rows[row].values[i] - rows[0].values[i]) / static_cast<float>(row + 1);
    }
    rows[0].grid = rows[middle / 2].grid;
    rows.erase(rows.begin() + 1, rows.begin() + middle);
    return std::move(rows);
  }

  std::int64_t middle;  ///< How many of the rows, from the first on, are in the middle.
  std::vector<Sinogram> rows;
};

/// Marks those of the kept columns as bad that read erratically.
void mark_erratic_columns(const std::vector<Sinogram>& rows, const Region& kept, const Image<float>& fields,
                          const Call& call) {
  std::vector<int> columns = erratic_columns(rows);
  if (columns.empty()) return;
  const auto pairs = fields.write();
  for (int& column : columns) {
    column += static_cast<int>(kept.start[0]);
    for (std::int64_t i = column; i < fields.grid().count(); i += fields.grid().size(0)) pairs[2 * i + 1] = NAN;
  }
  announce({Notice::Level::info, fmt::format("preprocess: interpolated column {} (from 0), which reads erratically",
                                             fmt::join(columns, ", "))},
           call);
}

/// In transmission, or 0 if the views are too few to show their noise.
/// A scan of one or two rows has fewer neighbours to tell a zinger from a narrow gap in the object.
float least_zinger(const Sinogram& row, const Grid& frames) {
  if (row.views() < 3) return 0;
  return static_cast<float>(std::max(frames.size(1) > 2 ? 0.1 : 0.3, 4 * row.noise()));
}

Plan hardening_plan(const ImageInfo& lines, PixelType frames, const std::vector<double>& hardening) {
  const auto enqueue = [frames, terms = std::vector<float>(hardening.begin(), hardening.end())](Step& step) {
    const Piece& in = step.inputs()[0];
    launch_over(step, preprocessing_kernel(step, "harden", frames), step.outputs()[0], Access::overwrite,
                pixels_per_unit(1), reads(in), in.window(), reads(step.table(terms)), static_cast<int>(terms.size()));
  };
  return {.name = "preprocess",
          .outputs = {lines},
          .needs = [](int, const Region& out) { return out; },
          .enqueue = enqueue};
}

/// The first flat's counts in each bin of the kept box. A bin with no good pixel has those of the bin before it.
std::vector<float> binned_beam(const FlatField& flat, const Grid& binned, const PixelCorrection& how) {
  const auto pairs = flat.fields.read();
  std::vector<float> beam;
  for (std::int64_t i = 0; i < binned.size(0) * binned.size(1); ++i) {
    double sum = 0;
    int good = 0;
    for (int pixel = 0; pixel < how.bin_x * how.bin_y; ++pixel) {
      const std::int64_t x = how.first_x + i % binned.size(0) * how.bin_x + pixel % how.bin_x;
      const std::int64_t y = how.first_y + i / binned.size(0) * how.bin_y + pixel / how.bin_x;
      const float open = pairs[2 * (y * flat.fields.grid().size(0) + x) + 1];
      sum += std::isfinite(open) ? open : 0;
      good += std::isfinite(open) ? 1 : 0;
    }
    beam.push_back(good > 0 ? static_cast<float>(sum / good) : beam.empty() ? 0 : beam.back());
  }
  return beam;
}

PixelCorrection correction_for(const PreprocessOptions& options, const Region& kept) {
  const auto bin = per_axis(
      "preprocess: bin", options.bin, 2, 1, [](int n) { return n >= 1; }, "at least 1");
  require(bin[0] <= kept.size[0] && bin[1] <= kept.size[1], "preprocess: bin", fmt::format("{} x {}", bin[0], bin[1]),
          fmt::format("within the {} x {} pixels that there are", kept.size[0], kept.size[1]));
  check_ranges("preprocess", options, preprocess_options);
  for (const double term : options.hardening)
    require(std::abs(term) < 1e30, "preprocess: a coefficient of hardening", term, "finite");
  if (options.hardening.size() == 1)
    throw InvalidArgument(
        "preprocess: hardening has one coefficient, but they begin with the constant: 0, 1 changes nothing");
  const bool counts = options.flats || options.flat_level || options.air;
  if (!counts && (options.darks || options.dark_level != 0)) {
    throw InvalidArgument("preprocess: there is a dark, but no flat or air to go with it");
  }
  if (!counts && !options.exposures.empty())
    throw InvalidArgument("preprocess: there are exposures, but no flat or air to go with them");
  check_scatter(options);
  if (counts && options.line_integrals)
    throw InvalidArgument("preprocess: line_integrals cannot go with a flat or air, which are for counts");
  return {counts ? 1 : 0,
          static_cast<int>(kept.start[0]),
          static_cast<int>(kept.start[1]),
          bin[0],
          bin[1],
          static_cast<float>(options.outlier_threshold),
          0};
}

Region kept_of(const Grid& frames, const PreprocessOptions& options) {
  return options.crop ? box_within("the crop", *options.crop, frames) : whole(frames);
}

}  // namespace

Grid detail::preprocessed_grid(const Grid& frames, const PreprocessOptions& options) {
  const Region kept = kept_of(frames, options);
  const PixelCorrection how = correction_for(options, kept);
  return binned_grid(frames, kept, how.bin_x, how.bin_y);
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
  const auto [frames, orbit] = on_own_grid(computable(given, without_result(call)), geometry);
  const Region kept = kept_of(frames.grid(), options);
  PixelCorrection how = correction_for(options, kept);
  const bool counts = how.counts != 0;
  const bool kind_is_assumed = !counts && !options.line_integrals && !options.as_is;
  if (kind_is_assumed) refuse_intensities("preprocess", frames.type(), std::nullopt);
  const ImageInfo binned{binned_grid(frames.grid(), kept, how.bin_x, how.bin_y)};
  const auto phase = options.paganin ? std::optional(paganin_plan(binned, orbit, *options.paganin)) : std::nullopt;

  const Call measuring = without_result(call);
  const FlatField flat = flat_field(frames, orbit, options, measuring);
  const std::vector<AnyImage> inputs{frames, flat.fields, air_of(frames, flat, options.air, how, measuring)};
  std::vector<Sinogram> rows;
  std::vector<GoodViews> good;
  if (!options.as_is) {
    RowSample sample(inputs, flat, kept, measuring);
    if (const auto beam = kind_is_assumed ? open_beam_in(sample.rows) : std::nullopt) {
      if (!beam->normalised) refuse_intensities("preprocess", frames.type(), beam);
      announce({Notice::Level::info,
                fmt::format("preprocess: the views are {} in air, so they are taken for transmissions", beam->level)},
               call);
      PreprocessOptions with_flat = options;
      with_flat.flat_level = beam->level;
      return prepare_scan(given, geometry, with_flat, call);
    }
    if (counts) {
      require_plausible_transmission(sample.rows);
      mark_erratic_columns(sample.rows, kept, flat.fields, call);
      if (options.remove_zingers && how.outlier == 0) how.zinger = least_zinger(sample.rows[0], frames.grid());
    }
    rows = std::move(sample).line_integrals(counts);
    good = good_views_around(rows, orbit, static_cast<double>(frames.grid().size(1)) * frames.grid().spacing(1), call);
    for (Sinogram& row : rows) {
      for (int view = 0; view < std::ssize(good); ++view) {
        if (good[view].before != view) std::copy_n(row.view(good[view].before), row.columns(), row.view(view));
      }
    }
  }

  Graph lines(correction_plan(frames.grid(), flat, kept, how), {inputs.begin(), inputs.end()});
  if (!good.empty()) lines = Graph(bridging_plan(binned, frames.type(), good), {lines});
  if (options.stripe_width != 0) lines = without_stripes(lines, options.stripe_width, frames.context(), measuring);
  if (!options.scatter.empty())
    lines = without_scatter(lines, binned_beam(flat, binned.grid, how), options, frames.context(), measuring);
  const auto unfiltered = phase ? std::optional(lines) : std::nullopt;
  if (phase) lines = Graph(*phase, {lines});
  if (!options.hardening.empty()) lines = Graph(hardening_plan(binned, frames.type(), options.hardening), {lines});
  const bool changed = counts || options.bad_pixels || how.outlier != 0 || whole(binned.grid) != whole(frames.grid()) ||
                       !good.empty() || options.stripe_width != 0 || !options.scatter.empty() || phase ||
                       !options.hardening.empty();
  return {lines, orbit, std::move(rows), unfiltered, changed};
}

Projections preprocess(const AnyImage& frames, const Geometry& geometry, const PreprocessOptions& options,
                       const Call& call) {
  require_float_result("preprocess", call);
  if (options.paganin && !options.as_is && !geometry.pixel_size() && frames.grid().spacing(0) == 1) {
    throw InvalidArgument(
        "preprocess: Paganin's filter needs the pixels' size in millimetres, and the frames have the default of 1; "
        "give them a spacing, or the geometry a pixel_size");
  }
  const PreparedScan scan = prepare_scan(frames, geometry, options, call);
  return {execute(scan.lines, frames.context(), call), scan.geometry};
}

}  // namespace clvox
