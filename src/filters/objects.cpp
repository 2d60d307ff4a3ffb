#include "filters/label_slots.hpp"
#include "filters/masks.hpp"
#include "filters/pixel_range.hpp"
#include "filters/segmentation.hpp"

namespace clvox {

using namespace detail;

namespace {

std::uint64_t forest_and_masks(const ImageInfo& input, int masks) {
  return Forest::scratch(input.grid) + masks * MaskLayout(input.grid).bytes();
}

struct Removal {
  std::string name;
  bool fully_connected;
  bool labeled;
  std::optional<int> minimum_size;  ///< Unset: objects go if they are on the border.
};

void remove_labels(const Removal& removal, Sweeps& sweeps) {
  LabelSlots slots(removal.name, sweeps,
                   removal.minimum_size ? LabelSlots::Count::all_pixels : LabelSlots::Count::border_pixels);
  slots.assign([&](std::size_t place) {
    const std::int64_t pixels = slots.labels()[place].pixels;
    return cl_uint{removal.minimum_size ? pixels >= *removal.minimum_size : pixels == 0};
  });
  slots.draw_labels();
}

void remove_connected(const Removal& removal, Sweeps& sweeps) {
  const Masks masks(sweeps);
  const Argument zero = zero_of(sweeps.input().type());
  const Buffer objects = masks.where_not(zero);
  const Forest forest(masks, objects, removal.fully_connected);
  masks.replace(removal.minimum_size ? forest.with_fewer(*removal.minimum_size, objects)
                                     : forest.with_at_least(1, masks.border()),
                zero);
}

Plan removal_plan(const Removal& removal, const ImageInfo& input, std::optional<PixelType> asked,
                  const ForcedShape& shape) {
  const auto enqueue = [removal](Sweeps& sweeps) {
    (removal.labeled ? remove_labels : remove_connected)(removal, sweeps);
  };
  const std::uint64_t scratch = removal.labeled ? LabelSlots::scratch(input) : forest_and_masks(input, 3);
  return whole_image_plan({removal.name, input, input.type, scratch, removal.labeled ? 3 : 8, enqueue}, asked, shape);
}

// The plateaus that are regional maxima: see kernels/filters/maxima.cl.
Buffer mask_of_maxima(const RegionalMaximaOptions& options, const Masks& masks) {
  Sweeps& sweeps = masks.sweeps();
  const Piece& in = sweeps.input();
  const auto kernel = [&](std::string_view name) { return masks.piece_kernel("maxima.cl", name, in.type()); };
  const cl_int full{options.fully_connected};
  const double lowest = is_floating(in.type()) ? -HUGE_VAL : range_of(in.type()).first;
  const Buffer flat = sweeps.step().scratch(sizeof(cl_uint));
  const Buffer summits = masks.allocate();
  const Buffer ties = masks.allocate();
  const Buffer leaks = masks.allocate();
  sweeps.launch(kernel("set_flat"), 1, {flat}, cl_uint{!options.flat_is_maximum});
  masks.over_pieces(kernel("find_summits"), {summits, ties}, reads(in), full, pixel_argument("", lowest, in.type()),
                    updates(flat));
  masks.over_pieces(kernel("find_leaks"), {leaks}, reads(in), full, reads(summits), reads(ties), reads(flat));
  return Forest(masks, summits, options.fully_connected).with_fewer(1, leaks);
}

template <class Options>
std::vector<Field> removal_fields(Options& options) {
  std::vector<Field> fields{connectivity_field(options),
                            {"labeled", &options.labeled, "An object is all the pixels of one value"}};
  if constexpr (requires { options.minimum_size; }) {
    fields.insert(fields.begin(), {"minimum_size", &options.minimum_size, "Objects of fewer pixels go", true});
  }
  return fields;
}

std::vector<Field> hole_fields(FillHolesOptions& options) {
  return {{"foreground_value", &options.foreground_value, "The value of objects [the type's greatest]"},
          connectivity_field(options)};
}

std::vector<Field> maxima_fields(RegionalMaximaOptions& options) {
  return {connectivity_field(options),
          {"flat_is_maximum", &options.flat_is_maximum, "An image of one value is all maximum"},
          {"foreground_value", &options.foreground_value, "For the maxima [the type's greatest]"},
          {"background_value", &options.background_value, "For the rest"}};
}

}  // namespace

Plan detail::remove_small_objects_plan(const RemoveSmallObjectsOptions& options, const ImageInfo& input,
                                       std::optional<PixelType> asked, const ForcedShape& shape) {
  require_minimum_size("remove_small_objects", options.minimum_size);
  return removal_plan({"remove_small_objects", options.fully_connected, options.labeled, options.minimum_size}, input,
                      asked, shape);
}

Plan detail::remove_border_objects_plan(const RemoveBorderObjectsOptions& options, const ImageInfo& input,
                                        std::optional<PixelType> asked, const ForcedShape& shape) {
  return removal_plan({"remove_border_objects", options.fully_connected, options.labeled, {}}, input, asked, shape);
}

Plan detail::fill_holes_plan(const FillHolesOptions& options, const ImageInfo& input, std::optional<PixelType> asked,
                             const ForcedShape& shape) {
  const Argument foreground = pixel_or_greatest("fill_holes: foreground_value", options.foreground_value, input.type);
  const auto enqueue = [=](Sweeps& sweeps) {
    const Masks masks(sweeps);
    const Forest background(masks, masks.where_not(foreground), options.fully_connected);
    masks.replace(background.with_fewer(1, masks.border()), foreground);
  };
  return whole_image_plan({"fill_holes", input, input.type, forest_and_masks(input, 3), 8, enqueue}, asked, shape);
}

Plan detail::regional_maxima_plan(const RegionalMaximaOptions& options, const ImageInfo& input,
                                  std::optional<PixelType> asked, const ForcedShape& shape) {
  const PixelType type = asked.value_or(PixelType::uint8);
  const Argument inside = pixel_or_greatest("regional_maxima: foreground_value", options.foreground_value, type);
  const Argument outside = pixel_argument("regional_maxima: background_value", options.background_value, type);
  const auto enqueue = [=](Sweeps& sweeps) {
    const Masks masks(sweeps);
    masks.draw(mask_of_maxima(options, masks), inside, outside);
  };
  const std::uint64_t scratch = forest_and_masks(input, 4) + sizeof(cl_uint);
  return whole_image_plan({"regional_maxima", input, type, scratch, 9, enqueue}, type, shape);
}

AnyImage remove_small_objects(const AnyImage& image, const RemoveSmallObjectsOptions& options, const Call& call) {
  return execute_sweeping(remove_small_objects_plan, image, options, call);
}

AnyImage remove_border_objects(const AnyImage& image, const RemoveBorderObjectsOptions& options, const Call& call) {
  return execute_sweeping(remove_border_objects_plan, image, options, call);
}

AnyImage fill_holes(const AnyImage& image, const FillHolesOptions& options, const Call& call) {
  return execute_sweeping(fill_holes_plan, image, options, call);
}

AnyImage regional_maxima(const AnyImage& image, const RegionalMaximaOptions& options, const Call& call) {
  return execute_sweeping(regional_maxima_plan, image, options, call);
}

std::vector<Operation> detail::object_operations() {
  return {{"remove-small-objects", "BinaryShapeOpeningImageFilter", "Set small objects to 0",
           [] { return sweeping_settings(remove_small_objects_plan, removal_fields<RemoveSmallObjectsOptions>); }},
          {"remove-border-objects", "BinaryShapeOpeningImageFilter", "Set the objects on the image's border to 0",
           [] { return sweeping_settings(remove_border_objects_plan, removal_fields<RemoveBorderObjectsOptions>); }},
          {"fill-holes", "BinaryFillholeImageFilter", "Fill the background that does not reach the border",
           [] { return sweeping_settings(fill_holes_plan, hole_fields); }},
          {"regional-maxima", "RegionalMaximaImageFilter", "Mark the plateaus that have no greater neighbour",
           [] { return sweeping_settings(regional_maxima_plan, maxima_fields); }}};
}

}  // namespace clvox
