#pragma once

// The commands of registration and of transforms.

#include <filesystem>

#include "cli/command.hpp"
#include "clvox/registration/register.hpp"

namespace clvox::cli {

Command register_command();
Command register_series_command();
Command transform_command();
Command jacobian_command();
Command map_points_command();

/// The flag --stages.
Parameter stages_parameter(std::vector<Stage>& stages);
/// Puts the report in the run's JSON, or else prints it.
void report_registration(const Registration& found, Run& run);

/// A file for a transform, or for its displacement field on a grid if its name is an image's.
class TransformOutput {
 public:
  /// It checks that the file can be written. The grid is needed only for an image.
  TransformOutput(Run& run, std::filesystem::path path, const std::optional<Grid>& grid, bool is_linear);
  void save(const Transform& transform) const;

 private:
  Run& run_;
  std::filesystem::path path_;
  std::optional<Grid> grid_;  ///< Unset for a transform's own formats.
};

/// @throws UsageError if another of the command's arguments names that file, unless it is an input and --force is
/// given.
void require_own_name(const Run& run, const std::filesystem::path& output);

/// Writes a CSV table. It replaces an earlier table, and anything else only with --force.
void check_table_writable(const Run& run, const std::filesystem::path& path);
void save_table(Run& run, const std::filesystem::path& path, const std::string& text);

}  // namespace clvox::cli
