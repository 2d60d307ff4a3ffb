#include "runtime/programs/binding.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/texture_state.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::detail {
namespace {

std::string declaration(const Parameter& parameter) {
  std::string_view qualifiers;
  if (parameter.kind == Parameter::Kind::memory) qualifiers = parameter.read_only ? "global const " : "global ";
  if (parameter.kind == Parameter::Kind::local) qualifiers = "local ";
  if (parameter.kind == Parameter::Kind::image && !parameter.read_only) qualifiers = "write_only ";
  return fmt::format("{}{} {}", qualifiers, parameter.type, parameter.name);
}

std::string parameter_list(const KernelState& kernel) {
  if (!kernel.signature) return {};
  std::string list;
  for (const Parameter& parameter : *kernel.signature)
    list.append(list.empty() ? "" : ", ").append(declaration(parameter));
  return " (" + list + ")";
}

}  // namespace

bool Binding::fits(const Parameter& parameter, const Argument& argument) {
  const bool same_element = !parameter.element || !argument.element_ || parameter.element == argument.element_;
  switch (parameter.kind) {
    case Parameter::Kind::memory:
      return argument.kind_ == Argument::Kind::memory && same_element &&
             (!parameter.read_only || argument.access_ == Access::read);
    case Parameter::Kind::local: return argument.kind_ == Argument::Kind::local && same_element;
    case Parameter::Kind::image:
      return argument.kind_ == Argument::Kind::image && parameter.read_only &&
             parameter.type.ends_with(argument.value_);
    case Parameter::Kind::sampler: return argument.kind_ == Argument::Kind::sampler;
    case Parameter::Kind::value: break;
  }
  if (argument.kind_ != Argument::Kind::value) return false;
  // The type of a struct or a typedef cannot be checked. The driver checks its size.
  if (!parameter.element) return true;
  return parameter.element == argument.element_ &&
         argument.value_.size() == parameter.lanes * size_of(*parameter.element);
}

std::string Binding::describe(const Argument& argument) {
  const std::string_view element = argument.element_ ? opencl_name(*argument.element_) : "bytes";
  switch (argument.kind_) {
    case Argument::Kind::memory:
      return fmt::format("a buffer of {} to be {}", element, argument.access_ == Access::read ? "read" : "written");
    case Argument::Kind::local: return fmt::format("local memory of {}", element);
    case Argument::Kind::image: return fmt::format("a texture's {}", argument.value_);
    case Argument::Kind::sampler: return "a texture's sampler";
    case Argument::Kind::value: break;
  }
  if (!argument.element_) return fmt::format("a struct of {} bytes", argument.value_.size());
  const std::size_t lanes = argument.value_.size() / size_of(*argument.element_);
  return fmt::format("a value of type {}{}", element, lanes == 1 ? "" : std::to_string(lanes));
}

void Binding::check(const KernelState& kernel, const Arguments& arguments, const DeviceInfo& device) {
  if (arguments.size() != kernel.parameter_count) {
    throw InvalidArgument(fmt::format("kernel {} takes {} arguments{} but was given {}", kernel.name,
                                      kernel.parameter_count, parameter_list(kernel), arguments.size()));
  }
  std::uint64_t local_bytes = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    local_bytes += arguments[i].local_bytes_;
    if (kernel.signature && !fits((*kernel.signature)[i], arguments[i])) {
      throw InvalidArgument(fmt::format("kernel {}: parameter {} is \"{}\" but was given {}", kernel.name, i + 1,
                                        declaration((*kernel.signature)[i]), describe(arguments[i])));
    }
  }
  if (local_bytes + kernel.own_local_bytes > device.local_memory) {
    throw InvalidArgument(fmt::format("kernel {} needs {} of local memory but {} has {}", kernel.name,
                                      readable_bytes(local_bytes + kernel.own_local_bytes), device.name,
                                      readable_bytes(device.local_memory)));
  }
}

std::vector<DeviceAccess::Claim> Binding::claims(const Arguments& arguments) {
  std::vector<DeviceAccess::Claim> claims;
  claims.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    if (argument.buffer_) claims.push_back({Internal::state(*argument.buffer_).get(), argument.access_});
  }
  return claims;
}

void Binding::set(const KernelState& kernel, const Arguments& arguments) {
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    const auto set_to = [&](std::size_t size, const void* value) {
      return opencl().clSetKernelArg(kernel.handle.get(), i, size, value);
    };
    cl_int status = CL_SUCCESS;
    if (argument.buffer_) {
      status = set_to(sizeof(cl_mem), &Internal::state(*argument.buffer_)->device->memory);
    } else if (argument.kind_ == Argument::Kind::sampler) {
      cl_sampler sampler = argument.texture_->sampler.get();
      status = set_to(sizeof(cl_sampler), &sampler);
    } else if (argument.kind_ == Argument::Kind::local) {
      status = set_to(argument.local_bytes_, nullptr);
    } else {
      status = set_to(argument.value_.size(), argument.value_.data());
    }
    if (status == CL_INVALID_ARG_SIZE || status == CL_INVALID_ARG_VALUE) {
      throw InvalidArgument(fmt::format("kernel {}{}: parameter {} does not take {} of that size", kernel.name,
                                        parameter_list(kernel), i + 1, describe(argument)));
    }
    detail::check(status, "clSetKernelArg");
  }
}

Arguments Binding::texture(const std::shared_ptr<TextureState>& texture) {
  Arguments pair{{Argument::Kind::image, {}}, {Argument::Kind::sampler, {}}};
  pair[0].buffer_ = texture->storage;
  pair[0].access_ = Access::read;
  pair[0].value_ = texture->layout.axes == 2 ? "image2d_t" : "image3d_t";
  pair[0].texture_ = pair[1].texture_ = texture;
  return pair;
}

void Binding::refresh_textures(const Arguments& arguments, const ContextPtr& context, const QueueState& queue,
                               const Command& reader) {
  for (const Argument& argument : arguments) {
    // A texture of another context is skipped here, and refused later with the buffers.
    if (argument.kind_ == Argument::Kind::image && Internal::state(*argument.buffer_)->context == context) {
      argument.texture_->refresh(queue, reader);
    }
  }
}

}  // namespace clvox::detail
