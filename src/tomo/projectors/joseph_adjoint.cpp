#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "tomo/projectors/joseph.hpp"
#include "tomo/projectors/structs.h"

namespace clvox::detail {
namespace {

constexpr std::int64_t adjoint_updates_per_unit_and_launch = 1 << 26;
constexpr std::int64_t floats_per_record = 9;
constexpr std::int64_t most_record_bytes = 384 << 20;
constexpr std::int64_t most_recorded_views = 64;

constexpr std::int64_t columns_in_band = 32;  // BAND in joseph_fans.cl.
constexpr int most_fan_taps = 8;

/// The bytes of a view's records, by what they hold.
struct FanRecords {
  explicit FanRecords(const Region& pixels)
      : heights(sizeof(cl_float4) * pixels.size[0]),
        values(sizeof(float) * round_up(pixels.size[0], columns_in_band) * pixels.size[1]) {}
  std::int64_t all() const { return 3 * (heights + values); }

  std::int64_t heights;
  std::int64_t values;
};

std::int64_t ray_record_bytes(const Region& pixels) { return floats_per_record * 4 * pixels.size[0] * pixels.size[1]; }

// So few that their records take no more than the pixels do.
std::int64_t views_to_record(const Region& pixels, std::int64_t bytes_per_view) {
  return std::clamp<std::int64_t>(std::min(most_record_bytes, 4 * pixels.count()) / bytes_per_view, 1,
                                  most_recorded_views);
}

cl_int4 corner_argument(const Index& corner, bool flag = false) {
  return {{static_cast<int>(corner[0]), static_cast<int>(corner[1]), static_cast<int>(corner[2]), flag ? 1 : 0}};
}

struct AdjointVariant {
  Kernel record;
  Kernel spread;
  std::int64_t side;  ///< Of a work-item's cube.
  Index group;        ///< A group's voxels.
};

AdjointVariant adjoint_variant(const Step& step, bool cylindrical) {
  const bool cpu = step.device().type == DeviceType::cpu;
  const int side = cpu ? 16 : 2;
  Defines defines{{"CYLINDER", cylindrical ? 1 : 0}, {"SIDE", side}};
  const int layers = !cpu && step.device().largest_group >= 128 ? 4 : 1;
  // Cubes side by side across y meet the same rows of the detector.
  const bool wide = !cpu && step.device().largest_group >= 32;
  const Index cubes{wide ? 8 : 1, layers, wide ? 4 : 1};
  if (!cpu) defines.insert(defines.end(), {{"GROUP_X", cubes[0]}, {"GROUP_Y", cubes[1]}, {"GROUP_Z", cubes[2]}});
  const char* file = cpu ? "tomo/projectors/joseph_scatter.cl" : "tomo/projectors/joseph_gather.cl";
  return {library_kernel(step.context(), file, "record_rays", defines),
          library_kernel(step.context(), file, cpu ? "scatter_rays" : "gather_rays", defines),
          side,
          {side * cubes[0], side * cubes[1], side * cubes[2]}};
}

struct AdjointProjection {
  std::shared_ptr<const JosephScan> scan;
  std::vector<cl_float4> rays;
  std::vector<cl_float4> shadows;

  std::optional<double> rays_in_fans;  ///< See JosephScan::rays_per_voxel_in_fans().

  using Record = std::function<void(const RecordedPixels&)>;
  using Spread = std::function<void(const RecordedPixels&, const Region& part, bool adds)>;

  /// Records `each` views at a time, and spreads them over the output in parts that are made of whole `group`s.
  static void in_batches(Step& step, const Region& pixels, std::int64_t each, const Index& group, const Record& record,
                         const Spread& spread) {
    const Region& voxels = step.outputs()[0].region();
    // The work grows with the rays that cross a voxel, and so with the pixels where they are finer than the voxels.
    const std::int64_t rays_per_voxel = divide_up(pixels.size[0] * pixels.size[1], 3 * voxels.size[1] * voxels.size[2]);
    const LaunchCut cut = even_cut(
        voxels, group, work_per_launch(step.device(), adjoint_updates_per_unit_and_launch) / (rays_per_voxel * each));
    const auto all = static_cast<double>(pixels.size[2]);
    for (std::int64_t done = 0; done < pixels.size[2]; done += each) {
      const RecordedPixels records{0,
                                   static_cast<int>(pixels.start[1]),
                                   static_cast<int>(pixels.start[2] + done),
                                   static_cast<int>(pixels.size[0]),
                                   static_cast<int>(pixels.size[1]),
                                   static_cast<int>(std::min(each, pixels.size[2] - done))};
      record(records);
      step.for_each_part(voxels, cut, [&](const Region& part) { spread(records, part, step.adds() || done > 0); },
                         {static_cast<double>(done) / all, static_cast<double>(done + records.views) / all});
    }
  }

  void by_rays(Step& step, const Piece& views, const Region& pixels) const {
    const Piece& out = step.outputs()[0];
    const AdjointVariant variant = adjoint_variant(step, scan->rays().cylindrical());
    const Buffer ray_table = step.table(rays);
    const Buffer shadow_table = step.table(shadows);
    const std::int64_t each = views_to_record(pixels, ray_record_bytes(pixels));
    const std::uint64_t plane = sizeof(float) * pixels.size[0] * pixels.size[1] * each;
    const Buffer lines = step.scratch(4 * plane);
    const Buffer spans = step.scratch(2 * plane);
    const Buffer values = step.scratch(3 * plane);
    const auto record = [&](const RecordedPixels& records) {
      step.launch(variant.record, {.size = {records.columns, records.rows, records.views}}, reads(views),
                  views.window(), reads(ray_table), scan->frame(), records, overwrites(lines), overwrites(spans),
                  overwrites(values));
    };
    const auto spread = [&, side = variant.side](const RecordedPixels& records, const Region& part, bool adds) {
      step.launch(
          variant.spread,
          {.size = {divide_up(part.size[0], side), divide_up(part.size[2], side), divide_up(part.size[1], side)}},
          reads(lines), reads(spans), reads(values), records, reads(shadow_table), scan->frame(),
          corner_argument(part.start, adds), adds ? updates(out) : fills(out, part), out.window());
    };
    in_batches(step, pixels, each, variant.group, record, spread);
  }

  void by_fans(Step& step, const Piece& views, const Region& pixels) const {
    const Piece& out = step.outputs()[0];
    constexpr int across = 4;
    const int high = scan->volume().size(1) < 4 ? 2 : 12;
    const double taps = std::max(std::ceil(*rays_in_fans + 0.01), 2.0);
    // Work-items in neighbouring slices meet the same columns.
    const Index group = step.device().largest_group >= 128 ? Index{16, 8, 1} : Index{1, 1, 1};
    const auto kernel = [&](std::string_view name) {
      return library_kernel(step.context(), "tomo/projectors/joseph_fans.cl", name,
                            {{"CYLINDER", scan->rays().cylindrical()},
                             {"SIDE", 2},
                             {"ACROSS", across},
                             {"HIGH", high},
                             {"GROUP_SLICES", group[0]},
                             {"GROUP_SIDES", group[1]},
                             {"TAPS", taps > most_fan_taps ? 0 : static_cast<int>(taps)}});
    };
    const Kernel gather = kernel("gather_fans");
    const Buffer ray_table = step.table(rays);
    const Buffer shadow_table = step.table(shadows);
    const FanRecords bytes(pixels);
    const std::int64_t each = views_to_record(pixels, bytes.all());
    const Buffer lines = step.scratch(2 * bytes.heights * each);
    const Buffer heights = step.scratch(bytes.heights * each);
    const Buffer spans = step.scratch(2 * bytes.values * each);
    const Buffer values = step.scratch(bytes.values * each);
    const auto record = [&](const RecordedPixels& records) {
      step.launch(kernel("record_fans"), {.size = {records.columns, records.rows, records.views}}, reads(views),
                  views.window(), reads(ray_table), scan->frame(), records, overwrites(lines), overwrites(heights),
                  overwrites(spans), overwrites(values));
    };
    const auto spread = [&](const RecordedPixels& records, const Region& part, bool adds) {
      for (const int axis : {0, 2}) {
        const Launch layout{
            .size = {part.size.at(axis), divide_up(part.size.at(2 - axis), across), divide_up(part.size[1], high)}};
        step.launch(gather, layout, reads(lines), reads(heights), reads(spans), reads(values), records,
                    reads(ray_table), reads(shadow_table), scan->frame(), axis,
                    corner_argument(part.start, adds || axis != 0),
                    corner_argument({part.end(0), part.end(1), part.end(2)}),
                    adds || axis != 0 ? updates(out) : fills(out, part), out.window());
      }
    };
    in_batches(step, pixels, each, {32, high, 32}, record, spread);
  }

  void enqueue(Step& step) const {
    const Piece views = as_floats(step, scan->name(), step.inputs()[0]);
    const Region pixels =
        scan->rows_under(step.outputs()[0].region()).with(2, views.region().start[2], views.region().size[2]);
    if (rays_in_fans && step.device().type != DeviceType::cpu) {
      by_fans(step, views, pixels);
    } else {
      by_rays(step, views, pixels);
    }
  }
};

}  // namespace

Plan adjoint_plan(const std::shared_ptr<const JosephScan>& scan, PixelType type) {
  const auto work = std::make_shared<const AdjointProjection>(
      AdjointProjection{scan, scan->rays().table(), scan->rays().shadow_table(), scan->rays_per_voxel_in_fans()});
  Workload workload = scan->workload();
  workload.steps *= 2;
  const Plan plan{.name = scan->name(),
                  .outputs = {{scan->volume()}},
                  .needs = [scan](int, const Region& out) { return scan->rows_under(out); },
                  .enqueue = [work](Step& step) { work->enqueue(step); },
                  .workload = workload};
  return summed_along(2, plan, [type, work](const Region&, const Region& pixels) {
    const auto records = [&](std::int64_t per_view) { return per_view * views_to_record(pixels, per_view); };
    const std::int64_t as_fans = work->rays_in_fans ? records(FanRecords(pixels).all()) : 0;
    return static_cast<std::uint64_t>(std::max(records(ray_record_bytes(pixels)), as_fans) +
                                      (type == PixelType::float32 ? 0 : 4 * pixels.count()));
  });
}

}  // namespace clvox::detail
