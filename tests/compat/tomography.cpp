// Geometries, FDK, projectors, solvers and raw scans, on a ball of radius 10 and density 1.

#include "expect.hpp"

using namespace clvox;

namespace {

class Doubling : public LinearOperator {
 public:
  Grid domain() const override { return Grid({8}); }
  Grid range() const override { return domain(); }
  void apply(const AnyImage& x, const AnyImage& result, const Call& call) const override {
    assign(result, 2 * x, call);
  }
  void apply_adjoint(const AnyImage& y, const AnyImage& result, const Call& call) const override {
    apply(y, result, call);
  }
};

/// The middle pixel of the middle slice.
double middle_of(const AnyImage& image) {
  const Grid& grid = image.grid();
  return on_host(image).read()[(grid.size(2) / 2 * grid.size(1) + grid.size(1) / 2) * grid.size(0) + grid.size(0) / 2];
}

Geometry geometries() {
  const CircularView first{.source_to_isocenter = 200,
                           .source_to_detector = 400,
                           .gantry_angle = 0,
                           .projection_offset_x = 0,
                           .projection_offset_y = 0,
                           .out_of_plane_angle = 0,
                           .in_plane_angle = 0,
                           .source_offset_x = 0,
                           .source_offset_y = 0};
  Geometry orbit = Geometry::circle(60, first, 360);
  EXPECT(orbit.size() == 60 && orbit.detector_radius() == 0 && !orbit.parallel() && orbit.has_parameters());
  EXPECT(near(orbit.subset({2}).views().at(0).gantry_angle, 12) && Geometry({first}, 400).detector_radius() == 400);
  EXPECT(Geometry::at_angles({0, 90}, first).mirrored(true, false).size() == 2);
  const ProjectionMatrix matrix = orbit.matrix(0);
  EXPECT(near(Geometry::from_matrices({matrix}).vectors(0).source[2], 200));
  const ViewVectors view{.source = {0, 0, -1}, .detector = {0, 0, -9}, .u = {2, 0, 0}, .v = {0, 2, 0}};
  const Geometry flat = Geometry::from_vectors({view}, Beam::parallel, 0);
  EXPECT(flat.parallel() && flat.pixel_size().value_or(std::array{0.0, 0.0})[0] == 2 &&
         !flat.with_pixel_size({}).pixel_size());
  write_geometry(orbit, "orbit.xml");
  EXPECT(read_geometry("orbit.xml", GeometryFileOptions{.rows = GeometryRows::automatic}).size() == 60);
  for (const GeometryRows rows : {GeometryRows::cone_vec, GeometryRows::parallel3d_vec, GeometryRows::matrices}) {
    EXPECT(throws<IoError>([&] { read_geometry("missing.txt", {.rows = rows}); }));
  }
  EXPECT(throws<IoError>([] { read_angles("missing.txt"); }));
  return orbit;
}

void reconstructions(const AnyImage& views, const Geometry& orbit, const Grid& grid) {
  FdkOptions options{.short_scan_weights = true,
                     .displaced_detector_weights = true,
                     .window = RampWindow::ram_lak,
                     .cutoff = 1,
                     .truncation_padding = 0,
                     .mask = true};
  for (const RampWindow window : {RampWindow::shepp_logan, RampWindow::cosine, RampWindow::hamming, RampWindow::hann}) {
    options.window = window;
    EXPECT(near(middle_of(fdk(views, orbit, grid, options)), 1, 0.05));
  }
  FdkAccumulator sum(views.context(), views.grid(), orbit, grid, options);
  sum.add(views, 0);
  EXPECT(sum.missing_views() == 0 && field_of_view(views.grid(), orbit).axes() == 3);
  EXPECT(near(middle_of(present(sum.volume(), PresentOptions{.water = 1, .window = {}, .axial = true})), 0, 50));
}

void solvers(const AnyImage& views, const Geometry& orbit, const Grid& grid) {
  const Projector scan(orbit, views.grid(), grid, ProjectorOptions{.voxel_driven = true});
  EXPECT(scan.domain().matches(grid) && scan.subset(0, 2)->range().size(2) == 30);
  int last = 0;
  const SolverOptions options{.iterations = 20,
                              .start = {},
                              .weights = {},
                              .mask = {},
                              .nonnegative = true,
                              .monitor =
                                  [&](const Iteration& now) {
                                    last = now.number;
                                    return now.residual >= 0 && now.image.grid().matches(grid);
                                  },
                              .relaxation = 1,
                              .subsets = 4,
                              .smoothing = 0.15};
  EXPECT(near(middle_of(sirt(scan, views, options)), 1, 0.2) && last == 20);
  EXPECT(near(middle_of(os_sart(scan, views, options)), 1, 0.2));
  const AnyImage sixes = filled(views.context(), Grid({8}), 6);
  EXPECT(all_near(cgls(Doubling(), sixes), 3) && all_near(tv_least_squares(Doubling(), sixes), 3, 0.1));
}

void scans(const AnyImage& views, const Geometry& orbit) {
  const DetectorBox whole{.first = {0, 0}, .size = {33, 33}};
  const AnyImage counts = 1000 * exp(views / -20);
  const Projections lines = preprocess(counts, orbit,
                                       PreprocessOptions{.flats = {},
                                                         .darks = {},
                                                         .flat_level = 1000,
                                                         .dark_level = 0,
                                                         .air = {},
                                                         .bad_pixels = {},
                                                         .outlier_threshold = 0,
                                                         .crop = whole,
                                                         .bin = 1,
                                                         .paganin = {},
                                                         .stripe_width = 0,
                                                         .hardening = {0, 20}});
  EXPECT(near(middle_of(lines.image), 20, 0.01) && lines.geometry.size() == 60);
  const PaganinOptions negative{.delta_over_beta = -1, .energy = 20, .distance = 100};
  EXPECT(throws<InvalidArgument>([&] { preprocess(counts, orbit, {.flat_level = 1000, .paganin = negative}); }));

  const Geometry wrong = with_axis(orbit, views.grid(), RotationAxis{.center = 17, .tilt = 0});
  const AxisEstimate found = find_axis(views, wrong, FindAxisOptions{.center = true, .tilt = false});
  EXPECT(near(axis_of(wrong, views.grid()).center, 17) && near(found.axis.center, 16, found.doubtful ? 0.5 : 0.2));
  const SweepOptions centers{
      .parameter = SweptParameter::center, .values = {15, 16, 17}, .preprocessing = {}, .fdk = {}};
  EXPECT(near(middle_of(sweep(views, orbit, Grid::centered({15, 1, 15}, 2.0), centers)), 1, 0.05));
  static_assert(SweptParameter::tilt != SweptParameter::hardening);
}

}  // namespace

int main() {
  return status_of([] {
    const Context gpu({.cache_directory = ""});
    const Geometry orbit = geometries();
    const Grid grid = Grid::centered({15, 15, 15}, 2.0);
    const Grid detector = Grid::centered({33, 33}, 2.0);
    const Phantom ball{Ellipsoid{.center = {0, 0, 0}, .semi_axes = {10, 10, 10}, .angle = 0, .density = 1}};
    const AnyImage views = project_phantom(gpu, ball, orbit, detector);
    const AnyImage volume = draw_phantom(gpu, ball, grid);
    EXPECT(near(middle_of(views), 20) && middle_of(volume) == 1 && shepp_logan(10).front().density == 2);

    const AnyImage projected = forward_project(volume, orbit, detector);
    EXPECT(near(middle_of(projected), 20, 2.01));
    EXPECT(near(sum_of(projected * views) / sum_of(volume * back_project(views, orbit, grid)), 1));
    const Drr drr(1000 * volume - 1000, DrrOptions{.water = 1, .threshold = -1000});
    EXPECT(near(middle_of(drr.render(orbit, detector, Transform::translation({0, 0, 0}))), 20, 2.01));
    reconstructions(views, orbit, grid);
    solvers(views, orbit, grid);
    scans(views, orbit);
  });
}
