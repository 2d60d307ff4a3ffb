#include "runtime/memory/texture_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/device_access.hpp"
#include "runtime/memory/memory_sources.hpp"

namespace clvox::detail {
namespace {

constexpr std::array<std::size_t, 3> corner{};

cl_mem_object_type type_of(const TextureLayout& layout) {
  return layout.axes == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
}

cl_image_format format_of(const TextureLayout& layout) {
  const cl_channel_order order = layout.components == 1 ? CL_R : layout.components == 2 ? CL_RG : CL_RGBA;
  return {order, layout.channel};
}

void check_size(const DeviceInfo& device, const TextureLayout& layout) {
  const auto limit = [&](cl_device_info key) {
    return query<std::size_t>("clGetDeviceInfo", opencl().clGetDeviceInfo, device.id, key);
  };
  const auto limits = layout.axes == 2
                          ? std::vector{limit(CL_DEVICE_IMAGE2D_MAX_WIDTH), limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT)}
                          : std::vector{limit(CL_DEVICE_IMAGE3D_MAX_WIDTH), limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                                        limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)};
  const std::span size(layout.size.data(), limits.size());
  if (!std::equal(size.begin(), size.end(), limits.begin(), std::less_equal())) {
    throw InvalidArgument(fmt::format("texture: the image is {} pixels, but textures on {} go up to {}",
                                      fmt::join(size, " x "), device.name, fmt::join(limits, " x ")));
  }
}

bool supports(const ContextState& context, const TextureLayout& layout) {
  const auto list = [&](cl_uint room, cl_image_format* formats, cl_uint* count) {
    check(opencl().clGetSupportedImageFormats(context.handle.get(), CL_MEM_READ_ONLY, type_of(layout), room, formats,
                                              count),
          "clGetSupportedImageFormats");
  };
  cl_uint count = 0;
  list(0, nullptr, &count);
  std::vector<cl_image_format> formats(count);
  if (count != 0) list(count, formats.data(), nullptr);
  const auto is_wanted = [wanted = format_of(layout)](const cl_image_format& format) {
    return format.image_channel_order == wanted.image_channel_order &&
           format.image_channel_data_type == wanted.image_channel_data_type;
  };
  return std::any_of(formats.begin(), formats.end(), is_wanted);
}

// OpenCL promises only images of four components, so fewer may have to be padded.
TextureLayout stored_layout(const ContextState& context, const TextureLayout& wanted) {
  if (!context.device.has_images) {
    throw InvalidArgument(fmt::format("texture: {} has no textures; pass the image itself", context.device.name));
  }
  check_size(context.device, wanted);
  TextureLayout layout = wanted;
  for (const int components : {wanted.components, 4}) {
    layout.components = components;
    if (supports(context, layout)) return layout;
  }
  throw InvalidArgument(
      fmt::format("texture: {} has no {}D textures of {}", context.device.name, layout.axes, name_of(layout.type)));
}

std::uint64_t pixel_count(const TextureLayout& layout) { return layout.size[0] * layout.size[1] * layout.size[2]; }

// Enqueues a command that reads all of one buffer's device side and overwrites another's.
void copy(const QueueState& queue, BufferState& from, BufferState& to, std::string_view call, const Events& after,
          const Enqueue& enqueue) {
  Command command{
      .name = "copy to texture", .call = call, .kind = CommandKind::copy, .bytes = from.bytes, .after = after};
  const DeviceAccess access(from.context, {{&from, Access::read}, {&to, Access::overwrite}}, command.name);
  command.uses = access.uses();
  from.context->timeline.submit(queue, command, enqueue);
  access.commit();
}

Block image_block(cl_context context, const TextureLayout& layout) {
  const cl_image_format format = format_of(layout);
  cl_image_desc description{};
  description.image_type = type_of(layout);
  description.image_width = layout.size[0];
  description.image_height = layout.size[1];
  description.image_depth = layout.size[2];
  cl_int status = CL_SUCCESS;
  cl_mem image = opencl().clCreateImage(context, CL_MEM_READ_ONLY, &format, &description, nullptr, &status);
  return created_block(image, status, "clCreateImage");
}

}  // namespace

TextureState::TextureState(const Buffer& pixels, const TextureLayout& wanted, cl_addressing_mode addressing,
                           cl_filter_mode filter)
    : source(pixels),
      layout(stored_layout(*Internal::state(pixels)->context, wanted)),
      storage(pixels.context().buffers().allocate(pixel_count(layout) * layout.components * size_of(layout.type))) {
  BufferState& image = *Internal::state(storage);
  cl_context context = image.context->handle.get();
  cl_int status = CL_SUCCESS;
  sampler = Owned(opencl().clCreateSampler(context, CL_FALSE, addressing, filter, &status));
  check(status, "clCreateSampler");

  image.check_fits_device();
  const Shape shape{type_of(layout), layout.size[0], layout.size[1], layout.size[2], layout.channel};
  image.device =
      image.context->device_pool.take(image.bytes, shape, [&](auto) { return image_block(context, layout); });
}

// A copy of the source whose pixels are padded to the texture's number of components.
Buffer TextureState::padded(const QueueState& queue, const Events& after) const {
  Buffer wide = source.context().buffers().allocate(storage.bytes());
  BufferState& from = *Internal::state(source);
  BufferState& to = *Internal::state(wide);
  const std::array<std::size_t, 3> rows{from.bytes / pixel_count(layout), pixel_count(layout), 1};
  copy(queue, from, to, "clEnqueueCopyBufferRect", after, [&](cl_command_queue on, WaitList list, cl_event* end) {
    return opencl().clEnqueueCopyBufferRect(on, from.device->memory, to.device->memory, corner.data(), corner.data(),
                                            rows.data(), rows[0], 0, to.bytes / rows[1], 0, list.count, list.events,
                                            end);
  });
  return wide;
}

void TextureState::refresh(const QueueState& queue, const Command& reader) {
  const std::scoped_lock lock(mutex_);
  BufferState& original = *Internal::state(source);
  BufferState& image = *Internal::state(storage);
  std::unique_lock asking(original.mutex);
  original.check_access(Access::read, reader.name);
  const std::uint64_t version = original.version;
  const bool exposed = original.exposed();
  asking.unlock();
  Timeline& timeline = image.context->timeline;
  const bool spoilt = timeline.failed(timeline.conflicts(image.device->hazards, Access::read));
  if (copied_version_ == version && !exposed && !spoilt) return;

  // The timeline does not see the application's own writes, so the copy waits for what the reader was told to wait for.
  const Events after = exposed ? reader.after : Events();
  const Buffer pixels = source.bytes() == storage.bytes() ? source : padded(queue, after);
  BufferState& from = *Internal::state(pixels);
  copy(queue, from, image, "clEnqueueCopyBufferToImage", after, [&](cl_command_queue on, WaitList list, cl_event* end) {
    return opencl().clEnqueueCopyBufferToImage(on, from.device->memory, image.device->memory, 0, corner.data(),
                                               layout.size.data(), list.count, list.events, end);
  });
  copied_version_ = version;
}

}  // namespace clvox::detail
