#include "engines/exact/displacements.hpp"

#include <algorithm>
#include <limits>

#include "clvox/error.hpp"
#include "engines/exact/parts.hpp"

namespace clvox::detail::exact {
namespace {

PartLauncher launcher_for_field(const AnyImage& field, const Call& call) {
  refuse_unless(is_floating(field.type()) && is_floating(call.out->type()), "its pixels are integers");
  refuse_unless(field.components() == field.grid().axes() && field.components() > 1,
                "its vectors do not have a component for each axis");
  return {field.context(), call, "displacements.cl", {{"FIELD_T", field.type()}, {"OUT_T", call.out->type()}}};
}

cl_double4 per_unit_of(const Space& space) {
  return row_of({1 / space.spacing[0], 1 / space.spacing[1], 1 / space.spacing[2]});
}

/// It gives the parts' sums.
Buffer launch_composition(PartLauncher& launcher, const Placed& first, const Placed& second, bool measures,
                          const Buffer& out) {
  const Parts parts = launcher.cut(first.space.region.count());
  const Buffer sums = launcher.sums(2 * std::int64_t{parts.count()});
  launcher.launch("compose_fields", parts, 2, reads(first.image),
                  reads(launcher.upload(rows_of_pair(ROW_OWN, first.space, second.space))),
                  size_of_region(first.space.region), first.space.axes, reads(second.image),
                  size_of_region(second.space.region), measures ? 1 : 0, per_unit_of(second.space), overwrites(out),
                  overwrites(sums));
  return sums;
}

}  // namespace

void compose_fields(const Placed& first, const Placed& second, const Call& call) {
  PartLauncher launcher = launcher_for_field(first.image, call);
  launch_composition(launcher, first, second, false, call.out->buffer());
}

InverseErrors invert_field(const Placed& field, const Inversion& inversion, const Call& call) {
  PartLauncher launcher = launcher_for_field(field.image, {.out = call.out, .queue = call.queue});
  const Region& region = field.space.region;
  cl_int4 low{{-1, -1, -1, -1}};
  cl_int4 high = low;
  for (int axis = 0; axis < field.space.axes && inversion.holds_faces; ++axis) {
    low.s[axis] = 0;
    // ITK subtracts the first index where it should add it.
    high.s[axis] = static_cast<cl_int>(
        std::clamp<std::int64_t>(region.size.at(axis) - 2 * region.start.at(axis) - 1, -1, most_things));
  }
  const Buffer errors = launcher.bytes(field.image.buffer().bytes());
  const double unknown =
      field.image.type() == PixelType::float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  InverseErrors found{unknown, unknown};
  for (std::int64_t done = 0; done < inversion.iterations && found.greatest > inversion.greatest_tolerance &&
                              found.mean > inversion.mean_tolerance;
       ++done) {
    const auto sums = launch_composition(launcher, {*call.out, field.space}, field, true, errors).read<Sums>();
    found = {};
    for (std::size_t i = 0; i < sums.size(); i += 2)
      found = {std::max(found.greatest, sums[i + 1][0]), found.mean + sums[i][0] / static_cast<double>(region.count())};
    const double share = done == 0 ? 0.75 : 0.5;
    launcher.launch("refine_inverse", launcher.cut(region.count()), 1, reads(errors), size_of_region(region),
                    field.space.axes, per_unit_of(field.space), share, share * found.greatest, low, high,
                    updates(*call.out));
    if (call.progress && !call.progress(static_cast<double>(done) / static_cast<double>(inversion.iterations)))
      throw Cancelled("the inversion was cancelled");
  }
  return found;
}

void field_determinants(const AnyImage& field, const Vector& weights, const Call& call) {
  PartLauncher launcher = launcher_for_field(field, call);
  launcher.launch("field_determinants", launcher.cut(field.grid().count()), 1, reads(field),
                  size_of_region(whole(field.grid())), field.components(), row_of(weights), overwrites(*call.out));
}

}  // namespace clvox::detail::exact
