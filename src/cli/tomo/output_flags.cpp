#include "cli/tomo/output_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "clvox/error.hpp"
#include "clvox/filters/intensity.hpp"
#include "clvox/io/image_file.hpp"
#include "engines/common/pixel_range.hpp"
#include "io/output/output_check.hpp"

namespace clvox::cli {
namespace {

/// All but a ten-thousandth of the voxels at each end, and a tenth of that range more, so that a volume with no
/// outliers keeps its extremes.
std::pair<double, double> range_without_outliers(const AnyImage& volume) {
  const std::vector<double> at = percentiles(volume, {.percents = {0, 0.01, 99.99, 100}});
  const double margin = (at[2] - at[1]) / 10;
  if (!(margin > 0)) return {at[0], at[3]};
  return {std::max(at[0], at[1] - margin), std::min(at[3], at[2] + margin)};
}

}  // namespace

Parameter OutputFlags::file_parameter() {
  return cli::file_parameter("OUT", "The volume to write, or a folder of slices: NAME/ for TIFF, NAME.dcm/ for DICOM",
                             path_);
}

std::vector<Parameter> OutputFlags::parameters() {
  return {
      {"--water", "ATTENUATION", "Write Hounsfield units, with this for water", into(water_)},
      {"--type", "TYPE", "The pixel type to write, such as uint8, uint16 or int16 [float32]", into(type_)},
      {"--window", "LO,HI",
       "What an integer type's range stands for [the volume's, but for outliers; none for int16 with --water]",
       into(window_)},
      {"--axial", "", "Store slices across the axis, as x, -z and y [on for a folder]", into(axial_), false, true},
  };
}

bool OutputFlags::is_dicom() const {
  return (detail::names_slice_folder(path_) ? detail::slice_extension(path_) : detail::extension_of(path_)) == ".dcm";
}

PresentOptions OutputFlags::options(const Grid& volume) const {
  if (!window_.empty() && window_.size() != 2)
    throw UsageError(fmt::format("--window takes 2 values, not {}", window_.size()));
  return {.water = water_,
          .window = window_.empty() ? std::nullopt : std::optional(std::array{window_[0], window_[1]}),
          .axial = axial_.value_or(detail::names_slice_folder(path_) || (is_dicom() && volume.size(1) == 1)),
          .patient_frame = is_dicom()};
}

detail::Graph OutputFlags::presented(const detail::Graph& volume, const PresentOptions& form) const {
  const bool drops_direction = detail::names_slice_folder(path_) || detail::extension_of(path_).starts_with(".tif");
  return detail::presented(volume, form, type_, drops_direction);
}

void OutputFlags::check(const Grid& volume, Run& run) const {
  run.check_writable(presented(AnyImage(run.context(), {volume}), options(volume)).info(), path_);
}

void OutputFlags::write(detail::Graph volume, Run& run) const {
  PresentOptions form = options(volume.info().grid);
  const auto execute = [&](const Call& call) { return detail::execute(volume, run.context(), call); };
  const bool holds_hounsfield = water_ && detail::range_of(type_).first < -1000;
  if (!is_floating(type_) && !form.window && !holds_hounsfield) {
    const AnyImage all = run.compute(execute);
    const auto in_units = [&](double value) { return water_ ? 1000 * (value / *water_ - 1) : value; };
    const auto [low, high] = range_without_outliers(all);
    form.window = {in_units(low), high > low ? in_units(high) : in_units(low) + 1};
    volume = all;
  }
  std::string comment = water_ ? fmt::format("HU, water {}", *water_) : "";
  if (form.window) {
    const std::string window = fmt::format("window {:.9g} to {:.9g}", (*form.window)[0], (*form.window)[1]);
    comment = window + (water_ ? " " : "") + comment;
    run.notify({Notice::Level::info, fmt::format("{} spans the {}", name_of(type_), comment)});
  }
  volume = presented(volume, form);
  run.write(path_, volume.info(), execute,
            {.comment = comment, .rescale = detail::rescale_of(form, type_), .patient_position = "HFS"});
}

}  // namespace clvox::cli
