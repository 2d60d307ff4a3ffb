#pragma once

// ITK's regions as clvox's, which count from the first pixel of the largest possible region.

#include "clvox/itk/detail/device_image.hpp"
#include "plan/step.hpp"

namespace clvox_itk::detail {

using clvox::detail::Region;

/// @throws clvox::InvalidArgument if clvox has no such images.
clvox::ImageInfo info_of(const Pixels& pixels);

Region requested_region(const itk::DataObject& image);
Region buffered_region(const itk::DataObject& image);
void set_requested_region(itk::DataObject& image, const Region& region);
void set_buffered_region(itk::DataObject& image, const Region& region);

/// The pixels of an image's largest possible region, and of its requested one. 0 for what is no such image.
struct PixelCounts {
  double all;
  double requested;
  int axes;
};
PixelCounts pixel_counts(const itk::DataObject& object);

/// Whether both are images, and the requested region of `output` is the requested or the buffered one of `input`.
bool can_take_over(const itk::DataObject& input, const itk::DataObject& output, bool buffered);

/// A region as an image of its own, whose pixels keep their indices and places.
clvox::ImageInfo part_of(const clvox::ImageInfo& image, const Region& region);

/// Null unless the image is the output of a clvox filter.
inline Residence* residence_of(const itk::DataObject& image) {
  return dynamic_cast<Residence*>(const_cast<itk::DataObject*>(&image));
}

/// Sets an image's `stay` for as long as it lives, also if an update throws. The image may be null.
class StayMark {
 public:
  StayMark(Residence* image, bool stay) : image_(image, [](Residence* marked) { marked->stay = false; }) {
    if (image != nullptr) image->stay = stay;
  }

 private:
  std::unique_ptr<Residence, void (*)(Residence*)> image_;
};

}  // namespace clvox_itk::detail
