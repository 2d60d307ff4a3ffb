#pragma once

// The output of a clvox filter. Its pixels are either in ITK's container or on the device, never in both: a write by
// the CPU cannot be detected, so a second copy could go stale.

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "clvox/itk/detail/pixels.hpp"

namespace clvox_itk::detail {

class CLVOX_ITK_API Residence {
 public:
  bool on_device() const { return on_device_; }
  /// Brings the pixels to the host. Threads may call it at once.
  void fetch() const {
    if (on_device_) const_cast<Residence*>(this)->download();
  }
  /// `maker` is the filter that the report charges with a download.
  void keep(const clvox::Buffer& buffer, const char* maker);
  void drop();
  /// Null if they are on the host.
  std::shared_ptr<const clvox::Buffer> device_pixels() const;

  virtual std::uint64_t host_bytes() const = 0;  ///< What the buffered region takes.
  /// Makes the container hold the buffered region, with room for `growth` times as much.
  virtual void* allocate_host(double growth) = 0;
  virtual bool may_stay() const = 0;

  /// Set by a clvox filter for its own update of this image: the pixels need not come to the host.
  bool stay{};
  /// Set by a clvox filter that is being streamed: the size that its later chunks will request.
  std::optional<std::array<std::int64_t, 3>> later_request{};

 protected:
  virtual ~Residence() = default;

 private:
  void download();

  std::atomic<bool> on_device_{};
  mutable std::mutex mutex_;
  std::shared_ptr<const clvox::Buffer> buffer_;
  const char* maker_{};
};

template <class Image>
class DeviceImage final : public Image, public Residence {
 public:
  using Value = typename Image::InternalPixelType;

  static itk::DataObject::Pointer Make() {
    itk::DataObject::Pointer image = new DeviceImage;
    image->UnRegister();
    return image;
  }

  // Writers, CPU filters and Update() all come through here.
  void UpdateOutputData() override {
    Image::UpdateOutputData();
    if (!std::exchange(stay, false)) fetch();
  }

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#endif
  // NOLINTBEGIN(modernize-use-override): those of a VectorImage are not virtual.
  Value* GetBufferPointer() {
    fetch();
    return Image::GetBufferPointer();
  }
  const Value* GetBufferPointer() const {
    fetch();
    return Image::GetBufferPointer();
  }
  // NOLINTEND(modernize-use-override)
#ifdef __clang__
#pragma clang diagnostic pop
#endif

  // SetPixelContainer() and DisconnectPipeline() are not virtual, but end in this.
  void Modified() const override {
    if (on_device() && this->GetPixelContainer() != nullptr && this->GetPixelContainer()->Size() != 0) {
      const_cast<DeviceImage*>(this)->drop();
    }
    if (on_device() && this->GetSource().IsNull()) fetch();
    Image::Modified();
  }

  void Initialize() override {
    drop();
    Image::Initialize();
  }
  void Allocate(bool initialize) override {
    drop();
    Image::Allocate(initialize);
  }
  void Graft(const Image* image) override {
    if (image == nullptr) return;
    image->GetBufferPointer();  // Its container is taken without a virtual call.
    drop();
    Image::Graft(image);
  }

  std::uint64_t host_bytes() const override {
    return this->GetBufferedRegion().GetNumberOfPixels() * sizeof(Value) *
           (whole_pixels ? 1 : this->GetNumberOfComponentsPerPixel());
  }
  void* allocate_host(double growth) override {
    Image::Allocate(false);
    if (growth > 1) {
      auto& container = *this->GetPixelContainer();
      const auto size = container.Size();
      const auto roomy = static_cast<decltype(size)>(growth * static_cast<double>(size));
      if (roomy > container.Capacity() && !shares_host_memory()) {
        container.Initialize();  // Or Reserve() would copy it.
        container.Reserve(roomy);
        container.Reserve(size);
      }
    }
    return Image::GetBufferPointer();
  }
  // Even the iterators of a VectorImage reach its pixels without a virtual call.
  bool may_stay() const override { return whole_pixels && !shares_host_memory(); }

 protected:
  using Image::Graft;

 private:
  static constexpr bool whole_pixels = std::is_same_v<Value, typename Image::PixelType>;

  DeviceImage() = default;
  ~DeviceImage() override = default;

  /// Whether the container's memory is also another image's or the application's, who expect to find the result there.
  bool shares_host_memory() const {
    const auto* container = this->GetPixelContainer();
    return container->GetReferenceCount() > 1 || !container->GetContainerManageMemory();
  }
};

}  // namespace clvox_itk::detail
