#include "runtime/programs/signature.hpp"

#include "base/text.hpp"
#include "runtime/opencl_calls.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::detail {
namespace {

// Whether this is one of OpenCL's image types, and not a user's own, such as image_size_t.
bool is_image_type(std::string_view type) {
  return type.starts_with("image1d_") || type.starts_with("image2d_") || type.starts_with("image3d_");
}

Parameter::Kind kind_of(std::string_view type, cl_uint space) {
  using Kind = Parameter::Kind;
  const std::string_view last_word = type.substr(type.rfind(' ') + 1);  // Some drivers put the access first.
  if (is_image_type(last_word)) return Kind::image;
  if (type == "sampler_t") return Kind::sampler;
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return Kind::local;
  return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Kind::value : Kind::memory;
}

}  // namespace

Parameter::Parameter(std::string parameter_name, std::string type_name, cl_uint address_space, bool is_const)
    : name(std::move(parameter_name)),
      type(std::move(type_name)),
      space(address_space),
      read_only(is_const),
      kind(kind_of(type, space)) {
  std::string scalar(trim(std::string_view(type).substr(0, type.find('*'))));
  if (scalar.starts_with("unsigned ")) scalar.replace(0, 9, "u");
  const std::size_t digits = scalar.find_last_not_of("0123456789") + 1;
  const std::int64_t count = parse_integer(std::string_view(scalar).substr(digits)).value_or(1);
  if (count > 16) return;  // No vector has over 16 lanes, so this is a typedef such as float32.
  element = from_opencl_name(scalar.substr(0, digits));
  lanes = count == 3 ? 4 : static_cast<std::size_t>(count);
}

Signature read_signature(cl_kernel kernel) {
  const auto count = query<cl_uint>("clGetKernelInfo", opencl().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  constexpr std::string_view call = "clGetKernelArgInfo";
  std::vector<Parameter> parameters;
  for (cl_uint i = 0; i < count; ++i) {
    cl_kernel_arg_address_qualifier space = 0;
    const cl_int status =
        opencl().clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return std::nullopt;
    check(status, call);
    const auto qualifiers =
        query<cl_kernel_arg_type_qualifier>(call, opencl().clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER);
    const auto access = query<cl_kernel_arg_access_qualifier>(call, opencl().clGetKernelArgInfo, kernel, i,
                                                              CL_KERNEL_ARG_ACCESS_QUALIFIER);
    parameters.emplace_back(query_text(call, opencl().clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME),
                            query_text(call, opencl().clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME), space,
                            space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0);
    if (Parameter& last = parameters.back(); last.kind == Parameter::Kind::image) {
      last.read_only = access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY && access != CL_KERNEL_ARG_ACCESS_READ_WRITE;
    }
  }
  return parameters;
}

}  // namespace clvox::detail
