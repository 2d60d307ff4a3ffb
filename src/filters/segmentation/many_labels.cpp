// Filters that change the shapes of many labels at once, and keep them apart.

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "binding/function.hpp"
#include "clvox/filters/labels.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/common/margins.hpp"
#include "engines/labels/label_launcher.hpp"
#include "engines/neighbourhood/neighbourhood.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "image/lengths.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox {

using namespace detail;

namespace {

Neighbourhood label_neighbourhood(std::string_view kernel, const ImageInfo& labels, const Index& radius) {
  const std::string_view flag = opencl_name(unsigned_type(labels.type)).substr(1);
  return {.file = "filters/segmentation/label_neighbours.cl",
          .kernel = kernel,
          .radius = radius,
          .value = labels.type,
          .defines = {{"FLAG_T", flag}}};
}

Plan label_outlines_plan(const LabelOutlinesOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  return with_labels_in(type, outlines_plan("label_outlines", input, options.fully_connected));
}

constexpr ValueRange majority_radii{"from 0 to 15", 0, 15};

std::vector<Option> majority_options(MajorityOptions& options) {
  return {{"radius", &options.radius, "In pixels: one value, or one per axis", false,
           length_in(BareUnit::pixels, majority_radii)}};
}

Plan majority_plan(const MajorityOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  const std::string what = "majority_filter: radius";
  check_ranges("majority_filter", options, majority_options);
  require_scalar("majority_filter", input);
  const auto given = per_axis(what, in_pixels(what, options.radius, input), input.grid.axes(), 0, majority_radii);
  Neighbourhood filter = label_neighbourhood("majority", input, {});
  filter.work = 4;
  for (int axis = 0; axis < 3; ++axis) {
    filter.radius.at(axis) = input.grid.size(axis) > 1 ? given.at(axis) : 0;
    filter.work *= static_cast<double>(filter.radius.at(axis) + 1);  // A larger box has more labels.
  }
  return with_labels_in(type, yielding(Outcome::picked, neighbourhood_plan("majority_filter", filter, input, input)));
}

std::vector<Option> erode_labels_options(ErodeLabelsOptions& options) {
  return {{"radius", &options.radius, "In pixels: one value, or one per axis", false, pixels_from_0},
          {"element", Choice(&options.element, {"box", "ball", "cross"}), "The shape that must fit into a label"}};
}

Plan erode_labels_plan(const ErodeLabelsOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  check_ranges("erode_labels", options, erode_labels_options);
  require_scalar("erode_labels", input);
  const auto if_equal = [](const auto& in) { return where(in[0] == in[1], in[0], cast(0, in[0].type())); };
  const Plan kept = yielding(Outcome::picked, pointwise_plan("erode_labels", {input, input}, input.type, if_equal));
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    const MorphologyOptions element{options.radius, options.element};
    return Graph(kept, {erode(inputs[0], element, call), dilate(inputs[0], element, call)});
  };
  return with_labels_in(type, only_in_passes(kept, passes));
}

std::vector<Option> expand_options(ExpandLabelsOptions& options) {
  return {{"distance", &options.distance, "How far the labels grow [a pixel of the finest spacing]", true,
           millimetres_from_0}};
}

// `spacing` and `limit` are squares, in units of the finest spacing.
void expand_in_block(const std::array<double, 3>& spacing, double limit, LabelLauncher& launcher) {
  const Region& region = launcher.region();
  std::vector<int> axes{0};
  for (const int axis : {1, 2}) {
    if (region.size.at(axis) > 1) axes.push_back(axis);
  }
  const int piece = launcher.for_cpu() ? 64 : 1;
  Buffer labels = launcher.input().buffer();
  Buffer squares = labels;
  for (const int axis : axes) {
    const bool last = axis == axes.back();
    const Buffer next = last ? launcher.output().buffer() : launcher.step().scratch(launcher.output().buffer().bytes());
    const Buffer next_squares = launcher.step().scratch((last ? 1 : region.count()) * sizeof(cl_float));
    const Kernel kernel =
        launcher.kernel("filters/segmentation/expand_labels.cl", "expand_along",
                        {{"T", launcher.input().type()}, {"PIECE", piece}, {"FIRST", axis == 0}, {"LAST", last}});
    const cl_int4 size{{static_cast<cl_int>(region.size[0]), static_cast<cl_int>(region.size[1]),
                        static_cast<cl_int>(region.size[2]), axis}};
    launcher.launch(kernel, divide_up(region.size[0], piece) * region.size[1] * region.size[2], {next, next_squares},
                    reads(labels), reads(squares), size, static_cast<cl_float>(spacing.at(axis)),
                    static_cast<cl_float>(limit));
    labels = next;
    squares = next_squares;
  }
}

Plan expand_labels_plan(const ExpandLabelsOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  check_ranges("expand_labels", options, expand_options);
  const double unit = least_spacing(input.grid);
  const double reach = options.distance ? one_length("expand_labels: distance", *options.distance, input) / unit : 1;
  // Rounding must not lose the pixels that lie just at the distance.
  const double limit = std::min(reach * reach * (1 + 0x1p-21), 1e37);
  std::array<double, 3> spacing{};
  Index margin{};
  for (int axis = 0; axis < 3; ++axis) {
    spacing.at(axis) = std::clamp(std::pow(input.grid.spacing(axis) / unit, 2), 1.0, 1e18);
    margin.at(axis) =
        std::llround(std::min(std::sqrt(limit / spacing.at(axis)) + 0.5, static_cast<double>(input.grid.size(axis))));
  }
  const auto scratch = [bytes = size_of(input.type) + sizeof(cl_float)](const Region& region) {
    return region.count() * bytes * (region.size[2] > 1 ? 2 : 1) + sizeof(cl_float);
  };
  Plan plan = tiled_with_margin(input, margin, [=](const ImageInfo& block) {
    return piecewise_plan(
        {"expand_labels", block, input.type, scratch, 3, std::bind_front(expand_in_block, spacing, limit)});
  });
  return with_labels_in(type, yielding(Outcome::picked, std::move(plan)));
}

constexpr std::size_t most_voters = 32;

std::vector<Option> voting_options(LabelVotingOptions& options) {
  return {{"undecided_value", &options.undecided_value,
           "For pixels where labels tie [that of the first image among them]"}};
}

Expr most_voted(const std::optional<Expr>& undecided, const std::vector<Expr>& in) {
  std::vector<Expr> votes;
  for (const Expr& label : in) {
    votes.emplace_back(0);
    for (const Expr& other : in) votes.back() = votes.back() + (label == other);
  }
  Expr winner = in[0];
  Expr most = votes[0];
  for (std::size_t i = 1; i < in.size(); ++i) {
    winner = where(votes[i] > most, in[i], winner);
    most = maximum(most, votes[i]);
  }
  if (!undecided) return winner;
  Expr leaders = 0;
  for (const Expr& each : votes) leaders = leaders + (each == most);
  return where(leaders > most, *undecided, winner);
}

Plan voting_plan(const LabelVotingOptions& options, const std::vector<ImageInfo>& inputs,
                 std::optional<PixelType> type) {
  require(!inputs.empty() && inputs.size() <= most_voters, "label_voting: the number of images", inputs.size(),
          "from 1 to 32");
  for (const ImageInfo& input : inputs) {
    require(input.type == inputs[0].type, "label_voting: the type of a later image", name_of(input.type),
            fmt::format("{}, as the first's", name_of(inputs[0].type)));
  }
  std::optional<Expr> undecided;
  if (options.undecided_value)
    undecided = pixel_value("label_voting: undecided_value", *options.undecided_value, inputs[0].type);
  const Plan plan = pointwise_plan("label_voting", inputs, inputs[0].type, std::bind_front(most_voted, undecided));
  return converted(yielding(Outcome::picked, plan), type);
}

BoundOptions bind_voting() {
  const auto given = std::make_shared<std::pair<LabelVotingOptions, std::array<std::optional<AnyImage>, 4>>>();
  auto& others = given->second;
  return {{{"second", &others.at(0), "Other labels on the same grid", true},
           {"third", &others.at(1), "A third image"},
           {"fourth", &others.at(2), "A fourth image"},
           {"fifth", &others.at(3), "A fifth image; C++ and Python take up to 32"},
           voting_options(given->first)[0]},
          [given](const ImageInfo& input, std::optional<PixelType> type) {
            std::vector<ImageInfo> inputs{input};
            for (const auto& image : given->second) {
              if (image) inputs.push_back(image->info());
            }
            return voting_plan(given->first, inputs, type);
          }};
}

constexpr std::string_view voting_summary = "Give each pixel the label that most images have there";

}  // namespace

Plan detail::outlines_plan(const std::string& name, const ImageInfo& labels, bool fully_connected) {
  require_scalar(name, labels);
  Index radius = whole(labels.grid).size;
  for (std::int64_t& each : radius) each = each > 1 ? 1 : 0;
  Neighbourhood filter = label_neighbourhood("label_outlines", labels, radius);
  filter.unrolled = true;
  filter.arguments = [fully_connected](Step&, PixelType) { return arguments(cl_int{fully_connected}); };
  return yielding(Outcome::picked, neighbourhood_plan(name, filter, labels, labels));
}

AnyImage label_outlines(const AnyImage& labels, const LabelOutlinesOptions& options, const Call& call) {
  return run_filter(label_outlines_plan, options, labels, call);
}

AnyImage majority_filter(const AnyImage& labels, const MajorityOptions& options, const Call& call) {
  return run_filter(majority_plan, options, labels, call);
}

AnyImage erode_labels(const AnyImage& labels, const ErodeLabelsOptions& options, const Call& call) {
  return run_filter(erode_labels_plan, options, labels, call);
}

AnyImage expand_labels(const AnyImage& labels, const ExpandLabelsOptions& options, const Call& call) {
  return run_filter(expand_labels_plan, options, labels, call);
}

AnyImage label_voting(const std::vector<AnyImage>& images, const LabelVotingOptions& options, const Call& call) {
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    std::vector<ImageInfo> inputs;
    inputs.reserve(in.size());
    for (const AnyImage& image : in) inputs.push_back(image.info());
    return voting_plan(options, inputs, type);
  };
  return run_on_images(plan_for, images, call);
}

std::vector<Operation> detail::many_labels_operations() {
  return {{"label-outlines",
           "LabelContourImageFilter",
           "Keep the pixels of each label that touch another value",
           [] {
             return bind_options(label_outlines_plan,
                                 [](auto& options) { return std::vector{connectivity_option(options)}; });
           },
           "",
           {.input = "labels"}},
          {"erode-labels",
           "",
           "Shrink each label from the background and from the others",
           [] { return bind_options(erode_labels_plan, erode_labels_options); },
           "labels.mha out.mha --radius 2",
           {.input = "labels"}},
          {"expand-labels",
           "",
           "Give the background within a distance the nearest label",
           [] { return bind_options(expand_labels_plan, expand_options); },
           "labels.mha out.mha --distance 5px",
           {.input = "labels"}},
          {"majority",
           "",
           "Take the commonest label of the box around each pixel",
           [] { return bind_options(majority_plan, majority_options); },
           "",
           {.name = "majority_filter", .input = "labels"}},
          {"label-voting",
           "LabelVotingImageFilter",
           voting_summary,
           bind_voting,
           "a.mha out.mha --second b.mha --third c.mha",
           {.generated = false}}};
}

Operation detail::label_voting_function() {
  return {.itk_name = "LabelVotingImageFilter",
          .summary = voting_summary,
          .bind = [] { return bind_function(label_voting, voting_options); },
          .function = {.name = "label_voting"},
          .inputs = {{"images", ValueType::images}}};
}

}  // namespace clvox
