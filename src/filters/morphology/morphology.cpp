#include "clvox/filters/morphology.hpp"

#include <algorithm>

#include "engines/common/pixel_range.hpp"
#include "engines/common/pixel_values.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/sliding/sliding.hpp"
#include "filters/morphology/family.hpp"
#include "image/checks.hpp"
#include "image/lengths.hpp"
#include "plan/graph.hpp"

namespace clvox {

using namespace detail;

namespace {

/// What sets one function apart from the others.
struct MorphologySteps {
  const char* name;
  Statistic first;
  bool goes_back{};  ///< Whether the opposite extreme follows.
  bool is_top_hat{};
};

constexpr MorphologySteps dilation{"dilate", Statistic::greatest};
constexpr MorphologySteps erosion{"erode", Statistic::least};
constexpr MorphologySteps opened{"opening", Statistic::least, true};
constexpr MorphologySteps closed{"closing", Statistic::greatest, true};
constexpr MorphologySteps white_hat{"white_top_hat", Statistic::least, true, true};
constexpr MorphologySteps black_hat{"black_top_hat", Statistic::greatest, true, true};

// With a safe border, the image between the two steps reaches a radius beyond the grid.
std::vector<Plan> sliding_extremes(const std::string& name, const MorphologySteps& sequence,
                                   const MorphologyOptions& options, const ImageInfo& input, bool safe_border,
                                   SlidingValues values) {
  require_scalar(name, input);
  Sliding filter{
      .statistic = sequence.first,
      .element = options.element,
      .radius = checked_radius(name, in_pixels(name + ": radius", options.radius, input), input.grid, options.element),
      .input = input,
      .output_type = input.type,
      .bounds = whole(input.grid),
      .values = values};
  const bool pads = sequence.goes_back && safe_border;
  Region between = filter.bounds;
  for (int axis = 0; axis < 3; ++axis) {
    // A larger box would meet the image in the same sets of pixels.
    const std::int64_t size = input.grid.size(axis);
    std::int64_t& radius = filter.radius.at(axis);
    if (options.element == StructuringElement::box) radius = std::min(radius, pads ? size / 2 : size - 1);
    if (size == 1 && !options.thin_is_border) radius = 0;
    if (pads) between = between.with(axis, -radius, size + 2 * radius);
  }
  std::vector<Plan> plans{sliding_plan(name, filter)};
  if (sequence.goes_back) {
    filter.statistic = sequence.first == Statistic::least ? Statistic::greatest : Statistic::least;
    filter.bounds = between;
    plans.push_back(sliding_plan(name, filter));
  }
  return plans;
}

// `formula` takes the input and what `inner` makes of it.
Plan with_input(const Plan& inner, const ImageInfo& input, PixelType type, Formula formula) {
  const Plan last = pointwise_plan(inner.name, {input, inner.outputs[0]}, type, std::move(formula));
  return joined(inner.name, {last, {Graph::input(0), Graph(inner, {Graph::input(0)})}});
}

Plan plan_of(const MorphologySteps& sequence, const MorphologyOptions& options, const ImageInfo& input,
             PixelType type) {
  std::vector<Plan> plans = sliding_extremes(sequence.name, sequence, options, input, true, SlidingValues::any);
  if (!sequence.is_top_hat) {
    if (type != input.type)
      plans.push_back(pointwise_plan(sequence.name, {input}, type, [](const auto& in) { return in[0]; }));
    return yielding(Outcome::picked, chain(sequence.name, std::move(plans)));
  }
  // Narrower integers are subtracted in 32 bits as it is.
  const PixelType wide = input.type == PixelType::int32 ? PixelType::int64 : input.type;
  const int above = sequence.first == Statistic::least ? 0 : 1;
  return with_input(chain(sequence.name, std::move(plans)), input, type,
                    [=](const auto& in) { return cast(in[above], wide) - cast(in[1 - above], wide); });
}

// The pixels in an order in which 0 is the least, so that a dilation spreads negative values too. from_rank() undoes
// it.
Expr to_rank(const Expr& value, PixelType type) {
  if (is_floating(type)) return where(value == 0 || isnan(value), -HUGE_VAL, value);
  return where(value == 0, pixel_value("", range_of(type).first, type), where(value < 0, value + 1, value));
}

Expr from_rank(const Expr& rank, PixelType type) {
  if (is_floating(type)) return where(rank == -HUGE_VAL, 0, rank);
  return where(rank == pixel_value("", range_of(type).first, type), 0, where(rank > 0, rank, rank - 1));
}

// Without a foreground value, the pixels that the object gains take theirs from the grayscale filter.
Plan spreading_plan(const std::string& name, const MorphologySteps& sequence, const MorphologyOptions& window,
                    const Expr& background, const ImageInfo& input, PixelType type) {
  std::vector<Plan> plans = sliding_extremes(name, sequence, window, input, true, SlidingValues::perhaps_two);
  const bool has_sign = range_of(input.type).first < 0;
  if (has_sign) {
    plans.insert(plans.begin(),
                 pointwise_plan(name, {input}, input.type, [=](const auto& in) { return to_rank(in[0], input.type); }));
  }
  return yielding(
      Outcome::picked,
      with_input(chain(name, std::move(plans)), input, type, [=, is_top_hat = sequence.is_top_hat](const auto& in) {
        const Expr spread = has_sign ? from_rank(in[1], input.type) : in[1];
        return is_top_hat ? where(!in[0] && spread, spread, background) : where(in[0], in[0], spread);
      }));
}

// The object is a mask of bytes, whose extremes are those of the grayscale filters.
Plan plan_of(const MorphologySteps& sequence, const BinaryMorphologyOptions& options, const ImageInfo& input,
             PixelType type) {
  const std::string name = std::string("binary_") + sequence.name;
  const MorphologyOptions window{in_pixels(name + ": radius", options.radius, input), options.element,
                                 options.thin_is_border};
  const bool grows = sequence.first == Statistic::greatest;
  const Expr background = pixel_value(name + ": background_value", options.background_value.value_or(0), input.type);
  if (grows && !options.foreground_value) return spreading_plan(name, sequence, window, background, input, type);

  std::optional<Expr> foreground;
  if (options.foreground_value) {
    const double value = *options.foreground_value;
    require(!std::isnan(value), name + ": foreground_value", value, "a number");
    foreground = pixel_value(name + ": foreground_value", *options.foreground_value, input.type);
  }
  const auto is_object = [foreground](const Expr& value) { return foreground ? value == *foreground : value != 0; };
  std::vector<Plan> plans = sliding_extremes(name, sequence, window, {input.grid, PixelType::uint8, input.components},
                                             grows, SlidingValues::zero_or_one);
  plans.insert(plans.begin(),
               pointwise_plan(name, {input}, PixelType::uint8, [=](const auto& in) { return is_object(in[0]); }));
  return yielding(Outcome::picked, with_input(chain(name, std::move(plans)), input, type,
                                              [=, is_top_hat = sequence.is_top_hat](const auto& in) {
                                                const Expr object = foreground.value_or(in[0]);
                                                if (is_top_hat)
                                                  return where(is_object(in[0]) != in[1], object, background);
                                                return where(in[1], object, where(is_object(in[0]), background, in[0]));
                                              }));
}

template <class Options>
AnyImage run(const MorphologySteps& sequence, const AnyImage& image, const Options& options, const Call& call) {
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    return plan_of(sequence, options, in[0].info(), type.value_or(in[0].type()));
  };
  return run_on_images(plan_for, {image}, call);
}

template <class Options>
BoundOptions bind_to(const MorphologySteps& sequence) {
  const auto options = std::make_shared<Options>();
  std::vector<Option> list{
      {"radius", &options->radius, "In pixels: one value, or one per axis. At most 512 for a ball or a cross", true,
       length_in(BareUnit::pixels, {"from 0 to 1000000", 0, 1e6})},
      {"element", Choice(&options->element, {"box", "ball", "cross"}), "The structuring element"}};
  if constexpr (std::is_same_v<Options, BinaryMorphologyOptions>) {
    list.push_back({"foreground_value", &options->foreground_value, "The object's value [all but 0]"});
    if (sequence.first == Statistic::least || sequence.is_top_hat) {
      list.push_back(
          {"background_value", &options->background_value,
           sequence.is_top_hat ? "For the pixels that are not marked [0]" : "For the pixels that it loses [0]"});
    }
  }
  // Only the filters with a safe border go beyond the image.
  const bool is_binary = std::is_same_v<Options, BinaryMorphologyOptions>;
  if (sequence.goes_back && !(is_binary && sequence.first == Statistic::least))
    list.push_back(thin_is_border_option(options->thin_is_border));
  return {list, [&sequence, options](const ImageInfo& input, std::optional<PixelType> type) {
            return plan_of(sequence, *options, input, type.value_or(input.type));
          }};
}

template <const MorphologySteps& Which>
BoundOptions grayscale() {
  return bind_to<MorphologyOptions>(Which);
}

template <const MorphologySteps& Which>
BoundOptions binary() {
  return bind_to<BinaryMorphologyOptions>(Which);
}

}  // namespace

AnyImage dilate(const AnyImage& image, const MorphologyOptions& options, const Call& call) {
  return run(dilation, image, options, call);
}

AnyImage erode(const AnyImage& image, const MorphologyOptions& options, const Call& call) {
  return run(erosion, image, options, call);
}

AnyImage opening(const AnyImage& image, const MorphologyOptions& options, const Call& call) {
  return run(opened, image, options, call);
}

AnyImage closing(const AnyImage& image, const MorphologyOptions& options, const Call& call) {
  return run(closed, image, options, call);
}

AnyImage white_top_hat(const AnyImage& image, const MorphologyOptions& options, const Call& call) {
  return run(white_hat, image, options, call);
}

AnyImage black_top_hat(const AnyImage& image, const MorphologyOptions& options, const Call& call) {
  return run(black_hat, image, options, call);
}

AnyImage binary_dilate(const AnyImage& image, const BinaryMorphologyOptions& options, const Call& call) {
  return run(dilation, image, options, call);
}

AnyImage binary_erode(const AnyImage& image, const BinaryMorphologyOptions& options, const Call& call) {
  return run(erosion, image, options, call);
}

AnyImage binary_opening(const AnyImage& image, const BinaryMorphologyOptions& options, const Call& call) {
  return run(opened, image, options, call);
}

AnyImage binary_closing(const AnyImage& image, const BinaryMorphologyOptions& options, const Call& call) {
  return run(closed, image, options, call);
}

AnyImage binary_white_top_hat(const AnyImage& image, const BinaryMorphologyOptions& options, const Call& call) {
  return run(white_hat, image, options, call);
}

AnyImage binary_black_top_hat(const AnyImage& image, const BinaryMorphologyOptions& options, const Call& call) {
  return run(black_hat, image, options, call);
}

std::vector<Operation> detail::morphology_operations() {
  return {
      {"dilate", "GrayscaleDilateImageFilter", "Take the greatest value nearby", grayscale<dilation>},
      {"erode", "GrayscaleErodeImageFilter", "Take the least value nearby", grayscale<erosion>},
      {"open",
       "GrayscaleMorphologicalOpeningImageFilter",
       "Remove small bright details",
       grayscale<opened>,
       "",
       {.name = "opening"}},
      {"close",
       "GrayscaleMorphologicalClosingImageFilter",
       "Remove small dark details",
       grayscale<closed>,
       "",
       {.name = "closing"}},
      {"white-top-hat", "WhiteTopHatImageFilter", "Keep only small bright details", grayscale<white_hat>},
      {"black-top-hat", "BlackTopHatImageFilter", "Keep only small dark details", grayscale<black_hat>},
      {"binary-dilate", "BinaryDilateImageFilter", "Grow an object", binary<dilation>},
      {"binary-erode", "BinaryErodeImageFilter", "Shrink an object", binary<erosion>},
      {"binary-open",
       "BinaryMorphologicalOpeningImageFilter",
       "Remove an object's thin parts",
       binary<opened>,
       "",
       {.name = "binary_opening"}},
      {"binary-close",
       "BinaryMorphologicalClosingImageFilter",
       "Fill an object's narrow gaps",
       binary<closed>,
       "",
       {.name = "binary_closing"}},
      {"binary-white-top-hat", "", "Mark an object's thin parts", binary<white_hat>},
      {"binary-black-top-hat", "", "Mark an object's narrow gaps", binary<black_hat>},
  };
}

}  // namespace clvox
