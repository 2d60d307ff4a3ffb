#include <itkMultiThreaderBase.h>

#include <algorithm>
#include <cstring>

#include "clvox/itk/registration/field_classes.hpp"
#include "clvox/registration/transforms.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/exact/warping.hpp"
#include "itk/registration/spaces.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox_itk::detail {
namespace {

bool mentions(const std::type_info& type, const char* name) { return std::strstr(type.name(), name) != nullptr; }

void set_sinc(Job::State& state, const BoxInterpolator& sinc, exact::Warping& warping) {
  // On a pixel's centre, or a rounding away from it, the sum is an integer or just beside one.
  if (state.makes_integers()) state.differs();
  warping.interpolator = exact::Interpolator::sinc;
  warping.weight = sinc.weight;
  warping.radius = sinc.radius;
  require(mentions(*sinc.type, "ZeroFluxNeumannBoundaryCondition") || mentions(*sinc.type, "ConstantBoundaryCondition"),
          "its sinc's boundary condition is neither zero flux nor constant");
  warping.zero_beyond = mentions(*sinc.type, "ConstantBoundaryCondition");
}

void set_labels(const exact::Space& image, const BoxInterpolator& labels, exact::Warping& warping) {
  warping.interpolator = exact::Interpolator::labels;
  require(std::ranges::min(image.region.start) >= 0, "its labels have a negative index");
  require(labels.alpha > 0 && std::ranges::min(labels.sigma) > 0, "its Gaussian has no width");
  for (std::size_t axis = 0; axis < labels.sigma.size(); ++axis) {
    warping.sigma.at(axis) = labels.sigma[axis] / image.spacing.at(axis);
    warping.cutoff.at(axis) = labels.sigma[axis] * labels.alpha / image.spacing.at(axis);
  }
}

bool is_nearly_on(const clvox::Grid& field, const clvox::Grid& grid, const Warp& warp) {
  const double tolerance = warp.coordinate_tolerance * grid.spacing(0);
  for (int i = 0; i < grid.axes(); ++i) {
    if (std::abs(field.origin(i) - grid.origin(i)) > tolerance ||
        std::abs(field.spacing(i) - grid.spacing(i)) > tolerance)
      return false;
    for (int j = 0; j < grid.axes(); ++j) {
      if (std::abs(field.direction(i, j) - grid.direction(i, j)) > warp.direction_tolerance) return false;
    }
  }
  return true;
}

clvox::detail::Index index_at(const Region& region, std::int64_t offset) {
  return {region.start[0] + offset % region.size[0], region.start[1] + offset / region.size[0] % region.size[1],
          region.start[2] + offset / region.stride(2)};
}

std::vector<Vector> lines_of(const Region& grid, const Mapping& mapping) {
  std::vector<Vector> lines;
  for (std::int64_t offset = 0; offset < grid.count(); offset += grid.size[0]) {
    clvox::detail::Index pixel = index_at(grid, offset);
    Vector first{};
    Vector end{};
    mapping(pixel.data(), first.data());
    pixel[0] += grid.size[0];
    mapping(pixel.data(), end.data());
    lines.insert(lines.end(), {first, clvox::detail::difference(end, first)});
  }
  return lines;
}

/// ITK's own code finds the labels that the device has left open, so that ties fall as they do there.
void settle_labels(const std::vector<std::int64_t>& open, const exact::Warping& warping, const BoxInterpolator& labels,
                   const Mapping& mapping, const clvox::AnyImage& out) {
  const Region& grid = warping.grid.region;
  const auto by_itk = labels.by_itk();
  const auto [lowest, highest] = clvox::detail::range_of(out.type());
  Numbers values(open.size());
  const auto settle = [&](itk::SizeValueType i) {
    Vector index{};
    if (warping.lines.empty()) {
      mapping(index_at(grid, open[i]).data(), index.data());
    } else {
      const std::int64_t line = 2 * (open[i] / grid.size[0]);
      const double share = static_cast<double>(open[i] % grid.size[0]) / static_cast<double>(grid.size[0]);
      index = clvox::detail::moved(warping.lines[line], warping.lines[line + 1], share);
    }
    values[i] = by_itk(index.data());
  };
  itk::MultiThreaderBase::New()->ParallelizeArray(0, open.size(), settle, nullptr);
  clvox::detail::visit_type(out.type(), [&, low = lowest, high = highest]<class T>(T) {
    const auto pixels = out.buffer().write<T>();
    for (std::size_t i = 0; i < open.size(); ++i) pixels[open[i]] = static_cast<T>(std::clamp(values[i], low, high));
  });
}

}  // namespace

bool is_of_template(const itk::LightObject* object, const char* name) {
  return object != nullptr && std::strcmp(object->GetNameOfClass(), name) == 0 && mentions(typeid(*object), name);
}

void describe_warp(Job& job, const Warp& warp) {
  Job::State& state = job.vectors().copies().state();
  require(state.inputs.at(0).info.components == 1, "its pixels are no scalars");
  const Operand& field = state.inputs.at(1);
  exact::Warping warping{.grid = whole_space(state.outputs.at(0)),
                         .outside = warp.padding,
                         .interpolator = warp.is_nearest ? exact::Interpolator::nearest : exact::Interpolator::linear};
  require(is_floating(field.info.type) && field.info.components == warping.grid.axes,
          "its field is not of real vectors");
  if (warp.sinc) set_sinc(state, *warp.sinc, warping);
  exact::Space field_space = whole_space(field);
  if (is_nearly_on(field.info.grid, state.outputs[0].info.grid, warp)) {
    const Region region = field_space.region;
    field_space = warping.grid;
    field_space.region = region;
  }
  require_doubles(state);
  state.function = [=, space = whole_space(state.inputs[0])](const Images& inputs, const Images&,
                                                             const clvox::Call& call) {
    exact::Warping with_field = warping;
    with_field.field = {inputs[1], field_space};
    exact::warp_image({inputs[0], space}, with_field, call);
  };
}

void describe_box_resample(Job& job, const BoxInterpolator& interpolator, double default_value,
                           const itk::Object* transform, Mapping mapping, bool is_exact) {
  Job::State& state = job.state();
  const exact::Space space = whole_space(state.inputs.at(0));
  exact::Warping warping{.grid = whole_space(state.outputs.at(0)), .outside = default_value};
  require(space.axes == warping.grid.axes, "its output has other axes than its input");
  if (interpolator.weight) {
    set_sinc(state, interpolator, warping);
  } else {
    if (!is_exact) state.differs();
    set_labels(space, interpolator, warping);
  }
  require_doubles(state);
  const auto chain = is_exact ? clvox::Transform() : clvox_transform(state.queue().context(), transform);
  job.compute([=, mapping = std::move(mapping)](const Images& inputs, const Images& outputs, const clvox::Call& call) {
    const clvox::AnyImage& out = outputs[0];
    exact::Warping placed = warping;
    if (is_exact) {
      placed.lines = lines_of(warping.grid.region, mapping);
    } else {
      placed.field = {displacement_field(out.context(), chain, out.grid(), beside(call)), warping.grid};
    }
    const std::vector<std::int64_t> open = exact::warp_image({inputs[0], space}, placed, call);
    if (!open.empty()) settle_labels(open, placed, interpolator, mapping, out);
  });
}

}  // namespace clvox_itk::detail
