#include "image/doubles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "clvox/error.hpp"
#include "runtime/memory/host_access.hpp"
#include "runtime/memory/stored_buffers.hpp"

namespace clvox::detail {
namespace {

/// Shows a buffer of doubles as floats.
class NarrowingStore : public Store {
 public:
  explicit NarrowingStore(Buffer doubles) : doubles_(std::move(doubles)) {
    if (const auto store = store_of(doubles_)) chunking_ = store->chunking();
    if (chunking_) chunking_->pixel_bytes /= 2;
  }

  std::optional<Chunking> chunking() const override { return chunking_; }

  void read(std::uint64_t offset, std::span<std::byte> bytes) override {
    constexpr std::size_t cached_bytes = 1 << 20;
    while (!bytes.empty()) {
      // Chunks are read in one go, so that each is unpacked once.
      const std::size_t count = chunking_ ? bytes.size() : std::min(bytes.size(), cached_bytes);
      const std::uint64_t skipped = offset % sizeof(float);
      const std::uint64_t values = (skipped + count + sizeof(float) - 1) / sizeof(float);
      const std::vector<float> floats = floats_in({.offset = offset - skipped, .run = values * sizeof(float)});
      std::memcpy(bytes.data(), std::as_bytes(std::span(floats)).data() + skipped, count);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

  void read_box(const Box& box, std::span<std::byte> bytes) override {
    std::memcpy(bytes.data(), floats_in(box).data(), bytes.size());
  }

  // Writing a buffer leaves its source alone.
  void write(std::uint64_t /*offset*/, std::span<const std::byte> /*bytes*/) override {
    throw std::logic_error("narrowed doubles are only read");
  }

 private:
  std::vector<float> floats_in(const Box& box) const {
    std::vector<double> values(box.bytes() / sizeof(float));
    const Box wide{2 * box.offset, 2 * box.run, box.rows, 2 * box.row_stride, box.slices, 2 * box.slice_stride};
    detail::read_box(doubles_, wide, std::as_writable_bytes(std::span(values)));
    std::vector<float> floats(values.size());
    std::ranges::transform(values, floats.begin(), [](double value) { return static_cast<float>(value); });
    return floats;
  }

  Buffer doubles_;
  std::optional<Chunking> chunking_;
};

AnyImage as_narrowed(const AnyImage& image) {
  ImageInfo info = image.info();
  info.type = PixelType::float32;
  const Buffer floats = buffer_from(image.context(), info.bytes(), std::make_shared<NarrowingStore>(image.buffer()));
  // What is in memory stays in memory, so that it is not taken for a file and cut into tiles.
  if (!store_of(image.buffer())) static_cast<void>(floats.read<float>());
  return {floats, info};
}

/// Of an image's finite values.
struct RoundingLoss {
  double least{INFINITY};
  double greatest{-INFINITY};
  double largest{};  ///< The most that rounding to float32 moves one.
};

RoundingLoss rounding_loss_of(const AnyImage& image) {
  RoundingLoss all;
  std::mutex mutex;
  read_in_chunks(image.buffer(), [&](std::uint64_t /*offset*/, std::span<const std::byte> bytes) {
    RoundingLoss part;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(double)) {
      double value = 0;
      std::memcpy(&value, &bytes[at], sizeof value);
      if (!std::isfinite(value)) continue;
      const double moved = std::abs(value) > FLT_MAX ? HUGE_VAL : std::abs(value - static_cast<float>(value));
      part = {std::min(part.least, value), std::max(part.greatest, value), std::max(part.largest, moved)};
    }
    const std::scoped_lock lock(mutex);
    all = {std::min(all.least, part.least), std::max(all.greatest, part.greatest), std::max(all.largest, part.largest)};
  });
  return all;
}

}  // namespace

bool lacks_doubles_for(const AnyImage& image) {
  return image.type() == PixelType::float64 && !image.context().device().has_doubles;
}

AnyImage computable(const AnyImage& image, const Call& call) {
  if (!lacks_doubles_for(image)) return image;
  call.after.wait();
  return as_narrowed(image);
}

std::optional<AnyImage> computable(const std::optional<AnyImage>& image, const Call& call) {
  return image ? std::optional(computable(*image, call)) : std::nullopt;
}

AnyImage computable_within(std::string_view caller, double tolerance, const AnyImage& image, const Call& call) {
  if (!lacks_doubles_for(image)) return image;
  call.after.wait();
  const RoundingLoss loss = rounding_loss_of(image);
  const double range = loss.least < loss.greatest ? loss.greatest - loss.least : std::abs(loss.greatest);
  if (std::isinf(loss.largest) || loss.largest > tolerance * range) {
    throw InvalidArgument(fmt::format(
        "{}: {} cannot compute with float64, and float32 is too coarse for values from {} to {}; choose another "
        "device, such as the CPU, or shift and scale the values first",
        caller, image.context().device().product, loss.least, loss.greatest));
  }
  return as_narrowed(image);
}

bool narrow_doubles(std::vector<AnyImage>& inputs, PixelType result, const Call& call) {
  if (result == PixelType::float64 || std::ranges::none_of(inputs, lacks_doubles_for)) return false;
  if (result != PixelType::float32 && lacks_doubles_for(inputs.front())) return false;
  for (AnyImage& input : inputs) input = computable(input, call);
  return true;
}

}  // namespace clvox::detail
