// Arrival times are the one solution of an upwind scheme, in whatever order the pixels are updated. So in place of a
// queue of pixels there are lists of tiles, which stay on the device. A visit updates a tile until nothing changes, and
// wakes the neighbours that its new times can reach. A round visits the earliest tiles of one colour of a chessboard.
// Those share no face, so no result depends on which is first.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>
#include <utility>

#include "clvox/filters/fronts.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "filters/segmentation/structs.h"
#include "filters/segmentation/trees.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

/// The image without its axes of one pixel, and its tiles.
struct MarchLayout {
  MarchLayout(const Grid& grid, bool for_cpu) {
    int kept = 0;
    for (int axis = 0; axis < grid.axes(); ++axis) {
      if (grid.size(axis) == 1) continue;
      size.s[kept] = static_cast<cl_int>(grid.size(axis));
      weights.s[kept++] = static_cast<cl_float>(std::pow(least_spacing(grid) / grid.spacing(axis), 2));
    }
    tile = kept == 3 ? Index{16, 8, 8} : Index{for_cpu ? 16 : 32, 32, 1};
  }

  std::int64_t tiles() const {
    return divide_up(size.s[0], tile[0]) * divide_up(size.s[1], tile[1]) * divide_up(size.s[2], tile[2]);
  }
  std::int64_t list_length() const { return tiles() / 2 + 1; }

  cl_int4 size{{1, 1, 1, 1}};
  cl_float4 weights{{1, 1, 1, 1}};
  Index tile{};
};

class March {
 public:
  /// `times` has the seeds. `speeds` are in finest spacings, and 0 where a time must not change.
  March(LabelLauncher& launcher, const Piece& times, const Piece& speeds, float stop)
      : launcher_(launcher), step_(launcher.step()), layout_(times.info().grid, launcher.for_cpu()) {
    const Buffer keys = step_.scratch(layout_.tiles() * sizeof(cl_uint));
    const Buffer lists = step_.scratch(3 * layout_.list_length() * sizeof(cl_uint));
    const Trees filler(launcher);
    filler.fill(keys, layout_.tiles(), ~cl_uint{});
    filler.fill(lists, 1, 0);
    filler.fill(state_, sizeof(MarchState) / sizeof(cl_uint), 0);
    arguments_ = arguments(updates(times), reads(speeds), updates(keys), updates(lists), updates(state_), layout_.size,
                           layout_.weights, stop);
  }

  void run() {
    wake_seeds();
    const Kernel alone = kernel("march_alone");
    const Kernel chosen = kernel("march_chosen");
    const std::int64_t groups = std::int64_t{step_.device().cores} * 8;
    const std::int64_t per_launch = work_per_launch(step_.device(), launcher_.for_cpu() ? 1 << 16 : 1 << 11);
    for (int batch = 4;; batch = std::min(2 * batch, 16)) {
      for (int round = 0; round < batch; ++round) {
        step_.launch(alone, {.size = {group()}}, arguments_, cl_int{launcher_.for_cpu() ? 4096 : 256});
        for (std::int64_t first = 0; first < layout_.list_length(); first += per_launch) {
          step_.launch(chosen, {.size = {groups * group()}}, arguments_, static_cast<cl_uint>(first),
                       static_cast<cl_uint>(first + per_launch));
        }
      }
      const MarchState now = state_.read<MarchState>()[0];
      if (now.waiting[0] + now.waiting[1] == 0) return;
      // A tile is visited a few times, but how often is not known.
      step_.reached(now.visits / (now.visits + 2 * static_cast<double>(layout_.tiles())));
    }
  }

 private:
  std::int64_t group() const {
    return launcher_.for_cpu() ? 1
                               : std::min<std::int64_t>(256, static_cast<std::int64_t>(step_.device().largest_group));
  }

  Kernel kernel(std::string_view name) const {
    const bool cpu = launcher_.for_cpu();
    return library_kernel(step_.context(), "filters/segmentation/marching.cl", name,
                          {{"TILE_X", layout_.tile[0]},
                           {"TILE_Y", layout_.tile[1]},
                           {"TILE_Z", layout_.tile[2]},
                           {"GROUP", group()},
                           {"LANES", cpu ? 16 : 1},
                           {"ALONE", cpu ? 6 : 1},
                           {"ENOUGH", cpu ? 64 : 2048}});
  }

  void wake_seeds() {
    const std::int64_t rows = divide_up(layout_.size.s[0], layout_.tile[0]) * layout_.size.s[1] * layout_.size.s[2];
    const auto launch = [&](std::int64_t first, std::int64_t end) {
      step_.launch(kernel("wake_seeds"), {.size = {end - first}}, arguments_, static_cast<cl_uint>(first),
                   static_cast<cl_uint>(end));
    };
    step_.for_each_range(rows, work_per_launch(step_.device(), 1 << 17), launch, no_share);
  }

  LabelLauncher& launcher_;
  Step& step_;
  MarchLayout layout_;
  Buffer state_{step_.scratch(sizeof(MarchState))};
  Arguments arguments_;
};

std::vector<Option> marching_options(FastMarchingOptions& options) {
  return {{"timed", &options.timed, "The seeds' finite values are the times at which they start"},
          {"stopping_time", &options.stopping_time, "The front goes no further", false, {"a number"}}};
}

// Its inputs are the speeds and the seeds.
Plan marching_plan(const FastMarchingOptions& options, const ImageInfo& speed, const ImageInfo& seeds,
                   std::optional<PixelType> requested) {
  const std::string name = "fast_marching";
  check_ranges(name, options, marching_options);
  require_scalar(name, speed);
  require_scalar(name, seeds);
  require_same_grid(name, "the image of speeds", speed.grid, "the image of seeds", seeds.grid);
  const auto stop = static_cast<float>(std::clamp<double>(options.stopping_time, -FLT_MAX, FLT_MAX));
  const auto is_seed = [timed = options.timed](const Expr& value) {
    return timed ? abs(cast<float>(value)) <= FLT_MAX : abs(value) > 0;
  };
  const Plan starts = pointwise_plan(name, {seeds}, PixelType::float32, [=](const auto& in) {
    const Expr time = options.timed ? cast<float>(in[0]) : cast<float>(0);
    return where(is_seed(in[0]) && (time <= stop), time, HUGE_VALF);
  });
  const Plan rates = pointwise_plan(name, {speed, seeds}, PixelType::float32, [=](const auto& in) {
    const Expr rate = cast<float>(in[0]) * (1 / least_spacing(speed.grid));
    return where(is_seed(in[1]), 0.0F, where(rate > 0, minimum(rate, 1e30F), 0.0F));
  });
  const auto enqueue = [=](LabelLauncher& launcher) {
    Step& step = launcher.step();
    const Piece speeds = step.scratch(rates.outputs[0], launcher.region());
    step.run(starts, {step.inputs()[1]}, {launcher.output()}, 0, 0);
    step.run(rates, step.inputs(), {speeds}, 0, 0);
    March(launcher, launcher.output(), speeds, stop).run();
  };
  const auto scratch = [tiles = MarchLayout(speed.grid, true).tiles()](const Region& region) {
    return (region.count() + 3 * tiles + 64) * sizeof(cl_uint);
  };
  return whole_image_plan({name, speed, PixelType::float32, scratch, 1000, enqueue}, {}, requested);
}

BoundOptions bind_marching() {
  const auto given = std::make_shared<std::pair<FastMarchingOptions, std::optional<AnyImage>>>();
  std::vector<Option> options = marching_options(given->first);
  options.insert(options.begin(), {"seeds", &given->second, "The front starts where this image is not 0", true});
  return {options, [given](const ImageInfo& input, std::optional<PixelType> type) {
            return marching_plan(given->first, input, given->second->info(), type);
          }};
}

}  // namespace

AnyImage fast_marching(const AnyImage& speed, const AnyImage& seeds, const FastMarchingOptions& options,
                       const Call& call) {
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    return marching_plan(options, in[0].info(), in[1].info(), type);
  };
  return run_on_images(plan_for, {speed, seeds}, call);
}

Operation detail::fast_marching_operation() {
  return {"fast-marching",
          "FastMarchingImageFilter",
          "Find when a front from seeds arrives at each pixel",
          bind_marching,
          "speed.mha times.mha --seeds seeds.mha",
          {.input = "speed"}};
}

}  // namespace clvox
