// Transforms and the geometry of scans.

#include "clvox/io/transform_file.hpp"
#include "clvox/tomo/axis.hpp"
#include "clvox/tomo/geometry_file.hpp"
#include "invocation.hpp"

namespace clvox::python {
namespace {

using namespace nb::literals;
using Parameters = std::array<double, 9>;
using Vectors = std::array<std::array<double, 3>, 4>;

CircularView view_from(const Parameters& p) { return {p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8]}; }

Geometry geometry_from_parameters(const std::vector<Parameters>& all, double radius) {
  std::vector<CircularView> views;
  views.reserve(all.size());
  for (const Parameters& parameters : all) views.push_back(view_from(parameters));
  return Geometry(std::move(views), radius);
}

Geometry geometry_from_vectors(const std::vector<Vectors>& all, bool parallel, double radius) {
  std::vector<ViewVectors> views;
  views.reserve(all.size());
  for (const auto& [source, detector, u, v] : all) views.push_back({source, detector, u, v});
  return Geometry::from_vectors(std::move(views), parallel ? Beam::parallel : Beam::cone, radius);
}

std::vector<Parameters> parameters_of(const Geometry& geometry) {
  std::vector<Parameters> all;
  for (const auto& [sid, sdd, gantry, x, y, out_of_plane, in_plane, source_x, source_y] : geometry.views()) {
    all.push_back({sid, sdd, gantry, x, y, out_of_plane, in_plane, source_x, source_y});
  }
  return all;
}

Vectors vectors_of(const Geometry& geometry, std::size_t number) {
  const ViewVectors& view = geometry.vectors(number);
  return {view.source, view.detector, view.u, view.v};
}

Geometry read_geometry_file(const std::filesystem::path& path, nb::handle rows) {
  GeometryFileOptions options;
  const detail::Choice choice(&options.rows, {"automatic", "cone_vec", "parallel3d_vec", "matrices"});
  Invocation("read_geometry").read({"rows", choice, ""}, rows);
  return read_geometry(path, options);
}

std::vector<double> read_angle_file(const std::filesystem::path& path, nb::handle unit) {
  AngleFileOptions options;
  const detail::Choice choice(&options.unit, {"automatic", "degrees", "radians"});
  Invocation("read_angles").read({"unit", choice, ""}, unit);
  return read_angles(path, options);
}

void bind_transform(nb::module_& module) {
  using Self = const Kept<Transform>&;
  using List = const std::vector<double>&;
  nb::class_<Kept<Transform>>(module, "Transform")
      .def_static("identity", [] { return Kept(Transform()); })
      .def_static("translation", [](List offset) { return Kept(Transform::translation(offset)); })
      .def_static("affine",
                  [](List matrix, List offset, List center) { return Kept(Transform::affine(matrix, offset, center)); })
      .def_static("displacement_field",
                  [](const Pixels& field) { return Kept(Transform::displacement_field(snapshot(field)->image())); })
      .def_static("bspline", [](const Pixels& points) { return Kept(Transform::bspline(snapshot(points)->image())); })
      .def_static(
          "read",
          [](const Kept<Context>& context, const std::filesystem::path& path) {
            return Kept(read_transform(*context, path));
          },
          nb::call_guard<ReleasedGil>())
      .def(
          "write",
          [](Self self, const std::filesystem::path& path, bool force) { write_transform(*self, path, {force}); },
          nb::call_guard<ReleasedGil>())
      .def("then", [](Self self, Self next) { return Kept(self->then(*next)); })
      .def("axes", [](Self self) { return self->axes(); });
}

}  // namespace

void bind_geometry(nb::module_& module) {
  bind_transform(module);
  using Self = const Geometry&;
  nb::class_<Geometry>(module, "Geometry")
      .def_static("from_parameters", geometry_from_parameters)
      .def_static("from_vectors", geometry_from_vectors)
      .def_static("from_matrices", Geometry::from_matrices)
      .def_static("circle", [](int count, const Parameters& first,
                               double arc) { return Geometry::circle(count, view_from(first), arc); })
      .def_static("read", read_geometry_file)
      .def("write",
           [](Self self, const std::filesystem::path& path, bool force) { write_geometry(self, path, {force}); })
      .def("size", &Geometry::size)
      .def("detector_radius", &Geometry::detector_radius)
      .def("parallel", &Geometry::parallel)
      .def("has_parameters", &Geometry::has_parameters)
      .def("parameters", parameters_of)
      .def("vectors", vectors_of)
      .def("matrix", &Geometry::matrix)
      .def("pixel_size", &Geometry::pixel_size)
      .def("with_pixel_size", &Geometry::with_pixel_size, "size"_a.none())
      .def("mirrored", &Geometry::mirrored)
      .def("subset", &Geometry::subset)
      .def("axis",
           [](Self self, const Grid& projections) {
             const RotationAxis axis = axis_of(self, projections);
             return std::tuple(axis.center, axis.tilt);
           })
      .def("with_axis", [](Self self, const Grid& projections, double center, double tilt) {
        return with_axis(self, projections, {center, tilt});
      });
  module.def("read_angles", read_angle_file);
}

}  // namespace clvox::python
