// Tomography's entries in the table of operations.

#include "tomo/family.hpp"

#include "binding/function.hpp"
#include "clvox/tomo/align.hpp"
#include "clvox/tomo/present.hpp"
#include "clvox/tomo/projector.hpp"
#include "tomo/fbp/fdk.hpp"

namespace clvox::detail {
namespace {

constexpr ValueSpec geometry_input{"geometry", ValueType::geometry, "The scan's geometry"};
constexpr ValueSpec frames_input{"frames", ValueType::projections, "What the detector gave"};
constexpr ValueSpec lines_input{"projections", ValueType::projections, "Line integrals"};
constexpr ValueSpec detector_input{"detector", ValueType::grid, "The grid of one view, of two axes"};
constexpr ValueSpec context_input{"context", ValueType::context};
constexpr ValueSpec phantom_input{"phantom", ValueType::phantom};
constexpr ValueSpec views_result{"image", ValueType::projections};
constexpr ValueSpec volume_result{"image", ValueType::volume};

ResultValues run_preprocess(const AnyImage& frames, const Geometry& geometry, const PreprocessOptions& options,
                            const Call& call) {
  const Projections made = preprocess(frames, geometry, options, call);
  return {made.image, made.geometry};
}

std::vector<Option> axis_options(FindAxisOptions& options) {
  return {{"center", &options.center, "Find the centre; otherwise the geometry's stays", false, {}, no_flag},
          {"tilt", &options.tilt, "Find the tilt; otherwise the geometry's stays", false, {}, no_flag}};
}

ResultValues run_find_axis(const AnyImage& lines, const Geometry& geometry, const FindAxisOptions& options,
                           const Call& call) {
  const AxisEstimate found = find_axis(lines, geometry, options, call);
  return {found.axis, found.doubtful};
}

std::vector<Option> align_options(AlignOptions& options) {
  return {{"center", &options.center, "Find where the axis crosses the middle row"},
          {"tilt", &options.tilt, "Find the axis's tilt on the detector"},
          {"offset", &options.offset, "Find a cone beam's detector offset along the axis, which takes a whole turn"},
          {"drift", &options.drift, "Find how far the object has moved in each view"}};
}

std::vector<Option> sweep_options(SweepOptions& options) {
  return {{"parameter", Choice(&options.parameter, {"center", "tilt", "hardening"}), "What varies", true, {}, no_flag},
          {"values", &options.values, "The axis's columns or tilts, or the coefficients of p^2", true, {}, no_flag}};
}

AnyImage run_sweep(const AnyImage& frames, const Geometry& geometry, const Grid& slice, const PreprocessOptions& steps,
                   const FdkOptions& reconstruction, const SweepOptions& options, const Call& call) {
  return sweep(frames, geometry, slice, {options.parameter, options.values, steps, reconstruction}, call);
}

AnyImage run_fdk(const AnyImage& lines, const Geometry& geometry, const std::optional<Grid>& volume,
                 const FdkOptions& options, const Call& call) {
  return fdk(lines, geometry, volume ? *volume : field_of_view(lines.grid(), geometry, options), options, call);
}

Plan plan_fdk(const AnyImage& lines, const Geometry& geometry, const std::optional<Grid>& volume,
              const FdkOptions& options) {
  return fdk_plan(lines.info(), geometry, volume.value(), options, fdk_tuning_for(lines.context()));
}

BoundOptions bind_fdk() {
  const auto options = std::make_shared<FdkOptions>();
  BoundOptions bound = bind_function(run_fdk, fdk_options, options);
  bound.plan_of_run = [options](const InputValues& inputs) { return call_with(plan_fdk, inputs, *options, {}); };
  return bound;
}

std::vector<Option> solver_choice_options(SolverChoice& options) {
  std::vector<Option> list = solver_options(options);
  list.insert(list.begin(), {"method", Choice(&options.method, {"cgls", "sirt", "os_sart", "tv"}), "The solver"});
  return list;
}

AnyImage run_solver(const SharedOperator& system, const AnyImage& data, const SolverMonitor& monitor,
                    const SolverChoice& choice, const Call& call) {
  SolverChoice options = choice;
  options.monitor = monitor;
  return std::array{cgls, sirt, os_sart, tv_least_squares}.at(options.method)(*system, data, options, call);
}

AnyImage run_drr(const AnyImage& ct, const Geometry& geometry, const Grid& detector, const Transform& pose,
                 const DrrOptions& options, const Call& call) {
  return Drr(ct, options).render(geometry, detector, pose, call);
}

/// An Option has no type for the window's pair of numbers.
struct Presentation : PresentOptions {
  PerAxis<double> ends;
};

std::vector<Option> present_options(Presentation& options) {
  return {{"water", &options.water, "The attenuation of water. With it the result is in Hounsfield units"},
          {"window", &options.ends, "The two values, in those units, that become the ends of an integer type's range"},
          {"axial", &options.axial,
           "Make the slices lie across the axis of rotation: the axes become x, -z and y, which is no mirror image"},
          {"patient_frame", &options.patient_frame,
           "Turn space into DICOM's, for a patient head first and supine: (x, y, z) becomes (x, -z, y)"}};
}

AnyImage run_present(const AnyImage& volume, const Presentation& given, const Call& call) {
  Presentation options = given;
  if (const std::vector<double>& ends = given.ends.values(); !ends.empty()) {
    require(ends.size() == 2, "present: the number of the window's ends", ends.size(), "2");
    options.window = {ends[0], ends[1]};
  }
  return present(volume, options, call);
}

}  // namespace

BoundOptions bind_solver(const std::shared_ptr<SolverChoice>& options) {
  return bind_function(run_solver, solver_choice_options, options);
}

std::vector<Operation> tomography_family() {
  return {
      {.summary = "Draw a phantom's density at the centre of each pixel, as float32",
       .bind = [] { return bind_function(draw_phantom, no_options); },
       .function = {.name = "draw_phantom"},
       .inputs = {context_input, phantom_input, {"grid", ValueType::grid}},
       .results = {volume_result}},
      {.summary = "Take a phantom's exact line integral through the centre of each pixel, with one slice per view",
       .bind = [] { return bind_function(project_phantom, no_options); },
       .function = {.name = "project_phantom"},
       .inputs = {context_input, phantom_input, geometry_input, detector_input},
       .results = {views_result}},
      {.name = "preprocess",
       .summary = "Turn a scan's frames into a stack of line integrals",
       .bind = [] { return bind_function(run_preprocess, preprocess_options); },
       .example = "frames lines.mha --parallel --arc 180 --flat 3060 --bin 2",
       .function = {.options = "PreprocessOptions", .result = "Projections"},
       .inputs = {frames_input, geometry_input},
       .results = {{"image", ValueType::projections, "The line integrals"},
                   {"geometry", ValueType::geometry, "The geometry that goes with their grid"}},
       .details = "The frames are counts if there is a flat, a level for it, or air. Otherwise they are transmissions "
                  "if they are 1, or 100, in air and less behind the object, and else line integrals. Other counts "
                  "without a flat are refused.\n"
                  "Views that are blank, saturated or badly exposed are interpolated from their neighbours, and "
                  "columns that read erratically count as bad pixels."},
      {.name = "center",
       .summary = "Find where a scan's axis of rotation lies on the detector",
       .bind = [] { return bind_function(run_find_axis, axis_options); },
       .example = "scan.h5",
       .function = {.name = "find_axis", .result = "AxisEstimate"},
       .inputs = {lines_input, geometry_input},
       .results = {{"axis", ValueType::axis, "The axis about which rays agree best with their opposites"},
                   {"doubtful", ValueType::flag, "Whether the centre may be half a pixel off or more"}}},
      {.summary = "Find a circular scan's geometry from its views: the axis, the detector's offset, and drift",
       .bind = [] { return bind_function(align, align_options); },
       .function = {.name = "align"},
       .inputs = {lines_input, geometry_input},
       .results = {{"geometry", ValueType::geometry, "The geometry that fits the views best"}}},
      {.name = "sweep",
       .summary = "Reconstruct one slice of a scan for many centres, tilts or hardenings",
       .bind = [] { return bind_function(run_sweep, sweep_options); },
       .example = "scan.h5 centers.png --centers 290:300:1",
       .inputs = {frames_input,
                  geometry_input,
                  {"slice", ValueType::grid, "A grid of one voxel along y"},
                  {"preprocessing", ValueType::preprocess_options},
                  {"fdk", ValueType::fdk_options}},
       .results = {volume_result},
       .details = "The result is indexed [value, z, x]."},
      {.name = "fdk",
       .summary = "Reconstruct a circular scan by filtered backprojection",
       .bind = bind_fdk,
       .example = "scan.mha head.mha --geometry orbit.xml --size 128 --spacing 2",
       .function = {.options = "FdkOptions"},
       .inputs = {lines_input,
                  {"geometry", ValueType::geometry, "A circular orbit about y"},
                  {"volume", ValueType::field_of_view, "The result's grid. By default `field_of_view`"}},
       .results = {volume_result},
       .details = "The result is attenuation per unit length. With parallel rays, or one row, FDK is plain FBP.\n"
                  "Each ray is weighted by how often it was measured, so the views may have any arc from half a turn, "
                  "and gaps, and the detector may be off the axis. A voxel that is larger than the pixels is the mean "
                  "over its extent."},
      {.name = "solve",
       .summary = "Reconstruct a scan of any orbit iteratively",
       .bind = [] { return bind_solver(std::make_shared<SolverChoice>()); },
       .example = "scan.mha head.mha --geometry orbit.xml --size 128 --method os-sart --nonnegative",
       .function = {.generated = false, .options = "SolverOptions"},
       .inputs = {{"system", ValueType::system}, {"data", ValueType::projections}, {"monitor", ValueType::monitor}},
       .results = {volume_result},
       .details = "With a `Projector`, the volume may be any part of the object. The solver adds voxels for the matter "
                  "outside it that its rays cross, and returns the volume that was asked for. Data that are not finite "
                  "are left out."},
      {.summary = "Give a reconstruction the form in which it is stored",
       .bind = [] { return bind_function(run_present, present_options); },
       .function = {.name = "present"},
       .inputs = {{"volume", ValueType::volume, "Attenuation"}},
       .details = "Integers round and saturate."},
      {.name = "project",
       .summary = "Project a volume along a scan's rays, by Joseph's method",
       .bind = [] { return bind_function(forward_project, no_options); },
       .example = "head.mha scan.mha --geometry orbit.xml --detector 256 --pixel 1.6",
       .function = {.name = "forward_project"},
       .inputs = {{"volume", ValueType::volume, "Attenuation per unit length"}, geometry_input, detector_input},
       .results = {views_result},
       .details = "The line integrals are those that RTK gives, indexed [view, v, u]."},
      {.summary = "Apply the exact adjoint of `forward_project`. It is no reconstruction: see `fdk` and the solvers",
       .bind = [] { return bind_function(back_project, no_options); },
       .function = {.name = "back_project"},
       .inputs = {lines_input, geometry_input, {"volume", ValueType::grid, "The result's grid"}},
       .results = {volume_result}},
      {.name = "drr",
       .summary = "Make radiographs of a CT volume at any pose",
       .bind = [] { return bind_function(run_drr, drr_options); },
       .example = "ct.mha views.mha --geometry orbit.xml --detector 512 --pixel 0.8 --rotate 90,0,0",
       .function = {.generated = false},
       .inputs = {{"ct", ValueType::volume, "A volume in Hounsfield units"},
                  geometry_input,
                  detector_input,
                  {"pose", ValueType::transform}},
       .results = {views_result}}};
}

}  // namespace clvox::detail
