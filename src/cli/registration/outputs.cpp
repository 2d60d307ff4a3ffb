// What the commands of registration write and print.

#include <fmt/format.h>

#include <algorithm>

#include "cli/json.hpp"
#include "cli/registration/commands.hpp"
#include "clvox/io/transform_file.hpp"
#include "clvox/registration/transforms.hpp"
#include "io/output/output_check.hpp"
#include "io/output/output_file.hpp"
#include "io/transforms/stored_transform.hpp"
#include "registration/register.hpp"

namespace clvox::cli {

void require_own_name(const Run& run, const std::filesystem::path& output) {
  const auto names_it = [&](const Argument& argument) {
    const bool counts =
        argument.role == Argument::Role::output || (argument.role != Argument::Role::setting && !run.options().force);
    return counts && detail::real_path(argument.text) == detail::real_path(output);
  };
  if (std::ranges::count_if(run.options().arguments, names_it) < 2) return;
  throw UsageError(
      fmt::format("{} is an output, and another argument names it too; give it a name of its own", output.string()));
}

TransformOutput::TransformOutput(Run& run, std::filesystem::path path, const std::optional<Grid>& grid, bool is_linear)
    : run_(run), path_(std::move(path)) {
  if (!detail::transform_format(path_)) {
    if (!grid) {
      throw UsageError(fmt::format(
          "{} is no .tfm, .mat or .h5, so it takes a displacement field; give its grid with --like", path_.string()));
    }
    grid_ = grid;
    run.check_writable({*grid, PixelType::float32, grid->axes()}, path_);
    return;
  }
  if (run.series().volumes() > 1) {
    throw UsageError(
        fmt::format("{} takes one transform, but the input has {}; pick one with --channel and --time, or "
                    "use register-series",
                    path_.string(), describe_series(run.series().channels(), run.series().times())));
  }
  require_own_name(run, path_);
  detail::check_transform_writable(path_, is_linear, run.options().force);
}

void TransformOutput::save(const Transform& transform) const {
  if (grid_) return run_.save(displacement_field(run_.context(), transform, *grid_), path_);
  write_transform(transform, path_, {.force = run_.options().force});
  run_.wrote(path_);
}

void check_table_writable(const Run& run, const std::filesystem::path& path) {
  require_own_name(run, path);
  const detail::OutputFile trial(path);
  const std::string extension = detail::extension_of(path);
  if (run.options().force || !std::filesystem::exists(path) || extension == ".csv") return;
  detail::naming_file("write", path, [] { detail::refuse_to_replace("it exists, and is no .csv"); });
}

void save_table(Run& run, const std::filesystem::path& path, const std::string& text) {
  detail::OutputFile file(path);
  detail::naming_file("write", path, [&] { file.fill(text, {}); });
  file.commit();
  run.wrote(path);
}

void report_registration(const Registration& found, Run& run) {
  Json levels = Json::array();
  std::string text = fmt::format("{:<12}{:>10}{:>12}{:>14}\n", "stage", "spacing", "iterations", "metric");
  for (const auto& [stage, spacing, iterations, metric] : found.levels) {
    const std::string_view name = detail::stage_names.at(static_cast<std::size_t>(stage));
    levels.push_back({{"stage", name}, {"spacing", spacing}, {"iterations", iterations}, {"metric", metric}});
    text += fmt::format("{:<12}{:>10.4g}{:>12}{:>14.6g}\n", name, spacing, iterations, metric);
  }
  if (Json* json = run.json()) {
    json->update({{"levels", levels}, {"overlap", found.overlap}, {"least_jacobian", found.least_jacobian}});
  } else if (!run.options().quiet && run.series().volumes() == 1) {
    fmt::print("{}overlap: {:.3f}\nleast Jacobian: {:.3f}\n", text, found.overlap, found.least_jacobian);
  }
}

}  // namespace clvox::cli
