// Geodesic active contours. kernels/filters/segmentation/active_contour.cl describes the method.

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>
#include <utility>

#include "binding/function.hpp"
#include "clvox/filters/fronts.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/common/iteration_workload.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/recursive/recursive.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "filters/segmentation/structs.h"
#include "filters/segmentation/trees.hpp"
#include "plan/launches.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr const char* contour_name = "geodesic_active_contour";
constexpr int contour_batch = 24;  // The iterations between two looks at their records. It is even.
constexpr int resting_iterations = 48;

struct ContourEnd {
  int iterations{};
  double change{};
  int idle{};  ///< The iterations since the contour last came to a new pixel.
};

int contour_axes(const Grid& grid) { return grid.size(2) > 1 ? 3 : 2; }

// An axis of one pixel does not count.
int contour_dimension(const Grid& grid) {
  return std::max<int>(1, static_cast<int>(std::ranges::count_if(whole(grid).size, [](auto n) { return n > 1; })));
}

std::int64_t contour_capacity(const Region& region) { return region.count() / 4 + 1; }

class Contour {
 public:
  Contour(const ActiveContourOptions& options, LabelLauncher& launcher, Piece slopes)
      : options_(options),
        launcher_(launcher),
        step_(launcher.step()),
        grid_(launcher.input().info().grid),
        slopes_(std::move(slopes)) {
    for (int axis = 0; axis < 3; ++axis) {
      size_.s[axis] = static_cast<cl_int>(grid_.size(axis));
      scale_.s[axis] = grid_.size(axis) > 1 ? static_cast<cl_float>(least_spacing(grid_) / grid_.spacing(axis)) : 0;
    }
    launcher_.launch(kernel("begin_contour"), grid_.count(), {levels_, moves_}, reads(launcher.input()), size_, scale_);
  }

  ContourEnd run() {
    const std::array lists{array_of(capacity_), array_of(capacity_)};
    for (const Buffer& list : lists) Trees(launcher_).fill(list, 1, 0);
    Trees(launcher_).fill(seen_, divide_up(grid_.count(), 32), 0);
    const Buffer records = step_.scratch((contour_batch + 1) * sizeof(ContourRecord));
    ContourEnd end;
    ContourRecord last{};
    last.listed = ~cl_uint{};
    while (end.iterations < options_.iterations && (options_.tolerance || end.idle < resting_iterations)) {
      const int count = std::min(contour_batch, options_.iterations - end.iterations);
      begin_records(records, last);
      for (int i = 0; i < count; ++i) iterate_once(records, i, lists.at(i % 2), lists.at(1 - i % 2));
      const auto found = records.read<ContourRecord>();
      for (int i = 1; i <= count; ++i) {
        last = found[i];
        if (last.counted == 0) return end;
        const double squares = (std::ldexp(last.squares_high, 32) + last.squares_low) / SQUARES_UNIT;
        end = {end.iterations + 1, std::sqrt(squares / last.counted), last.fresh > 0 ? 0 : end.idle + 1};
      }
      step_.reached(static_cast<double>(end.iterations) / options_.iterations);
    }
    return end;
  }

  /// The levels, after so many layers around the contour have got theirs.
  Piece levels(int layers) {
    for (int layer = 0; layer < layers; ++layer) {
      launcher_.launch(kernel("add_layers"), grid_.count(), {moves_}, reads(levels_), size_);
      std::swap(levels_, moves_);
    }
    return {levels_, {grid_, PixelType::float32}, whole(grid_)};
  }

 private:
  Buffer array_of(std::int64_t count) const { return step_.scratch(count * sizeof(cl_uint)); }

  Kernel kernel(std::string_view name) const {
    return launcher_.kernel("filters/segmentation/active_contour.cl", name,
                            {{"AXES", contour_axes(grid_)},
                             {"START_T", launcher_.input().type()},
                             {"SPEED_T", step_.inputs()[1].type()},
                             {"LEVEL_SET", options_.level_set}});
  }

  static void begin_records(const Buffer& records, const ContourRecord& last) {
    const auto view = records.overwrite<ContourRecord>();
    std::ranges::fill(view, ContourRecord{});
    view[0] = last;
  }

  void iterate_once(const Buffer& records, int iteration, const Buffer& list, const Buffer& next) {
    const auto over_list = [&](const Kernel& kernel, const auto&... rest) {
      const std::int64_t cores = step_.device().cores;
      const Launch layout =
          launcher_.for_cpu() ? Launch{.size = {cores * 4}, .group = {1}} : Launch{.size = {cores * 1024}};
      const auto launch = [&](std::int64_t first, std::int64_t end) {
        step_.launch(kernel, layout, updates(levels_), updates(moves_), reads(list), updates(records), size_,
                     static_cast<cl_uint>(capacity_), static_cast<cl_float>(options_.tolerance.value_or(0)),
                     cl_int{iteration}, static_cast<cl_uint>(first), static_cast<cl_uint>(end), rest...);
      };
      const std::int64_t each = work_per_launch(step_.device(), launcher_.for_cpu() ? 1 << 26 : 1 << 20);
      for (std::int64_t first = 0; first < grid_.count(); first += each) {
        launch(first, std::min(first + each, grid_.count()));
      }
    };
    const double spacing = least_spacing(grid_);
    const cl_float4 weights{{static_cast<cl_float>(options_.propagation),
                             static_cast<cl_float>(options_.curvature.value_or(spacing) / spacing),
                             static_cast<cl_float>(options_.advection.value_or(4 * spacing)), 0.0F}};
    over_list(find_moves_, reads(step_.inputs()[1]), reads(slopes_), scale_, weights);
    over_list(take_step_, static_cast<cl_float>(0.5 / contour_dimension(grid_)));
    over_list(move_contour_, updates(next), updates(seen_));
  }

  const ActiveContourOptions& options_;
  LabelLauncher& launcher_;
  Step& step_;
  Grid grid_;
  Piece slopes_;
  std::int64_t capacity_{contour_capacity(launcher_.region())};
  Buffer levels_{array_of(grid_.count())}, moves_{array_of(grid_.count())};
  Buffer seen_{array_of(divide_up(grid_.count(), 32))};
  Kernel find_moves_{kernel("find_moves")}, take_step_{kernel("take_step")}, move_contour_{kernel("move_contour")};
  cl_int4 size_{};
  cl_float4 scale_{};
};

std::vector<Option> contour_options(ActiveContourOptions& options) {
  return {
      {"propagation", &options.propagation, "The weight of the push outwards", false, any_finite},
      {"curvature", &options.curvature, "The weight of the smoothing, in millimetres [the finest spacing]", false,
       finite_from_0},
      {"advection", &options.advection,
       "The weight of the pull towards low speeds, in millimetres [four times the finest spacing]", false, any_finite},
      {"sigma", &options.sigma, "Of the Gaussian for the speeds' gradient [the finest spacing]", false,
       length_in(BareUnit::millimetres, finite_above_0)},
      {"iterations", &options.iterations, "The most that are run", false, at_least_0},
      {"tolerance", &options.tolerance,
       "It stops when the contour moves less in an iteration, in pixels [when it comes to no new pixel]", false,
       finite_from_0},
      {"level_set", &options.level_set, "The start and the result are level sets, negative inside; otherwise masks"}};
}

// The gradient of the speeds, with a component for each axis of the kernels.
Plan speed_slopes_plan(const ActiveContourOptions& options, const ImageInfo& speed) {
  const std::string what = std::string(contour_name) + ": sigma";
  const Scale scale(what, options.sigma ? one_length(what, *options.sigma, speed) : least_spacing(speed.grid),
                    speed.grid);
  const int axes = contour_axes(speed.grid);
  Recursive gradient{{speed.grid, PixelType::float32}, PixelType::float32, {}, {Combination::each, axes}};
  for (int axis = 0; axis < axes; ++axis) gradient.terms.push_back(scale.derivative({axis}));
  const auto finite = [](const auto& in) {
    return where(abs(cast<float>(in[0])) <= FLT_MAX, cast<float>(in[0]), 0.0F);
  };
  return chain(contour_name, {pointwise_plan(contour_name, {speed}, PixelType::float32, finite),
                              recursive_plan(contour_name, gradient)});
}

// Makes the result from the levels.
Plan contour_drawing_plan(bool level_set, const Grid& grid, std::optional<PixelType> requested) {
  const PixelType type = requested.value_or(level_set ? PixelType::float32 : PixelType::uint8);
  return pointwise_plan(contour_name, {{grid, PixelType::float32}}, type, [=](const auto& in) {
    if (!level_set) return where(in[0] <= 0, pixel_value("", default_mark(type), type), cast(0, type));
    const double far = contour_dimension(grid) + 1;
    return before_cast(minimum(maximum(in[0], -far), far) * least_spacing(grid), type, Rounding::nearest);
  });
}

// Its inputs are the start and the speeds.
Plan contour_plan(const ActiveContourOptions& options, const ImageInfo& start, const ImageInfo& speed,
                  std::optional<PixelType> requested, const std::shared_ptr<ContourEnd>& end) {
  check_ranges(contour_name, options, contour_options);
  require_scalar(contour_name, speed);
  require_same_grid(contour_name, "the start", start.grid, "the image of speeds", speed.grid);
  const Plan slopes = speed_slopes_plan(options, speed);
  const Plan drawing = contour_drawing_plan(options.level_set, start.grid, requested);
  const auto enqueue = [=](LabelLauncher& launcher) {
    Step& step = launcher.step();
    const Piece gradient = step.scratch(slopes.outputs[0], launcher.region());
    step.run(slopes, {step.inputs()[1]}, {gradient}, 0, 0);
    Contour contour(options, launcher, gradient);
    *end = contour.run();
    step.run(drawing, {contour.levels(options.level_set ? contour_dimension(start.grid) : 0)}, step.outputs(), 1, 1);
  };
  const auto scratch = [=](const Region& region) {
    const std::uint64_t own =
        2 * (region.count() + contour_capacity(region)) * sizeof(cl_uint) + region.count() / 8 + 1024;
    return bytes_of(slopes.outputs[0], region) + std::max(own, slopes.scratch(region));
  };
  Plan plan = whole_image_plan({contour_name, start, drawing.outputs[0].type, scratch, 1 << 20, enqueue}, {}, {});
  plan.workload = iteration_workload(options.iterations, 1, start);
  plan.findings = [end, options]() -> std::vector<Notice> {
    if (options.tolerance || end->iterations < std::max(options.iterations, 1) || end->idle >= resting_iterations)
      return {};
    return {{Notice::Level::info,
             fmt::format("{}: the contour has not come to rest in {} iterations", contour_name, end->iterations)}};
  };
  return options.level_set ? plan : yielding(Outcome::mask, fitting_its_type(plan));
}

BoundOptions bind_contour() {
  const auto given = std::make_shared<std::pair<ActiveContourOptions, std::optional<AnyImage>>>();
  std::vector<Option> options = contour_options(given->first);
  options.insert(options.begin(), {"speed", &given->second, "Near 1 in even regions, and near 0 on edges", true});
  return {options, [given](const ImageInfo& input, std::optional<PixelType> type) {
            return contour_plan(given->first, input, given->second->info(), type, std::make_shared<ContourEnd>());
          }};
}

ResultValues contour_results(const AnyImage& start, const AnyImage& speed, const ActiveContourOptions& options,
                             const Call& call) {
  const ActiveContourResult found = geodesic_active_contour(start, speed, options, call);
  return {found.image, std::int64_t{found.iterations}, found.change};
}

constexpr std::string_view contour_summary = "Move the contour of a mask until it rests on edges";

}  // namespace

ActiveContourResult geodesic_active_contour(const AnyImage& start, const AnyImage& speed,
                                            const ActiveContourOptions& options, const Call& call) {
  const auto end = std::make_shared<ContourEnd>();
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    return contour_plan(options, in[0].info(), in[1].info(), type, end);
  };
  const AnyImage image = run_on_images(plan_for, {start, speed}, call);
  return {image, end->iterations, end->change};
}

Operation detail::active_contour_operation() {
  return {"geodesic-active-contour",
          "GeodesicActiveContourLevelSetImageFilter",
          contour_summary,
          bind_contour,
          "seeds.mha mask.mha --speed speed.mha",
          {.generated = false}};
}

Operation detail::active_contour_function() {
  return {.summary = contour_summary,
          .bind = [] { return bind_function(contour_results, contour_options); },
          .function = {.name = contour_name, .result = "ActiveContourResult"},
          .inputs = {{"start", ValueType::image, "A mask, or a level set"},
                     {"speed", ValueType::image, "Near 1 in even regions, and near 0 on edges"}},
          .results = {{"image", ValueType::image, "The mask, or the level set"},
                      {"iterations", ValueType::integer, "How many were run"},
                      {"change", ValueType::number, "That of the last one, in pixels"}}};
}

}  // namespace clvox
