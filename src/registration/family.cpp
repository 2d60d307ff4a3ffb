#include "registration/family.hpp"

#include "binding/function.hpp"
#include "clvox/registration/transforms.hpp"
#include "registration/register.hpp"

namespace clvox::detail {
namespace {

struct NumberedStages : RegisterOptions {
  std::vector<int> numbers;  ///< Empty: the usual stages.
};

std::vector<Option> numbered_stages_options(NumberedStages& options) {
  std::vector<Option> all = register_options(options);
  all.insert(all.begin(), {.name = "stages",
                           .value = &options.numbers,
                           .help = "Some of translation, rigid, similarity, affine and deformable, in that order "
                                   "[rigid, affine and deformable]",
                           .range = {"their names"},
                           .flag = no_flag});
  return all;
}

ResultValues run_register(const AnyImage& fixed, const AnyImage& moving, const NumberedStages& given,
                          const Call& call) {
  RegisterOptions options = static_cast<const RegisterOptions&>(given);
  if (!given.numbers.empty()) options.stages.clear();
  for (const int number : given.numbers) options.stages.push_back(static_cast<Stage>(number));
  const Registration found = register_images(fixed, moving, options, call);
  std::vector<std::int64_t> stages;
  std::vector<double> spacings;
  std::vector<std::int64_t> iterations;
  std::vector<double> metrics;
  for (const RegistrationLevel& level : found.levels) {
    stages.push_back(static_cast<std::int64_t>(level.stage));
    spacings.push_back(level.spacing);
    iterations.push_back(level.iterations);
    metrics.push_back(level.metric);
  }
  return {found.transform, stages, spacings, iterations, metrics, found.overlap, found.least_jacobian};
}

ResultValues run_phase_correlation(const AnyImage& fixed, const AnyImage& moving, const Call& call) {
  const PhaseCorrelation found = phase_correlation(fixed, moving, call);
  return {found.shift, found.pixels, found.peak};
}

std::string shift_csv(const ResultValues& results) {
  std::string heading;
  std::string row;
  for (std::size_t i = 0; i < 2; ++i) {
    int axis = 0;
    for (const double value : std::get<std::vector<double>>(results.at(i))) {
      heading += fmt::format("{}_{},", i == 0 ? "shift" : "pixels", axis_name(axis++));
      row += fmt::format("{:.7g},", value);
    }
  }
  return fmt::format("{}peak\n{}{:.4f}\n", heading, row, std::get<double>(results.at(2)));
}

struct ListedPoints {
  std::vector<double> points;
};

std::vector<Option> listed_points_options(ListedPoints& options) {
  return {{"points", &options.points, "The physical points of `map_points`, one after another", true}};
}

std::vector<double> run_map_points(const Transform& transform, const ListedPoints& given, const Call& call) {
  return map_points(transform, given.points, call);
}

AnyImage run_jacobian(const Transform& transform, const Grid& like, const Context& context, const Call& call) {
  return jacobian_determinant(displacement_field(context, transform, like), call);
}

AnyImage run_displacement_field(const Transform& transform, const Grid& like, const Context& context,
                                const Call& call) {
  return displacement_field(context, transform, like, call);
}

}  // namespace

std::vector<Operation> registration_family() {
  const ValueSpec transform{"transform", ValueType::transform};
  const std::vector<ValueSpec> on_grid{transform, {"like", ValueType::grid}, {"context", ValueType::context}};
  return {
      {.name = "register",
       .summary = "Find the transform that brings one image onto another",
       .bind = [] { return bind_function(run_register, numbered_stages_options); },
       .example = "fixed.mha transform.tfm --moving moving.mha --stages rigid --warped warped.mha",
       .function = {.generated = false, .result = "Registration"},
       .inputs = {{"fixed", ValueType::image}, {"moving", ValueType::image}},
       .results = {transform,
                   {"stages", ValueType::integers},
                   {"spacings", ValueType::numbers},
                   {"iterations", ValueType::integers},
                   {"metrics", ValueType::numbers},
                   {"overlap", ValueType::number},
                   {"least_jacobian", ValueType::number}}},
      {.name = "phase-correlation",
       .summary = "Find the shift between two images, to a twentieth of a pixel",
       .bind = [] { return bind_function(run_phase_correlation, no_options); },
       .example = "fixed.mha moving.mha",
       .function = {.result = "PhaseCorrelation"},
       .inputs = {{"fixed", ValueType::image, "The image that stays in place"},
                  {"moving", ValueType::image, "One with the same spacing and direction"}},
       .results = {{"shift", ValueType::numbers, "From the fixed image's physical points to the moving one's, x first"},
                   {"pixels", ValueType::numbers, "The same from index to index"},
                   {"peak", ValueType::number,
                    "1 for images that are equal but for the shift, and near 0 for unrelated ones"}},
       .to_csv = shift_csv},
      {.summary = "Make the transform that undoes another",
       .bind = [] { return bind_function(invert, no_options); },
       .function = {.name = "invert"},
       .inputs = {transform},
       .results = {transform},
       .details = "That of a displacement field or a B-spline is a field. One that folds is refused."},
      {.summary = "Take points through a transform",
       .bind = [] { return bind_function(run_map_points, listed_points_options); },
       .function = {.name = "map_points", .generated = false},
       .inputs = {transform},
       .results = {{"points", ValueType::numbers}}},
      {.itk_name = "TransformToDisplacementFieldFilter",
       .summary = "Make a transform's displacement field on a grid",
       .bind = [] { return bind_function(run_displacement_field, no_options); },
       .function = {.name = "displacement_field", .generated = false},
       .inputs = on_grid},
      {.summary = "Measure the factor by which a transform changes volumes",
       .bind = [] { return bind_function(run_jacobian, no_options); },
       .function = {.name = "jacobian_determinant", .generated = false},
       .inputs = on_grid}};
}

}  // namespace clvox::detail
