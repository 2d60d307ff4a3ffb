#include "clvox/filters/labels.hpp"

#include <algorithm>

#include "engines/common/pixel_range.hpp"
#include "engines/labels/label_launcher.hpp"
#include "engines/labels/label_order.hpp"
#include "engines/labels/label_passes.hpp"
#include "engines/labels/masks.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

// Beyond this, the host takes longer to sort labels than the device takes for its launches.
constexpr std::size_t most_sorted_on_host = 4096;

// The greatest label that a type tells from the next.
double greatest_label(PixelType type) { return type == PixelType::float32 ? 1 << 24 : range_of(type).second; }

void require_label_room(std::string_view caller, std::uint64_t labels, PixelType type) {
  if (static_cast<double>(labels) > greatest_label(type)) {
    throw InvalidArgument(fmt::format("{}: there are {} labels but {} holds only {}; ask for a wider type", caller,
                                      labels, name_of(type), greatest_label(type)));
  }
}

// Puts the labels that are kept first, in their new order, and returns how many they are.
template <class Label>
std::size_t rank_labels(std::vector<Label>& labels, const RelabelOptions& options, PixelType type) {
  const auto kept_end = std::partition(labels.begin(), labels.end(), [&](const Label& label) {
    return label.pixels >= static_cast<cl_uint>(options.minimum_size);
  });
  const auto kept = static_cast<std::size_t>(kept_end - labels.begin());
  require_label_room("relabel", kept, type);
  std::sort(labels.begin(), kept_end, [&](const Label& a, const Label& b) {
    return options.sort_by_size && a.pixels != b.pixels ? a.pixels > b.pixels : a.label < b.label;
  });
  return kept;
}

Plan connected_components_plan(const ConnectedComponentsOptions& options, const ImageInfo& input,
                               std::optional<PixelType> requested) {
  const PixelType type = requested.value_or(PixelType::uint32);
  if (options.labeled) {
    const auto check = [type](std::uint64_t parts) { require_label_room("connected_components", parts, type); };
    return yielding(Outcome::labels, fitting_its_type(label_parts_plan(options.fully_connected, input, type, check)));
  }
  const bool surely_fits = static_cast<double>(input.grid.count()) <= greatest_label(type);
  const auto enqueue = [=](LabelLauncher& launcher) {
    const Masks masks(launcher);
    const Forest forest(masks, masks.where_not(zero_of(input.type)), options.fully_connected);
    const Buffer objects = forest.number();
    if (!surely_fits) require_label_room("connected_components", objects.read<cl_uint>()[0], type);
    forest.draw();
  };
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    const JoinedObjects objects({"connected_components", inputs[0].context(), call}, inputs[0], zero_of(input.type),
                                options.fully_connected);
    require_label_room("connected_components", objects.count(), type);
    return objects.numbers(type);
  };
  const auto scratch = [](const Region& region) { return Forest::scratch(region, 1) + sizeof(cl_uint); };
  return yielding(Outcome::labels, fitting_its_type(whole_image_plan(
                                       {"connected_components", input, type, scratch, 13, enqueue}, passes, type)));
}

Plan relabel_plan(const RelabelOptions& options, const ImageInfo& input, std::optional<PixelType> requested) {
  require_minimum_size("relabel", options.minimum_size);
  const PixelType type = requested.value_or(PixelType::uint32);
  const auto enqueue = [=](LabelLauncher& launcher) {
    LabelSlots slots("relabel", launcher, LabelSlots::Count::all_pixels);
    if (slots.size() > LabelSlots::first_slots || slots.labels().size() > most_sorted_on_host) {
      require_label_room("relabel", number_in_order(slots, options.minimum_size, options.sort_by_size), type);
    } else {
      const std::size_t kept = rank_labels(slots.labels(), options, type);
      slots.assign([&](std::size_t place) { return static_cast<cl_uint>(place < kept ? place + 1 : 0); });
    }
    slots.draw_values();
  };
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    const LabelPasses run{"relabel", inputs[0].context(), call};
    std::vector<LabelSize> labels = run.sizes(inputs[0], LabelSlots::Count::all_pixels);
    const std::size_t kept = rank_labels(labels, options, type);
    LabelValues ranks;
    for (std::size_t place = 0; place < kept; ++place) ranks[labels[place].label] = static_cast<cl_uint>(place + 1);
    return run.values(inputs[0], type, or_zero(std::move(ranks)));
  };
  const auto scratch = [labels = input.type](const Region& region) {
    return LabelSlots::scratch(labels, region) + label_order_scratch(labels, region);
  };
  return yielding(Outcome::labels,
                  fitting_its_type(whole_image_plan({"relabel", input, type, scratch, 3, enqueue}, passes, type)));
}

}  // namespace

AnyImage connected_components(const AnyImage& image, const ConnectedComponentsOptions& options, const Call& call) {
  return run_filter(connected_components_plan, options, image, call);
}

AnyImage relabel(const AnyImage& labels, const RelabelOptions& options, const Call& call) {
  return run_filter(relabel_plan, options, labels, call);
}

std::vector<Operation> detail::label_operations() {
  return {{"label",
           "ConnectedComponentImageFilter",
           "Number the connected objects of pixels that are not 0",
           [] {
             return bind_options(connected_components_plan, [](auto& options) {
               return std::vector{connectivity_option(options), apart_option(options)};
             });
           },
           "mask.mha labels.mha --fully-connected",
           {.name = "connected_components"}},
          {"relabel",
           "RelabelComponentImageFilter",
           "Number labels by falling size",
           [] {
             return bind_options(relabel_plan, [](auto& options) {
               return std::vector<Option>{{"minimum_size", &options.minimum_size,
                                           "Labels of fewer pixels become background", false, minimum_sizes},
                                          {"sort_by_size", &options.sort_by_size,
                                           "The largest comes first; otherwise the labels keep their order"}};
             });
           },
           "labels.mha sorted.mha --minimum-size 20",
           {.input = "labels"}}};
}

}  // namespace clvox
