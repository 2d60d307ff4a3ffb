#include <cstring>

#include "clvox/error.hpp"
#include "clvox/itk/convert.hpp"
#include "itk/ledger.hpp"
#include "itk/regions.hpp"

namespace clvox_itk::detail {
namespace {

// A buffer downloads only into its own host side, so the pixels first go to one whose host side is `target`.
void download_into(const clvox::Buffer& source, void* target) {
  if (source.current() == clvox::Current::device) {
    try {
      const clvox::Buffer wrapped = source.context().buffers().wrap(target, source.bytes());
      wrapped.copy_from(source);
      wrapped.read().close();
      return;
    } catch (const clvox::OutOfMemory&) {
      // The way through the host needs no room on the device.
    }
  }
  std::memcpy(target, source.read().data(), source.bytes());
}

}  // namespace

void Residence::keep(const clvox::Buffer& buffer, const char* maker) {
  const std::scoped_lock lock(mutex_);
  buffer_ = std::make_shared<clvox::Buffer>(buffer);
  maker_ = maker;
  on_device_ = true;
}

void Residence::drop() {
  const std::scoped_lock lock(mutex_);
  on_device_ = false;
  buffer_.reset();
}

std::shared_ptr<const clvox::Buffer> Residence::device_pixels() const {
  const std::scoped_lock lock(mutex_);
  return buffer_;
}

void Residence::download() {
  const std::scoped_lock lock(mutex_);
  if (!buffer_) return;
  with_itk_errors(maker_, [&] {
    const Stopwatch watch;
    require(host_bytes() == buffer_->bytes(), "its output's buffered region was changed while it was on the device");
    download_into(*buffer_, allocate_host(1));
    const double seconds = watch.seconds();
    record({.filter = maker_,
            .device = buffer_->context().device().name,
            .seconds = seconds,
            .downloads = 1,
            .transfer_seconds = seconds});
  });
  buffer_.reset();
  on_device_ = false;
}

clvox::AnyImage copy_to_clvox(const Pixels& image, const std::optional<clvox::Context>& context) {
  std::optional<clvox::AnyImage> copy;
  with_itk_errors("to_clvox", [&] {
    require(image.image != nullptr, "the image is null");
    auto& object = const_cast<itk::DataObject&>(*image.image);
    Residence* residence = residence_of(object);
    object.UpdateOutputInformation();
    object.PropagateRequestedRegion();
    {
      const StayMark mark(residence, resident());
      object.UpdateOutputData();
    }
    const clvox::ImageInfo info = part_of(info_of(image), buffered_region(object));
    const auto held = residence != nullptr ? residence->device_pixels() : nullptr;
    if (held && context.value_or(held->context()) == held->context()) {
      copy = clvox::AnyImage(*held, info).clone();
    } else {
      const clvox::Context target = context ? *context : default_context();
      copy = clvox::AnyImage(target.buffers().wrap(image.data(object), info.bytes()), info).clone();
    }
  });
  return *copy;
}

void copy_to_itk(const clvox::AnyImage& source, const Pixels& target, const std::function<void()>& allocate) {
  with_itk_errors("to_itk", [&] {
    auto& object = const_cast<itk::DataObject&>(*target.image);
    set_info(target, source.info());
    set_requested_region(object, clvox::detail::whole(source.grid()));
    set_buffered_region(object, clvox::detail::whole(source.grid()));
    allocate();
    download_into(source.buffer(), const_cast<void*>(target.data(object)));
  });
}

}  // namespace clvox_itk::detail
