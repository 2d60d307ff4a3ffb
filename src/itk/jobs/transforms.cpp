#include <itkBSplineTransform.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>

#include "clvox/filters/transform.hpp"
#include "clvox/itk/detail/boundary.hpp"
#include "clvox/itk/detail/translations.hpp"
#include "itk/jobs/exact.hpp"
#include "itk/registration/spaces.hpp"

namespace clvox_itk::detail {
namespace {

using clvox::Transform;

// Points serve every linear class, whatever its parameters mean.
template <class Real, unsigned Axes>
Transform linear_transform(const itk::Transform<Real, Axes, Axes>& transform) {
  constexpr double reach = 1 << 20;  // Far enough for the offset's rounding not to show in the matrix.
  itk::Point<Real, Axes> point;
  point.Fill(0);
  const Numbers offset = numbers(transform.TransformPoint(point));
  Numbers matrix(Axes * Axes);
  for (unsigned column = 0; column < Axes; ++column) {
    point.Fill(0);
    point[column] = reach;
    const auto mapped = transform.TransformPoint(point);
    for (unsigned row = 0; row < Axes; ++row) matrix[row * Axes + column] = (mapped[row] - offset[row]) / reach;
  }
  return Transform::affine(matrix, offset);
}

template <class Real, unsigned Axes>
Transform spline_transform(const clvox::Context& context, const itk::BSplineTransform<Real, Axes, 3>& spline) {
  const auto components = spline.GetCoefficientImages();
  const clvox::Image<float> points(context, grid_of(*components[0]), Axes);
  {
    const auto vectors = points.overwrite();
    for (unsigned axis = 0; axis < Axes; ++axis) {
      const Real* values = components[axis]->GetBufferPointer();
      require(values != nullptr, "its B-spline has no parameters");
      for (std::size_t i = 0; i < vectors.size() / Axes; ++i) vectors[i * Axes + axis] = static_cast<float>(values[i]);
    }
  }
  return Transform::bspline(points);
}

template <class Real, unsigned Axes>
Transform field_transform(const clvox::Context& context, const itk::DisplacementFieldTransform<Real, Axes>& transform) {
  using Field = typename itk::DisplacementFieldTransform<Real, Axes>::DisplacementFieldType;
  require(is_exactly<itk::VectorLinearInterpolateImageFunction<Field, Real>>(transform.GetInterpolator()),
          "its displacement field is not interpolated linearly");
  const Pixels field = pixels_of(transform.GetDisplacementField());
  const clvox::ImageInfo all = info_of(field);
  const clvox::ImageInfo info = part_of(all, buffered_region(*field.image));
  return Transform::displacement_field({context.buffers().wrap(field.data(*field.image), info.bytes()), info});
}

template <class Real, unsigned Axes>
std::optional<Transform> transform_of(const clvox::Context& context, const itk::Object* object) {
  const auto* transform = dynamic_cast<const itk::Transform<Real, Axes, Axes>*>(object);
  if (transform == nullptr) return std::nullopt;
  if (transform->IsLinear()) return linear_transform(*transform);
  if (const auto* composite = dynamic_cast<const itk::CompositeTransform<Real, Axes>*>(transform)) {
    Transform all;
    // The last that was added is applied first.
    for (const auto& part : composite->GetTransformQueue()) {
      const auto step = transform_of<Real, Axes>(context, part);
      if (!step) return std::nullopt;
      all = step->then(all);
    }
    return all;
  }
  if (const auto* spline = dynamic_cast<const itk::BSplineTransform<Real, Axes, 3>*>(transform)) {
    return spline_transform(context, *spline);
  }
  if (const auto* field = dynamic_cast<const itk::DisplacementFieldTransform<Real, Axes>*>(transform)) {
    return field_transform(context, *field);
  }
  return std::nullopt;
}

}  // namespace

Transform clvox_transform(const clvox::Context& context, const itk::Object* transform) {
  auto found = transform_of<double, 3>(context, transform);
  if (!found) found = transform_of<double, 2>(context, transform);
  if (!found) found = transform_of<float, 3>(context, transform);
  if (!found) found = transform_of<float, 2>(context, transform);
  require(found.has_value(), "its transform is not linear, a cubic B-spline, a displacement field or a chain of those");
  return *found;
}

void describe_resample(Job& job, const char* interpolation, double default_value, const itk::Object* transform,
                       Mapping mapping) {
  Job::State& state = job.state();
  const std::string_view kind = interpolation;
  const bool decides = kind == "nearest" || state.makes_integers();
  const bool can_follow = mapping && kind != "cubic";
  if (decides && !can_follow) state.differs();
  // A spline meets a flat area of integers only to within rounding, so truncating it gives noise, as in ITK.
  job.run("resample")
      .choose("interpolation", interpolation)
      .choose("rounding", kind == "cubic" && rounding_allowed() ? "nearest" : "toward-zero")
      .set("antialias", false)
      .set("require_overlap", false)
      .set("default_value", default_value);
  *std::get<Transform*>(state.option("transform").value) = clvox_transform(state.queue().context(), transform);
  *std::get<std::optional<clvox::Grid>*>(state.option("like").value) = state.outputs.at(0).info.grid;
  state.borrows = !mapping;  // A displacement field stays in ITK's memory.
  if (can_follow && state.follows_itk(decides))
    sample_as_itk(state, kind == "linear", default_value, std::move(mapping));
}

}  // namespace clvox_itk::detail
