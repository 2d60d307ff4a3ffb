#include "runtime/programs/program.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "clvox/error.hpp"
#include "runtime/programs/registers.hpp"
#include "runtime/programs/sources.hpp"

namespace clvox::detail {
namespace {

std::string register_flag(const DeviceInfo& device, std::string_view defines) {
  constexpr std::string_view name = "#define CLVOX_REGISTERS ";
  const std::size_t at = defines.find(name);
  // Arc's work-items can have twice the registers, at half the threads. Other chips ignore the flag.
  if (device.driver_kind == DriverKind::intel && at != std::string_view::npos &&
      defines.substr(at + name.size()).starts_with("256\n")) {
    return " -cl-intel-256-GRF-per-thread";
  }
  if (at == std::string_view::npos || !limits_registers(device)) return {};
  const std::string_view value = defines.substr(at + name.size());
  return value.starts_with('0') ? "" : fmt::format(" -cl-nv-maxrregcount={}", value.substr(0, value.find('\n')));
}

}  // namespace

Programs::Programs(cl_context context, const DeviceInfo& device, const std::filesystem::path& cache_directory)
    : context_(context), device_(device), disk_(cache_directory) {}

std::shared_ptr<KernelSource> Programs::source(std::string text, std::string flags) {
  const std::scoped_lock lock(mutex_);
  auto& source = sources_[{text, flags}];
  if (!source) {
    source = std::make_shared<KernelSource>();
    source->text = std::move(text);
    source->flags = std::move(flags);
  }
  return source;
}

std::shared_ptr<KernelSource> Programs::own_source(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  auto& source = own_sources_[text];
  if (!source) {
    source = std::make_shared<KernelSource>();
    source->text = library_source(text);
    source->flags = "-w";  // Some compilers print to the terminal, and their warnings are no use to our users.
    if (source->text.find("\n#define CLVOX_FLUSH_DENORMALS\n") != std::string::npos) {
      source->flags += " -cl-denorms-are-zero";
    }
    // Mesa's llvmpipe leaves large functions as calls, and crashes if a barrier lies two calls deep.
    if (device_.name.starts_with("llvmpipe")) source->flags += " -DCLVOX_KEEPS_CALLS";
    // AMD's GPUs otherwise multiply by a reciprocal, so that x / x may be below 1. What the flag costs on NVIDIA's has
    // not been measured.
    if (device_.can_round_division && device_.driver_kind != DriverKind::nvidia &&
        source->text.find("\n#define CLVOX_ROUND_DIVISION\n") != std::string::npos) {
      source->flags += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
  }
  return source;
}

std::shared_ptr<KernelState> Programs::kernel(KernelSource& source, std::string_view name, const std::string& defines) {
  std::unique_lock lock(source.mutex);
  KernelSource::Variant& variant = source.variants[defines];
  lock.unlock();
  {
    const std::scoped_lock building(variant.mutex);
    if (!variant.built) {
      // No -cl-std: every compiler defaults to 1.2, and PoCL 7 loses read_imagef when it is told so.
      build(fmt::format("#define CLVOX_CPU {:d}\n{}{}{}", device_.type == DeviceType::cpu,
                        device_.has_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", defines,
                        source.text),
            source.flags + register_flag(device_, defines), variant);
      variant.built = true;
    }
  }
  if (!variant.error.empty()) {
    throw BuildError(fmt::format("kernel {} does not compile for {}:\n{}", name, device_.name, variant.error));
  }
  if (const auto found = variant.kernels.find(name); found != variant.kernels.end()) return found->second;

  std::string names;
  for (const auto& entry : variant.kernels) names.append(names.empty() ? "" : ", ").append(entry.first);
  throw InvalidArgument(fmt::format("the source has no kernel {}; it has {}", name, names.empty() ? "none" : names));
}

Owned<cl_program> Programs::foreign_program(const std::string& text) const {
  const std::string key = cache_key(text, "");
  if (const auto cached = disk_.load(key)) {
    if (Owned program = from_binary(cached->binary, ""); program.get() != nullptr) return program;
  }
  std::string log;
  Owned program = from_source(text, "", log);
  if (program.get() == nullptr)
    throw BuildError(fmt::format("a kernel does not compile for {}:\n{}", device_.name, log));
  CachedProgram cached;
  if (disk_.enabled()) cached.binary = binary_of(program.get());
  if (!cached.binary.empty()) disk_.store(key, cached);
  return program;
}

std::string Programs::cache_key(const std::string& text, const std::string& flags) const {
  return fmt::format("{}\n{}\n{}\n{}\n{}", device_.platform, device_.name, device_.driver, flags, text);
}

void Programs::build(const std::string& text, const std::string& flags, KernelSource::Variant& variant) const {
  // A file that the compiler finds by itself could change without the key changing.
  const bool cacheable = disk_.enabled() && !has_includes(text);
  const std::string key = cache_key(text, flags);
  if (auto cached = cacheable ? disk_.load(key) : std::nullopt) {
    if (const auto program = from_binary(cached->binary, flags); program.get() != nullptr) {
      variant.kernels = kernels_of(program.get());
      for (auto& [name, kernel] : variant.kernels) kernel->signature = std::move(cached->signatures[name]);
      return;
    }
  }

  std::string log;
  Owned program = from_source(text, "-cl-kernel-arg-info " + flags, log);
  // With -cl-kernel-arg-info, NVIDIA's compiler writes code that its assembler refuses if any kernel has no parameters.
  if (log.find("ptxas") != std::string::npos) program = from_source(text, flags, log);
  if (program.get() == nullptr) {
    variant.error = with_source_lines(log, text);
    return;
  }

  variant.kernels = kernels_of(program.get());
  CachedProgram cached;
  for (auto& [name, kernel] : variant.kernels) {
    cached.signatures[name] = kernel->signature = read_signature(kernel->handle.get());
  }
  if (cacheable) cached.binary = binary_of(program.get());
  if (!cached.binary.empty()) disk_.store(key, cached);
}

// Builds a program from source. Returns null, with the reason in `log`, if the compiler refuses it.
Owned<cl_program> Programs::from_source(const std::string& text, const std::string& flags, std::string& log) const {
  cl_int status = CL_SUCCESS;
  const char* start = text.c_str();
  Owned program(opencl().clCreateProgramWithSource(context_, 1, &start, nullptr, &status));
  check(status, "clCreateProgramWithSource");
  status = opencl().clBuildProgram(program.get(), 1, &device_.id, flags.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_BINARY) {
    log = query_text("clGetProgramBuildInfo", opencl().clGetProgramBuildInfo, program.get(), device_.id,
                     CL_PROGRAM_BUILD_LOG);
    if (log.empty()) log = status_name(status);
    return {};
  }
  check(status, "clBuildProgram");
  return program;
}

// Builds a program from a cached binary. Returns null if the driver no longer accepts it.
Owned<cl_program> Programs::from_binary(const std::vector<std::uint8_t>& binary, const std::string& flags) const {
  const std::size_t size = binary.size();
  const unsigned char* start = binary.data();
  cl_int status = CL_SUCCESS;
  Owned program(opencl().clCreateProgramWithBinary(context_, 1, &device_.id, &size, &start, nullptr, &status));
  if (status == CL_SUCCESS)
    status = opencl().clBuildProgram(program.get(), 1, &device_.id, flags.c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? std::move(program) : Owned<cl_program>();
}

// The program's binary for our device, or nothing if that cannot be told. Some drivers list every device of the context
// and some only those built for, so ours is taken to be the one that has a binary.
std::vector<std::uint8_t> Programs::binary_of(cl_program program) const {
  const auto sizes =
      query_list<std::size_t>("clGetProgramInfo", opencl().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  if (std::count(sizes.begin(), sizes.end(), 0) + 1 != std::ssize(sizes)) return {};
  const auto ours = std::max_element(sizes.begin(), sizes.end()) - sizes.begin();

  std::vector<std::vector<std::uint8_t>> binaries(sizes.begin(), sizes.end());
  std::vector<unsigned char*> targets;
  targets.reserve(binaries.size());
  for (auto& binary : binaries) targets.push_back(binary.data());
  const cl_int status =
      opencl().clGetProgramInfo(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(void*), targets.data(), nullptr);
  return status == CL_SUCCESS ? std::move(binaries[ours]) : std::vector<std::uint8_t>();
}

Kernels Programs::kernels_of(cl_program program) const {
  cl_uint count = 0;
  check(opencl().clCreateKernelsInProgram(program, 0, nullptr, &count), "clCreateKernelsInProgram");
  std::vector<cl_kernel> handles(count);
  if (count != 0)
    check(opencl().clCreateKernelsInProgram(program, count, handles.data(), nullptr), "clCreateKernelsInProgram");
  std::vector<Owned<cl_kernel>> owned(handles.begin(), handles.end());

  Kernels kernels;
  for (auto& handle : owned) {
    const auto group_info = [&](auto& value, cl_kernel_work_group_info key) {
      value = query<std::decay_t<decltype(value)>>("clGetKernelWorkGroupInfo", opencl().clGetKernelWorkGroupInfo,
                                                   handle.get(), device_.id, key);
    };
    auto kernel = std::make_shared<KernelState>();
    kernel->name = query_text("clGetKernelInfo", opencl().clGetKernelInfo, handle.get(), CL_KERNEL_FUNCTION_NAME);
    kernel->parameter_count =
        query<cl_uint>("clGetKernelInfo", opencl().clGetKernelInfo, handle.get(), CL_KERNEL_NUM_ARGS);
    group_info(kernel->largest_group, CL_KERNEL_WORK_GROUP_SIZE);
    group_info(kernel->required_group, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    group_info(kernel->own_local_bytes, CL_KERNEL_LOCAL_MEM_SIZE);
    // Debian 12's rusticl reports twice the local memory that a kernel uses.
    if (device_.driver_kind == DriverKind::rusticl && device_.driver.starts_with("22.")) kernel->own_local_bytes /= 2;
    kernel->handle = std::move(handle);
    kernels.emplace(kernel->name, kernel);
  }
  return kernels;
}

}  // namespace clvox::detail
