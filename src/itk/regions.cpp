#include "itk/regions.hpp"

#include <fmt/core.h>

#include "clvox/itk/detail/job.hpp"
#include "engines/sampling/output_blocks.hpp"

namespace clvox_itk::detail {
namespace {

/// Calls `action` with the object as an itk::ImageBase. False if it is none, or has more than three axes.
template <class Action>
bool if_image(const itk::DataObject& object, const Action& action) {
  const auto attempt = [&](auto* image) {
    if (image != nullptr) action(*image);
    return image != nullptr;
  };
  auto* any = const_cast<itk::DataObject*>(&object);
  return attempt(dynamic_cast<itk::ImageBase<3>*>(any)) || attempt(dynamic_cast<itk::ImageBase<2>*>(any)) ||
         attempt(dynamic_cast<itk::ImageBase<1>*>(any));
}

template <class Action>
void as_image(const itk::DataObject& object, const Action& action) {
  require(if_image(object, action), "an image has more than three axes");
}

template <unsigned Axes>
Region relative(const itk::ImageBase<Axes>& image, const itk::ImageRegion<Axes>& region) {
  Region result;
  for (unsigned axis = 0; axis < Axes; ++axis) {
    result.start.at(axis) = region.GetIndex(axis) - image.GetLargestPossibleRegion().GetIndex(axis);
    result.size.at(axis) = static_cast<std::int64_t>(region.GetSize(axis));
  }
  return result;
}

template <unsigned Axes>
itk::ImageRegion<Axes> absolute(const itk::ImageBase<Axes>& image, const Region& region) {
  itk::ImageRegion<Axes> result;
  for (unsigned axis = 0; axis < Axes; ++axis) {
    result.SetIndex(axis, region.start.at(axis) + image.GetLargestPossibleRegion().GetIndex(axis));
    result.SetSize(axis, region.size.at(axis));
  }
  return result;
}

}  // namespace

clvox::Grid grid_of(const itk::DataObject& image) {
  std::optional<clvox::Grid> grid;
  as_image(image, [&](const auto& base) {
    const auto& all = base.GetLargestPossibleRegion();
    const auto& direction = base.GetDirection().GetVnlMatrix();
    grid.emplace(std::vector<std::int64_t>(all.GetSize().begin(), all.GetSize().end()),
                 clvox::GridOptions{.spacing = numbers(base.GetSpacing()),
                                    .origin = numbers(base.GetOrigin()),
                                    .direction = Numbers(direction.begin(), direction.end()),
                                    .start = std::vector<std::int64_t>(all.GetIndex().begin(), all.GetIndex().end())});
  });
  return *grid;
}

void set_grid(itk::DataObject& image, const clvox::Grid& grid) {
  as_image(image, [&]<unsigned Axes>(itk::ImageBase<Axes>& base) {
    if (grid.axes() != Axes) {
      throw clvox::InvalidArgument(fmt::format("the grid has {} axes but ITK's image has {}", grid.axes(), Axes));
    }
    itk::ImageRegion<Axes> all;
    auto spacing = base.GetSpacing();
    auto origin = base.GetOrigin();
    auto direction = base.GetDirection();
    for (int axis = 0; axis < grid.axes(); ++axis) {
      all.SetIndex(axis, grid.start(axis));
      all.SetSize(axis, grid.size(axis));
      spacing[axis] = grid.spacing(axis);
      origin[axis] = grid.origin(axis);
      for (int row = 0; row < grid.axes(); ++row) direction(row, axis) = grid.direction(row, axis);
    }
    base.SetLargestPossibleRegion(all);
    base.SetSpacing(spacing);
    base.SetOrigin(origin);
    base.SetDirection(direction);
  });
}

clvox::ImageInfo info_of(const Pixels& pixels) {
  require(pixels.image != nullptr, "an input is missing, or is a constant");
  require(pixels.type.has_value(), "clvox has no such pixels");
  clvox::ImageInfo info{grid_of(*pixels.image), *pixels.type};
  as_image(*pixels.image, [&](const auto& base) { info.components = base.GetNumberOfComponentsPerPixel(); });
  require(info.components > 0, "an image has no components");
  return info;
}

void set_info(const Pixels& image, const clvox::ImageInfo& info) {
  set_grid(const_cast<itk::DataObject&>(*image.image), info.grid);
  as_image(*image.image, [&](auto& base) { base.SetNumberOfComponentsPerPixel(info.components); });
  if (const clvox::ImageInfo held = info_of(image); held.type != info.type || held.components != info.components) {
    throw clvox::InvalidArgument(fmt::format("the pixels are {} x {} but those of ITK's image are {} x {}",
                                             info.components, name_of(info.type), held.components, name_of(held.type)));
  }
}

Region requested_region(const itk::DataObject& image) {
  Region region;
  as_image(image, [&](const auto& base) { region = relative(base, base.GetRequestedRegion()); });
  return region;
}

Region buffered_region(const itk::DataObject& image) {
  Region region;
  as_image(image, [&](const auto& base) { region = relative(base, base.GetBufferedRegion()); });
  return region;
}

void set_requested_region(itk::DataObject& image, const Region& region) {
  as_image(image, [&](auto& base) { base.SetRequestedRegion(absolute(base, region)); });
}

void set_buffered_region(itk::DataObject& image, const Region& region) {
  as_image(image, [&](auto& base) { base.SetBufferedRegion(absolute(base, region)); });
}

PixelCounts pixel_counts(const itk::DataObject& object) {
  PixelCounts counts{};
  if_image(object, [&](const auto& base) {
    counts = {static_cast<double>(base.GetLargestPossibleRegion().GetNumberOfPixels()),
              static_cast<double>(base.GetRequestedRegion().GetNumberOfPixels()),
              static_cast<int>(base.ImageDimension)};
  });
  return counts;
}

bool can_take_over(const itk::DataObject& input, const itk::DataObject& output, bool buffered) {
  bool same = false;
  if_image(input, [&]<class Base>(const Base& from) {
    const auto* to = dynamic_cast<const Base*>(&output);
    same = to != nullptr && from.GetLargestPossibleRegion() == to->GetLargestPossibleRegion() &&
           (buffered ? from.GetBufferedRegion() : from.GetRequestedRegion()) == to->GetRequestedRegion();
  });
  return same;
}

clvox::ImageInfo part_of(const clvox::ImageInfo& image, const Region& region) {
  clvox::detail::GridParts parts(image.grid);
  parts.size = region.size;
  for (int axis = 0; axis < 3; ++axis) parts.start.at(axis) += region.start.at(axis);
  return {parts.grid(), image.type, image.components};
}

}  // namespace clvox_itk::detail
