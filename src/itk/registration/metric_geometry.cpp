#include "itk/registration/metric_geometry.hpp"

#include <itkBSplineTransform.h>
#include <itkCompositeTransform.h>
#include <itkImageMaskSpatialObject.h>

#include "clvox/itk/detail/boundary.hpp"

namespace clvox_itk::detail {
namespace {

template <class Real, unsigned Axes>
using AnyTransform = itk::Transform<Real, Axes, Axes>;

template <class Mask>
bool is_inside_value(const Mask& mask, unsigned char value) {
  if constexpr (requires { mask.GetUseMaskValue(); }) {
    if (mask.GetUseMaskValue()) return value == mask.GetMaskValue();
  }
  return value != 0;
}

template <unsigned Axes>
exact::Mask image_mask(const itk::Object& object) {
  const auto& mask = static_cast<const itk::ImageMaskSpatialObject<Axes>&>(object);
  const auto* const image = mask.GetImage();
  require(image != nullptr && image->GetBufferPointer() != nullptr, "its moving mask has no pixels");
  const auto* const inverse = mask.GetObjectToWorldTransformInverse();
  exact::Mask made{map_from<Axes>(inverse->GetMatrix(), inverse->GetOffset()), buffered_space(*image)};
  made.inside.resize(made.space.region.count());
  std::transform(image->GetBufferPointer(), image->GetBufferPointer() + made.inside.size(), made.inside.begin(),
                 [&](unsigned char value) { return is_inside_value(mask, value) ? 1 : 0; });
  return made;
}

/// Calls `visit` with the transform as what it is.
template <class Visit>
void visit_transform(const itk::Object& object, const Visit& visit) {
  const auto tries = [&]<class Transform>(const Transform* transform) {
    if (transform != nullptr) visit(*transform);
    return transform != nullptr;
  };
  require(tries(dynamic_cast<const AnyTransform<double, 3>*>(&object)) ||
              tries(dynamic_cast<const AnyTransform<double, 2>*>(&object)) ||
              tries(dynamic_cast<const AnyTransform<float, 3>*>(&object)) ||
              tries(dynamic_cast<const AnyTransform<float, 2>*>(&object)),
          "its transform has other types than float and double");
}

/// Those that are no composites, in the order in which they are applied.
template <class Real, unsigned Axes>
void add_leaves(const AnyTransform<Real, Axes>& transform, std::vector<const AnyTransform<Real, Axes>*>& leaves) {
  using Composite = itk::CompositeTransform<Real, Axes>;
  if (!is_exactly<Composite>(&transform)) return leaves.push_back(&transform);
  const auto& parts = static_cast<const Composite&>(transform).GetTransformQueue();
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) add_leaves(**part, leaves);
}

template <class Real, unsigned Axes>
itk::Point<Real, Axes> point_on_axis(unsigned axis, Real distance) {
  itk::Point<Real, Axes> point;
  for (unsigned i = 0; i < Axes; ++i) point[i] = i == axis ? distance : 0;
  return point;
}

template <class Real, unsigned Axes>
AffineMap linear_map(const AnyTransform<Real, Axes>& transform) {
  require(transform.IsLinear(), "its transform is not linear, or a cubic B-spline that is followed by linear ones");
  const auto origin = point_on_axis<Real, Axes>(0, 0);
  typename AnyTransform<Real, Axes>::JacobianPositionType matrix;
  transform.ComputeJacobianWithRespectToPosition(origin, matrix);
  return map_from<Axes>(matrix, transform.TransformPoint(origin));
}

// The Jacobian of a linear transform is itself linear in the point. So ITK's, at a few points, serves every class and
// every composite, whatever their parameters mean.
template <class Real, unsigned Axes>
Numbers linear_derivative(const AnyTransform<Real, Axes>& transform, const exact::Evaluation& found) {
  constexpr Real reach = 1024;
  Numbers derivative(transform.GetNumberOfParameters());
  Vector at_origin = found.force;
  typename AnyTransform<Real, Axes>::JacobianType jacobian;
  for (unsigned axis = 0; axis <= Axes; ++axis) {  // The last turn is at the origin.
    const Vector force = axis < Axes ? clvox::detail::scaled(found.moments.at(axis), 1 / reach) : at_origin;
    at_origin = clvox::detail::difference(at_origin, force);
    transform.ComputeJacobianWithRespectToParameters(point_on_axis<Real, Axes>(axis, reach), jacobian);
    require(jacobian.rows() == Axes && jacobian.cols() == derivative.size(), "its transform has no whole Jacobian");
    for (unsigned row = 0; row < Axes; ++row) {
      for (unsigned i = 0; i < derivative.size(); ++i) derivative[i] += force.at(row) * jacobian(row, i);
    }
  }
  return derivative;
}

Numbers spline_derivative(const AffineMap& after, std::size_t axes, const exact::Evaluation& found) {
  Numbers derivative;
  derivative.reserve(axes * found.by_control.size());
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const Vector column{after.matrix[0].at(axis), after.matrix[1].at(axis), after.matrix[2].at(axis)};
    for (const Vector& force : found.by_control) derivative.push_back(clvox::detail::dot(column, force));
  }
  return derivative;
}

template <class Real, unsigned Axes>
void add_spline(const itk::BSplineTransform<Real, Axes, 3>& spline, MovingTransform& made) {
  const auto components = spline.GetCoefficientImages();
  made.spline = buffered_space(*components[0]);
  const clvox::detail::Region& lattice = made.spline->region;
  require(lattice.count() < (1 << 28), "its B-spline has too many control points");
  made.motion.controls.resize(lattice.count());
  for (unsigned axis = 0; axis < Axes; ++axis) {
    const Real* value = components[axis]->GetBufferPointer();
    require(value != nullptr && lattice.start.at(axis) == 0 && lattice.size.at(axis) >= 4,
            "its B-spline has no parameters");
    for (Vector& control : made.motion.controls) control.at(axis) = *value++;
  }
}

template <class Real, unsigned Axes>
MovingTransform described(const AnyTransform<Real, Axes>& transform) {
  using Spline = itk::BSplineTransform<Real, Axes, 3>;
  std::vector<const AnyTransform<Real, Axes>*> leaves;
  add_leaves(transform, leaves);
  MovingTransform made{clvox::pixel_type_of<Real>(), is_exactly<itk::CompositeTransform<Real, Axes>>(&transform)};
  AffineMap all;
  for (const auto* const& leaf : leaves) {
    if (&leaf == leaves.data() && is_exactly<Spline>(leaf)) {
      require(leaf->GetNumberOfParameters() == transform.GetNumberOfParameters(),
              "it does not optimise its B-spline alone");
      add_spline(static_cast<const Spline&>(*leaf), made);
    } else {
      all = made.motion.maps.emplace_back(linear_map(*leaf)) * all;
    }
  }
  made.derivative = [&transform, all, is_spline = made.spline.has_value()](const exact::Evaluation& found) {
    return is_spline ? spline_derivative(all, Axes, found) : linear_derivative(transform, found);
  };
  return made;
}

template <class Real>
int cell_in_reals(const exact::Space& spline, Vector point) {
  for (double& coordinate : point) coordinate = static_cast<Real>(coordinate);
  const Vector index = spline.index_of(point);
  clvox::detail::Index cell{};
  for (std::size_t axis = 0; axis < 3 && spline.region.size.at(axis) > 1; ++axis) {
    const auto place = static_cast<Real>(index.at(axis));
    const std::int64_t last = spline.region.size.at(axis) - 2;
    const auto end = static_cast<Real>(last);
    // ITK gives the upper edge a few roundings of room, and the lower none.
    if (!(place >= 1 && (place < end || itk::Math::FloatAlmostEqual(place, end, 4)))) return -1;
    cell.at(axis) = std::min(static_cast<std::int64_t>(place), last - 1) - 1;
  }
  return static_cast<int>(spline.region.offset(cell));
}

}  // namespace

bool is_image_mask(const itk::Object* spatial_object) {
  return spatial_object == nullptr || is_exactly<itk::ImageMaskSpatialObject<2>>(spatial_object) ||
         is_exactly<itk::ImageMaskSpatialObject<3>>(spatial_object);
}

exact::Mask mask_of(const itk::Object& spatial_object) {
  return is_exactly<itk::ImageMaskSpatialObject<2>>(&spatial_object) ? image_mask<2>(spatial_object)
                                                                     : image_mask<3>(spatial_object);
}

MovingTransform moving_transform_of(const itk::Object& transform) {
  MovingTransform made;
  visit_transform(transform, [&](const auto& typed) { made = described(typed); });
  return made;
}

int spline_cell(const exact::Space& spline, clvox::PixelType real, const Vector& point) {
  return real == clvox::PixelType::float32 ? cell_in_reals<float>(spline, point) : cell_in_reals<double>(spline, point);
}

// Not every setter of a transform changes its time, and none changes that of a composite around it.
void add_fingerprint(const itk::Object& transform, Numbers& numbers) {
  visit_transform(transform, [&]<class Real, unsigned Axes>(const AnyTransform<Real, Axes>& typed) {
    std::vector<const AnyTransform<Real, Axes>*> leaves;
    add_leaves(typed, leaves);
    for (const auto* leaf : leaves) numbers.push_back(static_cast<double>(leaf->GetMTime()));
    for (unsigned axis = 0; axis <= Axes; ++axis) {
      const auto mapped = typed.TransformPoint(point_on_axis<Real, Axes>(axis, 1));
      numbers.insert(numbers.end(), mapped.begin(), mapped.end());
    }
  });
}

}  // namespace clvox_itk::detail
