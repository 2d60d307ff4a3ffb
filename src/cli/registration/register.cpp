#include "registration/register.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "cli/commands/picture.hpp"
#include "cli/option_flags.hpp"
#include "cli/registration/commands.hpp"
#include "clvox/filters/resample.hpp"
#include "clvox/registration/transforms.hpp"

namespace clvox::cli {
namespace {

struct RegisterArguments {
  std::filesystem::path fixed{};
  std::filesystem::path output{};
  std::filesystem::path moving{};
  std::filesystem::path warped{};
  std::filesystem::path inverse{};
  std::filesystem::path preview{};
  RegisterOptions options{};
  OptionFlags flags{detail::register_options(options)};
};

ImageInfo overlay_info(const ImageInfo& fixed) {
  const Grid one = picture_info(fixed).grid;
  return {Grid({one.size(0), 2 * one.size(1)}), PixelType::uint8, 3};
}

using Shades = HostView<const std::uint8_t>;

/// For each shade of `other`, the shade of `own` that has the same rank among the pixels where neither is black.
std::array<std::uint8_t, 256> matching_shades(const Shades& own, const Shades& other) {
  std::array<std::size_t, 256> counts{};
  std::vector<std::uint8_t> ranked;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i] == 0 || other[i] == 0) continue;
    ++counts.at(other[i]);
    ranked.push_back(own[i]);
  }
  std::ranges::sort(ranked);
  std::array<std::uint8_t, 256> shades{};
  for (std::size_t shade = 1, below = 0; shade < shades.size(); below += counts.at(shade++)) {
    shades.at(shade) = ranked.empty() ? static_cast<std::uint8_t>(shade)
                                      : ranked[std::min(below + counts.at(shade) / 2, ranked.size() - 1)];
  }
  return shades;
}

/// The fixed image in green and the moving one in magenta, so that they are grey where they agree. The upper row is
/// before the registration, and the lower one after.
AnyImage overlay_of(const AnyImage& fixed, const AnyImage& moving, const Transform& before, const Transform& after) {
  AnyImage overlay(fixed.context(), overlay_info(fixed.info()));
  const AnyImage green = picture_of(fixed, {});
  const auto colours = overlay.overwrite<std::uint8_t>();
  auto* next = colours.begin();
  for (const Transform& transform : {before, after}) {
    const AnyImage warped =
        resample(moving, {.transform = transform, .like = fixed.grid(), .default_value = NAN, .require_overlap = false},
                 {.type = PixelType::float32, .notify = [](const Notice&) {}});
    const auto own = green.read<std::uint8_t>();
    const auto other = picture_of(warped, {}).read<std::uint8_t>();
    const std::array<std::uint8_t, 256> shades = matching_shades(own, other);
    for (std::size_t i = 0; i < own.size(); ++i)
      next = std::ranges::copy(std::array{shades.at(other[i]), own[i], shades.at(other[i])}, next).out;
  }
  return overlay;
}

void register_files(RegisterArguments& arguments, Run& run) {
  const AnyImage fixed = run.open(arguments.fixed);
  const AnyImage moving = run.open_input(arguments.moving);
  arguments.flags.read_files(run);
  const RegisterOptions& options = arguments.options;
  const bool is_linear = std::ranges::count(options.stages, Stage::deformable) == 0;
  const TransformOutput output(run, arguments.output, fixed.grid(), is_linear);
  std::optional<TransformOutput> inverse;
  if (!arguments.inverse.empty()) inverse.emplace(run, arguments.inverse, moving.grid(), is_linear);
  if (!arguments.warped.empty()) run.check_writable({fixed.grid(), moving.type()}, arguments.warped);
  if (!arguments.preview.empty()) run.check_writable(overlay_info(fixed.info()), arguments.preview);

  // All is computed before anything is written, so that an error leaves no file.
  Registration found;
  Transform back;
  const AnyImage warped = run.compute([&](const Call& call) {
    found = register_images(fixed, moving, options, call);
    if (inverse) back = invert(found.transform);
    if (arguments.warped.empty()) return AnyImage(fixed);
    return resample(moving, {.transform = found.transform, .like = fixed.grid()}, {.notify = call.notify});
  });
  output.save(found.transform);
  if (inverse) inverse->save(back);
  if (!arguments.warped.empty()) run.save(warped, arguments.warped);
  if (!arguments.preview.empty())
    run.save(overlay_of(fixed, moving, options.initial, found.transform), arguments.preview);
  report_registration(found, run);
}

}  // namespace

Parameter stages_parameter(std::vector<Stage>& stages) {
  static const auto& names = detail::stage_names;
  std::vector<std::string_view> usual(stages.size());
  std::ranges::transform(stages, usual.begin(), [&](Stage stage) { return names.at(static_cast<std::size_t>(stage)); });
  const auto take = [&stages](std::string_view text) {
    std::vector<std::string> words;
    parse(text, words);
    stages.clear();
    for (const std::string& word : words) {
      const auto index = std::ranges::find(names, word) - names.begin();
      if (index == std::ssize(names))
        throw UsageError(fmt::format("\"{}\" is none of {}", word, fmt::join(names, ", ")));
      stages.push_back(static_cast<Stage>(index));
    }
  };
  return {"--stages", "LIST",
          fmt::format("Some of {}, in that order [{}]", fmt::join(names, ", "), fmt::join(usual, ",")), take};
}

Command register_command() {
  const auto arguments = std::make_shared<RegisterArguments>();
  const std::vector<Parameter> own{
      file_parameter("FIXED", "The image that stays in place", arguments->fixed),
      file_parameter("OUT", "The transform to write: .tfm, .mat or .h5, or an image for its displacement field",
                     arguments->output),
      {"--moving", "FILE", "The image to bring onto the fixed one", into(arguments->moving), true},
      stages_parameter(arguments->options.stages),
      {"--warped", "OUT", "Write the moving image, resampled onto the fixed one", into(arguments->warped)},
      {"--inverse", "OUT", "Write the inverse transform. As an image it is on the moving one's grid",
       into(arguments->inverse)},
      {"--preview", "OUT", "Draw both images, in green and magenta, before and after", into(arguments->preview)}};
  return {.parameters = own + arguments->flags.parameters(),
          .work = [arguments](Run& run) { register_files(*arguments, run); },
          .reads_images = true};
}

}  // namespace clvox::cli
