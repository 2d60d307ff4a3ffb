// The command of an operation that makes a volume from a scan. The flags of the scan and the grid supply its inputs.

#include <fmt/core.h>

#include <memory>

#include "cli/json.hpp"
#include "cli/tomo/output_flags.hpp"
#include "cli/tomo/volume_flags.hpp"
#include "clvox/tomo/projector.hpp"

namespace clvox::cli {
namespace {

struct ReconstructionArguments {
  explicit ReconstructionArguments(const detail::Operation& operation)
      : solver(takes(operation, detail::ValueType::system) ? std::make_shared<detail::SolverChoice>() : nullptr),
        bound(solver ? detail::bind_solver(solver) : operation.bind()) {}

  std::shared_ptr<detail::SolverChoice> solver;
  detail::BoundOptions bound;
  OptionFlags flags{bound.options};
  ScanFlags scan;
  GridFlags grid;
  OutputFlags output;
  bool exact_adjoint{};
  bool residuals{};
};

detail::SolverMonitor residual_printer(Json* json) {
  if (json != nullptr) (*json)["residuals"] = Json::array();
  return [json](const Iteration& iteration) {
    if (json != nullptr) (*json)["residuals"].push_back(iteration.residual);
    if (json == nullptr) fmt::print("{} {:.6g}\n", iteration.number, iteration.residual);
    return true;
  };
}

void reconstruct(const detail::Operation& operation, ReconstructionArguments& arguments, Run& run) {
  const detail::BoundOptions& bound = arguments.bound;
  const bool* const wants_plain = detail::find_value<bool>(bound.options, "plain");
  const bool plain = wants_plain != nullptr && *wants_plain;
  run.spill_beside(arguments.output.path());
  OpenScan scan = arguments.scan.open(run, plain);
  if (bool* checked = detail::find_value<bool>(bound.options, "line_integrals")) *checked = true;  // By open().
  arguments.output.check(arguments.grid.grid(scan, plain), run);
  arguments.flags.read_files(run);

  const detail::PreparedScan prepared = prepare(scan, run);
  scan.frames.geometry = prepared.geometry;
  const Grid volume = arguments.grid.grid(scan, plain);
  const Grid& views = prepared.lines.info().grid;
  // A weight belongs to its pixel, wherever its file says that lies.
  auto* const weights = detail::find_value<std::optional<AnyImage>>(bound.options, "weights");
  if (weights != nullptr && *weights && detail::whole((*weights)->grid()) == detail::whole(views)) {
    *weights = AnyImage((*weights)->buffer(), {views, (*weights)->type(), (*weights)->components()});
  }
  const auto inputs_with = [&](const AnyImage& lines) {
    using detail::ValueType;
    detail::InputValues inputs;
    for (const detail::ValueSpec& input : operation.inputs) {
      if (input.type == ValueType::projections) inputs.emplace_back(lines);
      if (input.type == ValueType::geometry) inputs.emplace_back(prepared.geometry);
      if (input.type == ValueType::field_of_view) inputs.emplace_back(std::optional(volume));
      if (input.type == ValueType::monitor)
        inputs.emplace_back(arguments.residuals ? residual_printer(run.json()) : nullptr);
      if (input.type == ValueType::system) {
        inputs.emplace_back(
            std::make_shared<Projector>(prepared.geometry, views, volume, ProjectorOptions{!arguments.exact_adjoint}));
      }
    }
    return inputs;
  };
  if (bound.plan_of_run) {
    const AnyImage stand_in(run.context(), prepared.lines.info());
    return arguments.output.write({bound.plan_of_run(inputs_with(stand_in)), {prepared.lines}}, run);
  }
  const auto whole_volume = [&](const Call& call) {
    const AnyImage lines = execute(prepared.lines, run.context(), detail::without_result(call));
    return std::get<AnyImage>(bound.run(inputs_with(lines), call).front());
  };
  if (arguments.solver) arguments.solver->checkpoint = run.checkpoint_for(arguments.output.path());
  arguments.output.write(run.compute(whole_volume), run);
  if (std::error_code absent; arguments.solver) std::filesystem::remove(arguments.solver->checkpoint->path, absent);
}

}  // namespace

Command reconstruction_command(const detail::Operation& operation) {
  const auto arguments = std::make_shared<ReconstructionArguments>(operation);
  std::vector<Parameter> own = arguments->flags.parameters();
  for (Parameter& flag : own) flag.renewable = flag.name == "--start";
  if (takes(operation, detail::ValueType::system)) {
    own.push_back({"--exact-adjoint", "", "For sirt and os-sart: do not backproject voxel by voxel",
                   into(arguments->exact_adjoint)});
  }
  if (takes(operation, detail::ValueType::monitor)) {
    own.push_back({"--residuals", "", "Print each iteration's number and residual", into(arguments->residuals)});
  }
  return {.parameters = std::vector{arguments->scan.scan_parameter(), arguments->output.file_parameter()} +
                        arguments->scan.parameters() + arguments->grid.parameters() + own +
                        arguments->output.parameters(),
          .work = [&operation, arguments](Run& run) { reconstruct(operation, *arguments, run); },
          .tiled = arguments->bound.plan_of_run || arguments->solver};
}

}  // namespace clvox::cli
