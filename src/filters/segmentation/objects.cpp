#include "clvox/filters/objects.hpp"

#include "engines/common/margins.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/labels/label_launcher.hpp"
#include "engines/labels/label_passes.hpp"
#include "engines/labels/masks.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

std::uint64_t selection_scratch(const Region& region) { return Forest::scratch(region, 3); }

// Gives the image with `value` where the mask is not 0.
Graph replaced(const std::string& name, const AnyImage& image, const Graph& mask, const Expr& value) {
  const auto formula = [value](const auto& in) { return where(in[1], value, in[0]); };
  return {pointwise_plan(name, {image.info(), mask.info()}, image.type(), formula), {image, mask}};
}

LabelSlots::Count border_count(bool thin_is_border) {
  return thin_is_border ? LabelSlots::Count::border_and_thin_pixels : LabelSlots::Count::border_pixels;
}

struct Removal {
  std::string name;
  bool fully_connected;
  bool labeled;
  std::optional<int> minimum_size;  ///< Unset: objects go if they are on the border.
  bool thin_is_border{};

  LabelSlots::Count counted() const {
    return minimum_size ? LabelSlots::Count::all_pixels : border_count(thin_is_border);
  }
  bool keeps(std::int64_t pixels) const { return minimum_size ? pixels >= *minimum_size : pixels == 0; }
};

void remove_labels(const Removal& removal, LabelLauncher& launcher) {
  LabelSlots slots(removal.name, launcher, removal.counted());
  slots.assign([&](std::size_t place) { return cl_uint{removal.keeps(slots.labels()[place].pixels)}; });
  slots.draw_labels();
}

Graph remove_in_passes(const Removal& removal, const std::vector<AnyImage>& inputs, const Call& call) {
  const AnyImage& image = inputs[0];
  const LabelPasses run{removal.name, image.context(), call};
  if (removal.labeled) {
    LabelValues kept;
    for (const LabelSize& size : run.sizes(image, removal.counted()))
      kept[size.label] = removal.keeps(size.pixels) ? 1 : 0;
    return run.kept(image, or_zero(std::move(kept)));
  }
  const JoinedObjects objects(run, image, zero_of(image.type()), removal.fully_connected);
  const Graph going = objects.with_fewer(removal.minimum_size.value_or(1), objects.sizes(removal.counted()),
                                         removal.minimum_size.has_value());
  return replaced(removal.name, image, going, cast(0, image.type()));
}

void remove_connected(const Removal& removal, LabelLauncher& launcher) {
  const Masks masks(launcher);
  const Argument zero = zero_of(launcher.input().type());
  const Buffer objects = masks.where_not(zero);
  const Forest forest(masks, objects, removal.fully_connected);
  masks.replace(removal.minimum_size ? forest.with_fewer(*removal.minimum_size, objects)
                                     : forest.with_at_least(1, masks.border(removal.thin_is_border)),
                zero);
}

Plan removal_plan(const Removal& removal, const ImageInfo& input, std::optional<PixelType> requested) {
  const auto enqueue = [removal](LabelLauncher& launcher) {
    (removal.labeled ? remove_labels : remove_connected)(removal, launcher);
  };
  const auto scratch = [labeled = removal.labeled, type = input.type](const Region& region) {
    return labeled ? LabelSlots::scratch(type, region) : selection_scratch(region);
  };
  return yielding(Outcome::picked,
                  whole_image_plan({removal.name, input, input.type, scratch, removal.labeled ? 3 : 12, enqueue},
                                   std::bind_front(remove_in_passes, removal), requested));
}

Graph holes_in_passes(const FillHolesOptions& options, const std::vector<AnyImage>& inputs, const Call& call) {
  const AnyImage& image = inputs[0];
  const std::optional<PixelValue>& foreground = options.foreground_value;
  const Expr value = pixel_value("", foreground.value_or(0), image.type());
  const auto is_background = [=](const auto& in) { return foreground ? in[0] != value : in[0] == value; };
  const JoinedObjects background(
      {"fill_holes", image.context(), call},
      {pointwise_plan("fill_holes", {image.info()}, PixelType::uint8, is_background), {image}},
      zero_of(PixelType::uint8), options.fully_connected);
  const std::vector<std::int64_t> on_border = background.sizes(border_count(options.thin_is_border));
  const Graph holes = background.with_fewer(1, on_border);
  if (foreground) return replaced("fill_holes", image, holes, value);
  const auto filled = [](const auto& in) { return where(in[1], in[2], in[0]); };
  return {pointwise_plan("fill_holes", {image.info(), holes.info(), image.info()}, image.type(), filled),
          {image, holes, background.values_before(image)}};
}

/// The two masks of kernels/filters/segmentation/maxima.cl. The plateaus of summits without a leak are the regional
/// maxima.
struct Plateaus {
  Buffer summits, leaks;
};

Plateaus find_plateaus(const RegionalMaximaOptions& options, const Masks& masks) {
  LabelLauncher& launcher = masks.launcher();
  const Piece& in = launcher.input();
  const auto kernel = [&](std::string_view name) {
    return masks.piece_kernel("filters/segmentation/maxima.cl", name, in.type());
  };
  const cl_int full{options.fully_connected};
  const double lowest = is_floating(in.type()) ? -HUGE_VAL : range_of(in.type()).first;
  const Buffer flat = launcher.step().scratch(sizeof(cl_uint));
  const Buffer summits = masks.allocate();
  const Buffer ties = masks.allocate();
  const Buffer leaks = masks.allocate();
  launcher.launch(kernel("set_flat"), 1, {flat}, cl_uint{!options.flat_is_maximum});
  masks.over_pieces(kernel("find_summits"), {summits, ties}, reads(in), full, pixel_argument("", lowest, in.type()));
  if (!options.flat_is_maximum) {
    constexpr cl_uint each = 256;
    const MaskLayout& layout = masks.layout();
    launcher.launch(kernel("clear_flat"), divide_up(layout.words, each), {}, layout, reads(summits), each,
                    updates(flat));
  }
  masks.over_pieces(kernel("find_leaks"), {leaks}, reads(in), full, reads(summits), reads(ties), reads(flat));
  return {summits, leaks};
}

// One of those masks, as bytes. A leak depends on the summits beside it, and so on pixels two away.
Graph plateau_image(const AnyImage& image, bool fully_connected, Buffer Plateaus::*mask) {
  const auto enqueue = [=](LabelLauncher& launcher) {
    const Masks masks(launcher);
    masks.draw(find_plateaus({fully_connected}, masks).*mask, pixel_argument("", 1, PixelType::uint8),
               zero_of(PixelType::uint8));
  };
  const auto scratch = [](const Region& region) { return 3 * MaskLayout(region).bytes() + sizeof(cl_uint); };
  const auto on_block = [=](const ImageInfo& block) {
    return piecewise_plan({"regional_maxima", block, PixelType::uint8, scratch, 4, enqueue});
  };
  return {tiled_with_margin(image.info(), {2, 2, 2}, on_block), {image}};
}

Graph maxima_in_passes(const RegionalMaximaOptions& options, PixelType type, const std::vector<AnyImage>& inputs,
                       const Call& call) {
  const AnyImage& image = inputs[0];
  const auto all = LabelSlots::Count::all_pixels;
  const JoinedObjects plateaus({"regional_maxima", image.context(), call},
                               plateau_image(image, options.fully_connected, &Plateaus::summits),
                               zero_of(PixelType::uint8), options.fully_connected);
  auto leaks = plateaus.sizes(all, plateau_image(image, options.fully_connected, &Plateaus::leaks));
  if (!options.flat_is_maximum && plateaus.count() == 1 && plateaus.sizes(all)[1] == image.grid().count()) leaks[1] = 1;
  const Graph maxima = plateaus.with_fewer(1, leaks);
  const auto marks = [inside = pixel_value("", options.foreground_value.value_or(default_mark(type)), type),
                      outside = pixel_value("", options.background_value, type)](const auto& in) {
    return where(in[0], inside, outside);
  };
  return {pointwise_plan("regional_maxima", {maxima.info()}, type, marks), {maxima}};
}

template <class Options>
std::vector<Option> removal_options(Options& options) {
  std::vector<Option> list{connectivity_option(options),
                           {"labeled", &options.labeled, "An object is all the pixels of one value"}};
  if constexpr (requires { options.minimum_size; }) {
    list.insert(list.begin(),
                {"minimum_size", &options.minimum_size, "Objects of fewer pixels become 0", true, minimum_sizes});
  } else {
    list.push_back(thin_is_border_option(options.thin_is_border));
  }
  return list;
}

std::vector<Option> hole_options(FillHolesOptions& options) {
  return {{"foreground_value", &options.foreground_value, "The value of objects [all but 0]"},
          connectivity_option(options),
          thin_is_border_option(options.thin_is_border),
          apart_option(options)};
}

std::vector<Option> maxima_options(RegionalMaximaOptions& options) {
  return {connectivity_option(options),
          {"flat_is_maximum", &options.flat_is_maximum, "An image of one value is all maximum"},
          {"foreground_value", &options.foreground_value, "For the maxima [the type's greatest; 1 for reals]"},
          {"background_value", &options.background_value, "For the pixels that are no maxima"}};
}

Plan remove_small_objects_plan(const RemoveSmallObjectsOptions& options, const ImageInfo& input,
                               std::optional<PixelType> requested) {
  require_minimum_size("remove_small_objects", options.minimum_size);
  return removal_plan({"remove_small_objects", options.fully_connected, options.labeled, options.minimum_size}, input,
                      requested);
}

Plan remove_border_objects_plan(const RemoveBorderObjectsOptions& options, const ImageInfo& input,
                                std::optional<PixelType> requested) {
  return removal_plan({"remove_border_objects", options.fully_connected, options.labeled, {}, options.thin_is_border},
                      input, requested);
}

Plan all_holes_plan(const FillHolesOptions& options, const ImageInfo& input, std::optional<PixelType> requested) {
  const Argument value =
      pixel_argument("fill_holes: foreground_value", options.foreground_value.value_or(0), input.type);
  const auto enqueue = [=](LabelLauncher& launcher) {
    const Masks masks(launcher);
    const Forest background(masks, options.foreground_value ? masks.where_not(value) : masks.where_equal(value),
                            options.fully_connected);
    const Buffer holes = background.with_fewer(1, masks.border(options.thin_is_border));
    options.foreground_value ? masks.replace(holes, value) : background.fill_from_before(holes);
  };
  return yielding(Outcome::picked, whole_image_plan({"fill_holes", input, input.type, selection_scratch, 12, enqueue},
                                                    std::bind_front(holes_in_passes, options), requested));
}

// When all holes are filled, those that touch several labels have a part of some outline.
Graph holes_within_one_label(const FillHolesOptions& options, const AnyImage& labels, const Call& call) {
  const std::string name = "fill_holes";
  const ImageInfo& info = labels.info();
  const AnyImage filled = execute(all_holes_plan(options, info, {}), labels.context(), {labels}, call);
  const auto classify = [](const auto& in) { return where(in[0] == 0, (in[1] != 0) + (in[2] != 0), 0); };
  const Graph outlines(outlines_plan(name, info, options.fully_connected), {filled});
  const Graph classes(pointwise_plan(name, {info, info, info}, PixelType::uint8, classify), {labels, filled, outlines});
  const Graph shared(marked_objects_plan(name, info.grid, options.fully_connected, PixelType::uint8), {classes});
  return replaced(name, filled, execute(shared, labels.context(), call), cast(0, info.type));
}

Plan fill_holes_plan(const FillHolesOptions& options, const ImageInfo& input, std::optional<PixelType> requested) {
  if (!options.labeled || options.foreground_value) return all_holes_plan(options, input, requested);
  const auto passes = [options](const std::vector<AnyImage>& inputs, const Call& call) {
    return holes_within_one_label(options, inputs[0], call);
  };
  return converted(only_in_passes(all_holes_plan(options, input, {}), passes), requested);
}

Plan regional_maxima_plan(const RegionalMaximaOptions& options, const ImageInfo& input,
                          std::optional<PixelType> requested) {
  const PixelType type = requested.value_or(PixelType::uint8);
  const Argument inside =
      pixel_argument("regional_maxima: foreground_value", options.foreground_value.value_or(default_mark(type)), type);
  const Argument outside = pixel_argument("regional_maxima: background_value", options.background_value, type);
  const auto enqueue = [=](LabelLauncher& launcher) {
    const Masks masks(launcher);
    const Plateaus plateaus = find_plateaus(options, masks);
    masks.draw(Forest(masks, plateaus.summits, options.fully_connected).with_fewer(1, plateaus.leaks), inside, outside);
  };
  const auto scratch = [](const Region& region) { return selection_scratch(region) + sizeof(cl_uint); };
  return yielding(Outcome::mask,
                  fitting_its_type(whole_image_plan({"regional_maxima", input, type, scratch, 13, enqueue},
                                                    std::bind_front(maxima_in_passes, options, type), type)));
}

}  // namespace

AnyImage remove_small_objects(const AnyImage& image, const RemoveSmallObjectsOptions& options, const Call& call) {
  return run_filter(remove_small_objects_plan, options, image, call);
}

AnyImage remove_border_objects(const AnyImage& image, const RemoveBorderObjectsOptions& options, const Call& call) {
  return run_filter(remove_border_objects_plan, options, image, call);
}

AnyImage fill_holes(const AnyImage& image, const FillHolesOptions& options, const Call& call) {
  return run_filter(fill_holes_plan, options, image, call);
}

AnyImage regional_maxima(const AnyImage& image, const RegionalMaximaOptions& options, const Call& call) {
  return run_filter(regional_maxima_plan, options, image, call);
}

std::vector<Operation> detail::object_operations() {
  return {{"remove-small-objects", "BinaryShapeOpeningImageFilter", "Set small objects to 0",
           [] { return bind_options(remove_small_objects_plan, removal_options<RemoveSmallObjectsOptions>); },
           "mask.mha out.mha --minimum-size 20"},
          {"remove-border-objects", "BinaryShapeOpeningImageFilter", "Set the objects on the image's border to 0",
           [] { return bind_options(remove_border_objects_plan, removal_options<RemoveBorderObjectsOptions>); }},
          {"fill-holes", "BinaryFillholeImageFilter", "Fill the background that does not reach the border",
           [] { return bind_options(fill_holes_plan, hole_options); }},
          {"regional-maxima", "RegionalMaximaImageFilter", "Mark the plateaus that have no greater neighbour",
           [] { return bind_options(regional_maxima_plan, maxima_options); }}};
}

}  // namespace clvox
