#include "runtime/signature.hpp"

#include "runtime/opencl_calls.hpp"
#include "runtime/pixel_types.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {
namespace {

Parameter::Kind kind_of(std::string_view type, cl_uint space) {
  using Kind = Parameter::Kind;
  if (type.starts_with("image") && type.ends_with("_t")) return Kind::image;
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
  if (count > 16) return;  // A typedef such as float32.
  element = from_opencl_name(scalar.substr(0, digits));
  lanes = count == 3 ? 4 : static_cast<std::size_t>(count);
}

Signature read_signature(cl_kernel kernel) {
  const auto count = query<cl_uint>("clGetKernelInfo", clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  constexpr std::string_view call = "clGetKernelArgInfo";
  std::vector<Parameter> parameters;
  for (cl_uint i = 0; i < count; ++i) {
    cl_kernel_arg_address_qualifier space = 0;
    const cl_int status = clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return std::nullopt;
    check(status, call);
    const auto qualifiers =
        query<cl_kernel_arg_type_qualifier>(call, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER);
    parameters.emplace_back(query_text(call, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME),
                            query_text(call, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME), space,
                            space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0);
  }
  return parameters;
}

}  // namespace clvox::detail
