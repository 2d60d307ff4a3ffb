#include <algorithm>
#include <cmath>

#include "binding/function.hpp"
#include "clvox/filters/objects.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/labels/masks.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/trees.hpp"

namespace clvox {

using namespace detail;

namespace {

class Thinning {
 public:
  explicit Thinning(LabelLauncher& launcher)
      : masks_(launcher),
        trees_(launcher),
        bits_(masks_.where_not(zero_of(launcher.input().type()))),
        peel_(masks_.allocate()) {}

  // In each turn the objects lose the same depth along every axis, so a coarse axis skips turns.
  void run() {
    const Grid& grid = masks_.launcher().input().info().grid;
    bool settled = false;
    for (std::int64_t turn = 0;; ++turn) {
      for (const int axis : {2, 1, 0}) {
        const double rate = least_spacing(grid) / grid.spacing(axis);
        const auto layers = [&](std::int64_t turns) { return std::floor(static_cast<double>(turns) * rate + 0.5); };
        if (grid.size(axis) > 1 && (settled || layers(turn + 1) > layers(turn))) peel_along(axis);
      }
      const bool unchanged = trees_.read_counters()[0] == 0;
      if (settled && unchanged) break;
      settled = unchanged;
    }
    masks_.over_words(kernel("invert_mask"), {}, updates(bits_));
    masks_.replace(bits_, zero_of(masks_.launcher().input().type()));
  }

 private:
  Kernel kernel(std::string_view name) const {
    return masks_.launcher().kernel("filters/segmentation/skeleton.cl", name, {{"PLANE", masks_.layout().depth == 1}});
  }

  void peel_along(int axis) const {
    const MaskLayout& layout = masks_.layout();
    for (const int way : {-1, 1}) {
      masks_.over_words(kernel("find_peel"), {peel_}, reads(bits_), 13 + way * (axis == 0 ? 1 : axis == 1 ? 3 : 9));
      for (int parity = 0; parity < (layout.depth > 1 ? 4 : 2); ++parity) {
        masks_.launcher().launch(kernel("take_peel"), divide_up(layout.height, 2) * divide_up(layout.depth, 2), {},
                                 updates(bits_), layout, reads(peel_), parity, updates(trees_.counters()));
      }
    }
  }

  Masks masks_;
  Trees trees_;
  Buffer bits_, peel_;
};

Plan skeleton_plan(const std::monostate& /*no_options*/, const ImageInfo& input, std::optional<PixelType> type) {
  const auto scratch = [](const Region& region) { return 2 * MaskLayout(region).bytes() + 2 * sizeof(cl_uint); };
  const auto enqueue = [](LabelLauncher& launcher) { Thinning(launcher).run(); };
  return yielding(Outcome::picked, whole_image_plan({"skeleton", input, input.type, scratch, 1000, enqueue}, {}, type));
}

}  // namespace

AnyImage skeleton(const AnyImage& mask, const Call& call) {
  return run_filter(skeleton_plan, std::monostate(), mask, call);
}

Operation detail::skeleton_operation() {
  return {"skeleton",
          "",
          "Thin objects to their centre lines, and keep their topology",
          [] { return bind_options(skeleton_plan, no_options); },
          "mask.mha lines.mha",
          {.input = "mask"}};
}

}  // namespace clvox
