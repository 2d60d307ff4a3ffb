// The list of commands, and an example of each.

#include <map>

#include "cli/command.hpp"

namespace clvox::cli {
namespace {

using Examples = std::map<std::string_view, std::string_view>;

/// What follows the command's name. A filter that is not here gets its required flags.
const Examples& written_examples() {
  static const Examples examples{
      {"devices", "--json"},
      {"selftest", "--device gpu --only gaussian"},
      {"info", "dicom-folder"},
      {"cast", "cells.ome.tif nuclei.tif --channel 1 --time 0"},
      {"arithmetic", "after.mha change.mha --operation subtract --with before.mha"},
      {"shift-scale", "in.mha out.mha --shift 1000 --scale 0.001 --type float32"},
      {"intensity-window", "in.mha out.mha --window-minimum -160 --window-maximum 240 --type uint8"},
      {"rescale-intensity", "in.mha out.mha --type uint8"},
      {"clamp", "in.mha out.mha --lower 0 --upper 100"},
      {"threshold", "in.mha out.mha --lower 100 --outside-value 0"},
      {"binary-threshold", "in.mha mask.mha --lower 100"},
      {"otsu-threshold", "in.mha mask.mha --inside-value 0 --outside-value 1"},
      {"gaussian", "in.mha out.mha --sigma 2"},
      {"gaussian-derivative", "in.mha out.mha --sigma 2 --order 1,0,0"},
      {"recursive-gaussian", "in.mha out.mha --axis 2 --sigma 8"},
      {"separable-convolve", "in.mha out.mha --x 0.25,0.5,0.25 --y 0.25,0.5,0.25"},
      {"richardson-lucy", "in.mha out.mha --kernel psf.mha --normalize --iterations 20"},
      {"median", "in.mha out.mha --radius 1,1,0"},
      {"bilateral", "in.mha out.mha --domain-sigma 1 --range-sigma 50"},
      {"gradient-diffusion", "in.mha out.mha --iterations 10 --conductance 2"},
      {"curvature-diffusion", "in.mha out.mha --iterations 10 --conductance 2"},
      {"curvature-flow", "in.mha out.mha --iterations 10"},
      {"total-variation", "in.mha out.mha --weight 20"},
      {"resample", "in.mha out.mha --spacing 0.5 --interpolation cubic"},
      {"pad", "in.mha out.mha --lower 4 --upper 4 --boundary mirror"},
      {"crop", "in.mha out.mha --lower 2,2,0 --upper 2,2,0"},
      {"permute", "in.mha out.mha --order 2,0,1"},
      {"label", "mask.mha labels.mha --fully-connected"},
      {"relabel", "labels.mha sorted.mha --minimum-size 20"},
      {"remove-small-objects", "mask.mha out.mha --minimum-size 20"},
      {"demons", "fixed.mha field.mha --moving moving.mha --iterations 50"},
      {"run", "cells.tif labels.mha median --radius 1 + binary-threshold --lower 900 + label"},
      {"statistics", "in.mha"},
      {"histogram", "in.mha --bins 64"},
      {"label-statistics", "labels.mha table.csv --intensity cells.tif"},
      {"phantom", "--size 128 --spacing 2 --volume head.mha"},
      {"geometry", "orbit.xml --views 360 --sid 1000 --sdd 1500"},
      {"preprocess", "frames lines.mha --parallel --arc 180 --flat 3060 --bin 2"},
      {"center", "scan.h5"},
      {"sweep", "scan.h5 centers.png --centers 290:300:1"},
      {"fdk", "scan.mha head.mha --geometry orbit.xml --size 128 --spacing 2"},
      {"solve", "scan.mha head.mha --geometry orbit.xml --size 128 --method os-sart --nonnegative"},
      {"project", "head.mha scan.mha --geometry orbit.xml --detector 256 --pixel 1.6"},
      {"drr", "ct.mha views.mha --geometry orbit.xml --detector 512 --pixel 0.8 --rotate 90,0,0"},
      {"compare", "result.mha reference.mha --tolerance 1e-4"},
      {"preview", "head.mha head.png --window 1,1.05"},
      {"tune", "--seconds 60"},
      {"completion", "bash"},
  };
  return examples;
}

std::string sample_value(const Parameter& flag) {
  if (flag.value == "FILE") return flag.name.substr(2) + ".mha";
  return flag.value.find('|') != std::string::npos ? flag.value.substr(0, flag.value.find('|')) : "2";
}

}  // namespace

std::vector<Command> all_commands() {
  std::vector<Command> commands{devices_command(), selftest_command(), info_command()};
  for (const detail::Operation& operation : detail::operations()) commands.push_back(filter_command(operation));
  for (const auto make :
       {run_command, statistics_command, histogram_command, label_statistics_command, phantom_command, geometry_command,
        preprocess_command, center_command, sweep_command, fdk_command, solve_command, project_command, drr_command,
        compare_command, preview_command, tune_command, completion_command}) {
    commands.push_back(make());
  }
  return commands;
}

std::string example_of(const Command& command) {
  std::string line = "clvox " + command.name + ' ';
  if (const auto written = written_examples().find(command.name); written != written_examples().end()) {
    return line.append(written->second);
  }
  line += "in.mha out.mha";
  for (const Parameter& flag : command.parameters) {
    if (flag.required && flag.name.starts_with("--"))
      line.append(" ").append(flag.name).append(" ").append(sample_value(flag));
  }
  return line;
}

}  // namespace clvox::cli
