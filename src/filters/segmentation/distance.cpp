#include "clvox/filters/distance.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "engines/common/margins.hpp"
#include "engines/labels/label_launcher.hpp"
#include "engines/labels/masks.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "filters/segmentation/structs.h"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

/// It mirrors the ways to finish in kernels/filters/segmentation/distance_lines.cl.
enum class Finish { go_on, squared, rooted };

constexpr int block = 16;  // Pixels that an item fills.
constexpr int gap = 4;     // Blocks between posts: a power of two.
constexpr int radix = 4;   // How much closer the posts of each level are than those of the level before.

/// A pass along x from the mask, then one along each of `axes`.
struct DistancePasses {
  DistanceMapOptions options;
  Grid grid;
  std::vector<int> axes;
  PixelType row_type;  ///< What the pass along x writes.

  double spacing(int axis) const { return options.use_spacing ? grid.spacing(std::min(axis, grid.axes() - 1)) : 1; }
  Define far_define() const { return {"FAR", row_type == PixelType::int16 ? INT16_MAX : INT32_MAX}; }
  /// With two more passes the rows' distances wait in the output, and the first of those writes to this.
  std::uint64_t between_bytes() const { return grid.count() * (axes.size() == 2 ? sizeof(float) : size_of(row_type)); }

  std::int64_t blocks(int axis) const { return divide_up(grid.size(axis), block); }
  bool has_posts(int axis) const { return blocks(axis) > 2; }
  std::uint64_t post_bytes(int axis, std::int64_t strips) const {
    return (has_posts(axis) ? strips * (blocks(axis) + 1) : 1) * sizeof(cl_int2);
  }

  std::uint64_t rows_scratch() const { return 4 * MaskLayout(whole(grid)).bytes(); }
  std::uint64_t lines_scratch(int axis) const { return post_bytes(axis, grid.count() / grid.size(axis)); }
  std::uint64_t scratch() const {
    std::uint64_t most = rows_scratch();
    for (const int axis : axes) most = std::max(most, lines_scratch(axis));
    return between_bytes() + most;
  }
};

void along_rows(const DistancePasses& passes, const Argument& background, const Buffer& out, LabelLauncher& launcher) {
  const Masks masks(launcher);
  const auto kernel = [&](std::string_view name) {
    return masks.piece_kernel("filters/segmentation/distance_rows.cl", name, passes.row_type, {passes.far_define()});
  };
  const Buffer inside = masks.where_not(background);
  const Buffer contour = masks.allocate();
  const Buffer nearest = launcher.step().scratch(2 * masks.layout().bytes());
  masks.over_words(kernel("find_contour"), {contour}, reads(inside));
  launcher.launch(kernel("find_nearest"), passes.grid.size(1) * passes.grid.size(2), {nearest}, masks.layout(),
                  reads(contour));
  masks.over_pieces(kernel("row_distances"), {out}, reads(inside), reads(contour), reads(nearest));
}

void along_lines(const DistancePasses& passes, std::size_t pass, const Buffer& in, const Buffer& out,
                 LabelLauncher& launcher) {
  const int axis = passes.axes[pass];
  const std::int64_t stride = whole(passes.grid).stride(axis);
  const int lanes = launcher.for_cpu() && stride >= 16 ? 16 : 1;
  const double spacing = passes.spacing(axis);
  const std::int64_t abreast = divide_up(stride, lanes);
  const std::int64_t most = launcher.for_cpu() ? 16 : 256;
  const std::int64_t bundle = abreast <= 2 * most ? abreast : most;
  const DistanceLines lines{
      static_cast<cl_uint>(stride),
      static_cast<cl_uint>(abreast),
      static_cast<cl_uint>(bundle),
      static_cast<cl_uint>(divide_up(abreast, bundle)),
      static_cast<cl_int>(passes.grid.size(axis)),
      static_cast<cl_int>(passes.blocks(axis)),
      static_cast<cl_float>(std::pow(passes.spacing(pass == 0 ? 0 : passes.axes[0]) / spacing, 2))};
  const std::int64_t planes = passes.grid.count() / stride / lines.length;
  const std::int64_t strips = round_up(abreast, bundle) * planes;

  Defines defines{{"IN_T", pass == 0 ? passes.row_type : PixelType::float32},
                  {"LANES", lanes},
                  {"BLOCK", block},
                  {"CHUNK", launcher.for_cpu() ? 4 : 8},
                  {"RADIX", radix}};
  if (pass == 0) defines.push_back(passes.far_define());

  const Buffer posts = launcher.step().scratch(passes.post_bytes(axis, abreast * planes));
  if (passes.has_posts(axis)) {
    const Kernel kernel = launcher.kernel("filters/segmentation/distance_lines.cl", "find_posts", defines);
    int top = gap;
    while (top * radix < lines.blocks) top *= radix;
    for (int step = top; step >= gap; step /= radix) {
      const std::int64_t items = strips * (divide_up(lines.blocks, step) + 1);
      if (step == top) {
        launcher.launch(kernel, items, {posts}, lines, reads(in), step, 1);
      } else {
        launcher.launch(kernel, items, {}, updates(posts), lines, reads(in), step, 0);
      }
    }
  }

  const DistanceMapOptions& options = passes.options;
  const Finish finish = pass + 1 < passes.axes.size() ? Finish::go_on
                        : options.squared             ? Finish::squared
                                                      : Finish::rooted;
  const double unit = (options.inside_is_positive ? -spacing : spacing) * (options.squared ? spacing : 1);
  // ITK's stand-ins for infinity are the greatest float, and its root with a sign.
  const float beyond = !options.finite ? INFINITY : options.squared ? FLT_MAX : 0x1.fffffep63F;
  const cl_float far_outside = options.inside_is_positive && beyond != FLT_MAX ? -beyond : beyond;
  const cl_float far_inside = beyond == FLT_MAX ? beyond : -far_outside;
  launcher.launch(launcher.kernel("filters/segmentation/distance_lines.cl", "fill_blocks", defines),
                  strips * lines.blocks, {out}, lines, reads(in), reads(passes.has_posts(axis) ? posts : in),
                  passes.has_posts(axis) ? gap : 0, static_cast<cl_int>(finish), static_cast<cl_float>(unit),
                  far_inside, far_outside);
}

// Blocks have whole lines along the axis of their pass: one of `all.axes`, or x. The contour looks a pixel further.
Graph pass_in_blocks(const DistancePasses& all, std::optional<std::size_t> pass, const Argument& background,
                     const Graph& source) {
  const int axis = pass ? all.axes[*pass] : 0;
  Index margin = pass ? Index{} : Index{0, 1, 1};
  margin.at(axis) = all.grid.size(axis);
  const auto on_block = [=](const ImageInfo& input) {
    DistancePasses part = all;
    part.grid = input.grid;
    const auto scratch = [=](const Region&) { return pass ? part.lines_scratch(axis) : part.rows_scratch(); };
    const auto enqueue = [=](LabelLauncher& launcher) {
      const Buffer& out = launcher.output().buffer();
      pass ? along_lines(part, *pass, launcher.input().buffer(), out, launcher)
           : along_rows(part, background, out, launcher);
    };
    return piecewise_plan({"distance_map", input, pass ? PixelType::float32 : all.row_type, scratch, 4, enqueue});
  };
  return {tiled_with_margin(source.info(), margin, on_block), {source}};
}

// The passes before the last share their slabs.
Graph distances_in_passes(const DistancePasses& all, const Argument& background, const std::vector<AnyImage>& inputs,
                          const Call& call) {
  Graph made = pass_in_blocks(all, {}, background, inputs[0]);
  if (all.axes.size() == 2) made = pass_in_blocks(all, 0, background, made);
  return pass_in_blocks(all, all.axes.size() - 1, background, execute(made, inputs[0].context(), call));
}

std::vector<Option> distance_options(DistanceMapOptions& options) {
  return {{"background_value", &options.background_value, "Pixels of every other value are inside"},
          {"inside_is_positive", &options.inside_is_positive, "Distances are positive inside; otherwise outside"},
          {"use_spacing", &options.use_spacing, "Distances are in physical units; otherwise in pixels"},
          {"squared", &options.squared, "Give the squares of the distances, with their signs"},
          {"finite", &options.finite, "Without a contour, give ITK's 1.8e19 rather than infinity"},
          apart_option(options)};
}

// The nearest of all the labels' contours is a pixel's own label's.
Plan label_distances_plan(const DistanceMapOptions& options, const ImageInfo& input) {
  require(options.background_value == 0, "distance_map: background_value", text_of(options.background_value),
          "0 for labels");
  const Graph contours(outlines_plan("distance_map", input, true), {});
  const Graph map(distance_map_plan({0, false, options.use_spacing, options.squared, options.finite}, input, {}),
                  {contours});
  const auto with_sign = [inside = options.inside_is_positive ? 1 : -1](const auto& in) {
    return where(in[0] > 0, where(in[1] != 0, in[0] * inside, in[0] * -inside), 0.0);
  };
  return joined("distance_map", {pointwise_plan("distance_map", {map.info(), input}, PixelType::float32, with_sign),
                                 {map, Graph::input(0)}});
}

}  // namespace

Plan detail::distance_map_plan(const DistanceMapOptions& options, const ImageInfo& input,
                               std::optional<PixelType> requested) {
  if (options.labeled) return converted(label_distances_plan(options, input), requested);
  const Argument background = pixel_argument("distance_map: background_value", options.background_value, input.type);
  DistancePasses passes{options, input.grid, {}, input.grid.size(0) < INT16_MAX ? PixelType::int16 : PixelType::int32};
  for (const int axis : {1, 2}) {
    if (input.grid.size(axis) > 1) passes.axes.push_back(axis);
  }
  // A single row still needs a pass that finishes it.
  if (passes.axes.empty()) passes.axes = {1};

  // Each pass counts in its own axis's spacing, and the squares must stay within the range of floats.
  for (int a = 0; a < input.grid.axes(); ++a) {
    for (int b = 0; b < input.grid.axes(); ++b) {
      if (passes.spacing(a) <= 1e9 * passes.spacing(b)) continue;
      throw InvalidArgument(
          fmt::format("distance_map: the spacing is {} along {} but {} along {}; they must be within a factor of 1e9",
                      passes.spacing(a), axis_name(a), passes.spacing(b), axis_name(b)));
    }
  }

  const auto enqueue = [=](LabelLauncher& launcher) {
    const Buffer& out = launcher.output().buffer();
    const Buffer between = launcher.step().scratch(passes.between_bytes());
    along_rows(passes, background, passes.axes.size() == 2 ? out : between, launcher);
    if (passes.axes.size() == 2) along_lines(passes, 0, out, between, launcher);
    along_lines(passes, passes.axes.size() - 1, between, out, launcher);
  };
  const int launcher = 4 + 3 * static_cast<int>(passes.axes.size());
  const auto scratch = [passes](const Region&) { return passes.scratch(); };
  return whole_image_plan({"distance_map", input, PixelType::float32, scratch, launcher, enqueue},
                          std::bind_front(distances_in_passes, passes, background), requested);
}

AnyImage distance_map(const AnyImage& image, const DistanceMapOptions& options, const Call& call) {
  return run_filter(distance_map_plan, options, image, call);
}

Operation detail::distance_operation() {
  return {"distance",
          "SignedMaurerDistanceMapImageFilter",
          "Measure the signed distance to the objects' contour",
          [] { return bind_options(distance_map_plan, distance_options); },
          "",
          {.name = "distance_map"}};
}

}  // namespace clvox
