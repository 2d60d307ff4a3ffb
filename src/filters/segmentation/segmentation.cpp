#include "filters/segmentation/segmentation.hpp"

#include <algorithm>
#include <cmath>

#include "engines/common/data_scales.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/reduction/reduction.hpp"
#include "image/lengths.hpp"

namespace clvox::detail {

Plan with_labels_in(std::optional<PixelType> requested, Plan plan, std::size_t labels) {
  if (!requested || *requested == plan.outputs.at(0).type) return plan;
  const Plan cast = fitting_its_type(converted(std::move(plan), requested));
  return only_in_passes(cast, [=, type = *requested](const std::vector<AnyImage>& inputs, const Call& call) {
    const double whole = type == PixelType::float32 ? 0x1p24 : 0x1p53;
    const auto [lowest, highest] = is_floating(type) ? std::pair(-whole, whole) : range_of(type);
    const auto [least, greatest] = extremes(inputs.at(labels), {.queue = call.queue, .after = call.after});
    if (least < lowest || greatest > highest) {
      throw InvalidArgument(fmt::format("{}: the labels run from {} to {}, which {} cannot hold; ask for a wider type",
                                        cast.name, least, greatest, name_of(type)));
    }
    return Graph(cast, {inputs.begin(), inputs.end()});
  });
}

double one_length(const std::string& what, const PerAxis<double>& given, const ImageInfo& image) {
  const std::vector<Length>& lengths = given.lengths();
  const std::size_t count = std::max(given.values().size(), lengths.size());
  require(count == 1, what + "'s number of values", count, "1");
  if (!lengths.empty() && !lengths[0].is_physical()) return lengths[0].millimetres(least_spacing(image.grid));
  return in_millimetres(what, given, image).values().at(0);
}

}  // namespace clvox::detail
