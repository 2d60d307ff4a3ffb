#include <fmt/core.h>

#include <cmath>
#include <memory>

#include "cli/command.hpp"
#include "cli/commands/picture.hpp"
#include "clvox/error.hpp"
#include "clvox/io/image_file.hpp"
#include "image/checks.hpp"
#include "plan/region.hpp"

namespace clvox::cli {
namespace {

struct PreviewArguments {
  std::filesystem::path input;
  std::filesystem::path output;
  std::vector<double> window;
  std::filesystem::path labels;
};

std::optional<GrayWindow> window_of(const std::vector<double>& ends) {
  if (ends.empty()) return std::nullopt;
  if (ends.size() != 2) throw UsageError(fmt::format("--window takes 2 values, not {}", ends.size()));
  if (!(ends[0] < ends[1] && std::isfinite(ends[1] - ends[0]))) {
    throw InvalidArgument(
        fmt::format("preview: the window is {},{}; it must be finite, with the lower end first", ends[0], ends[1]));
  }
  return GrayWindow{ends[0], ends[1]};
}

// Only the sizes must agree, since label files often lack the spacing.
void require_labels_for(const ImageInfo& image, const ImageInfo& labels) {
  if (labels.components != 1)
    throw InvalidArgument(fmt::format("preview: the labels have {} components; they must have 1", labels.components));
  if (detail::whole(image.grid) != detail::whole(labels.grid)) {
    throw InvalidArgument(fmt::format("preview: the image is {} but the labels are {}",
                                      detail::describe_size(image.grid), detail::describe_size(labels.grid)));
  }
}

void preview(const PreviewArguments& arguments, Run& run) {
  const auto window = window_of(arguments.window);
  const detail::StoredImage stored = run.find_first(arguments.input);
  ImageInfo result = picture_info(stored.info);
  std::optional<AnyImage> labels;
  if (!arguments.labels.empty()) {
    labels = detail::open_stored(run.context(), run.find_further(arguments.labels), arguments.labels);
    require_labels_for(stored.info, labels->info());
    result.components = 3;
  }
  run.check_writable(result, arguments.output);
  const AnyImage picture = picture_of(detail::open_stored(run.context(), stored, arguments.input), window);
  run.save(labels ? with_outlines(picture, stored.info.grid, *labels) : picture, arguments.output);
}

}  // namespace

Command preview_command() {
  const auto arguments = std::make_shared<PreviewArguments>();
  return reading_images(
      {"preview",
       "Draw the three central slices of a volume, or a 2D image",
       {
           file_parameter("IN", "The image to show", arguments->input),
           file_parameter("OUT", "The picture to write, usually a .png", arguments->output),
           {"--window", "LO,HI", "The values shown as black and white [percentiles 0.5 and 99.5]",
            into(arguments->window)},
           {"--labels", "FILE", "Labels or a mask, whose outlines are drawn over the image", into(arguments->labels)},
       },
       [arguments](Run& run) { preview(*arguments, run); }});
}

}  // namespace clvox::cli
