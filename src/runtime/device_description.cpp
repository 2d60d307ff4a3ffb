// Turns what drivers report into a description that means the same for every vendor.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <utility>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "runtime/device_query.hpp"
#include "runtime/opencl_calls.hpp"

namespace clvox::detail {
namespace {

// The keys of extensions, which older headers and Apple's lack.
constexpr cl_device_info khr_bus_info = 0x410F;
constexpr cl_device_info amd_topology = 0x4037;
constexpr cl_device_info amd_board_name = 0x4038;
constexpr cl_device_info amd_free_memory = 0x4039;
constexpr cl_device_info intel_sub_group_sizes = 0x4108;
constexpr cl_device_info intel_units_per_subslice = 0x4254;

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

DeviceMaker maker_named(std::string_view vendor) {
  if (vendor.starts_with("AMD") || vendor.starts_with("Advanced Micro Devices")) return DeviceMaker::amd;
  if (vendor.starts_with("Intel")) return DeviceMaker::intel;
  return vendor.starts_with("NVIDIA") ? DeviceMaker::nvidia : DeviceMaker::other;
}

void identify_driver(DeviceInfo& device) {
  struct Known {
    std::string_view platform;
    DriverKind kind;
    std::string_view name;
  };
  static constexpr std::array<Known, 6> drivers{{{"AMD Accelerated Parallel Processing", DriverKind::amd, "AMD"},
                                                 {"Intel(R) OpenCL", DriverKind::intel, "Intel"},
                                                 {"NVIDIA CUDA", DriverKind::nvidia, "NVIDIA"},
                                                 {"Portable Computing Language", DriverKind::pocl, "PoCL"},
                                                 {"rusticl", DriverKind::rusticl, "rusticl"},
                                                 {"Clover", DriverKind::clover, "Clover"}}};
  device.driver_name = device.platform;
  for (const Known& known : drivers) {
    if (!device.platform.starts_with(known.platform)) continue;
    device.driver_kind = known.kind;
    device.driver_name = known.name;
  }
}

// An answer that does not follow OpenCL's pattern gets the benefit of the doubt.
int language_version(std::string_view language) {
  constexpr std::string_view start = "OpenCL C ";
  const auto number = language.starts_with(start) ? parse_real(language.substr(start.size(), 3)) : std::nullopt;
  return number ? static_cast<int>(std::lround(*number * 100)) : least_opencl_c;
}

// No query tells a chip's family. AMD's driver names it by its instruction set, and Mesa mostly by its code name.
void interpret_amd_gpu(DeviceInfo& device, std::uint64_t host_memory) {
  const std::string chip = lower_case(device.name);
  const bool rdna = has_any(chip, {"gfx1", "navi", "vangogh", "rembrandt", "raphael", "phoenix", "strix", "krackan"});
  const bool own_driver = device.driver_kind == DriverKind::amd;
  // AMD's driver counts RDNA's pairs of units, and Mesa the units.
  if (rdna && !own_driver) device.cores = std::max(device.compute_units / 2, 1);
  device.core_lanes = rdna ? 128 : 64;
  device.core_local_memory = rdna ? 128 << 10 : 64 << 10;
  if (!own_driver) {
    device.sharing_alignment = 4096;  // The kernel's driver takes whole pages, and Mesa copies anything else.
  }

  // ROCm before 6.1 does not say that these are integrated.
  device.shares_host_memory |=
      has_any(chip, {"gfx902", "gfx909", "gfx90c", "gfx1033", "gfx1035", "gfx1036", "gfx1103", "gfx115", "raven",
                     "renoir", "vangogh", "rembrandt", "raphael", "phoenix"});
  if (!own_driver || !device.shares_host_memory) return;
  // The driver's sizes describe the memory that the firmware sets aside. Shared buffers come from the host's instead,
  // at any size. If the firmware has left the host the smaller part, the GPU is better used like a card.
  device.shares_host_memory = device.memory <= host_memory;
  if (device.shares_host_memory) device.memory = device.largest_buffer = host_memory;
}

void interpret_intel_gpu(DeviceInfo& device, const DriverAnswers& answers) {
  // Intel's driver counts execution units, of which Gen9 has 8 to a core, and Mesa counts the cores.
  if (device.driver_kind != DriverKind::rusticl) {
    const int units = answers.units_per_core > 0 ? answers.units_per_core : 8;
    device.cores = std::max(device.compute_units / units, 1);
    device.core_lanes = units * (answers.unit_lanes > 0 ? answers.unit_lanes : 8);
  }
  device.core_local_memory = device.core_lanes >= 128 ? 128 << 10 : 64 << 10;
  device.sharing_alignment = device.sharing_granule = 64;  // A cache line. The driver copies anything else.
}

// A vendor's own driver has doubles, larger buffers and a better compiler for our kernels.
int standing_of(const DeviceInfo& device) {
  switch (device.driver_kind) {
    case DriverKind::amd:
    case DriverKind::intel:
    case DriverKind::nvidia: return 2;
    case DriverKind::rusticl: return 1;
    default: return 0;
  }
}

template <class T>
T device_value(cl_device_id id, cl_device_info key) {
  return query<T>("clGetDeviceInfo", opencl().clGetDeviceInfo, id, key);
}

std::string device_text(cl_device_id id, cl_device_info key) {
  return query_text("clGetDeviceInfo", opencl().clGetDeviceInfo, id, key);
}

// Zeros if the driver refuses, as some do for a part of an extension that they list.
template <class T>
T extension_value(cl_device_id id, cl_device_info key) {
  T value{};
  return opencl().clGetDeviceInfo(id, key, sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
}

DeviceType type_of(cl_device_id id) {
  const auto type = device_value<cl_device_type>(id, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  // Mesa's llvmpipe silently ends a work-item's loops after 65,535 turns. The kernel variants for CPUs have longer
  // loops, so it does not count as a CPU.
  const bool cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !device_text(id, CL_DEVICE_NAME).starts_with("llvmpipe");
  return cpu ? DeviceType::cpu : DeviceType::accelerator;
}

std::string bus_address_of(cl_device_id id, std::string_view extensions) {
  std::array<cl_uint, 4> place{};  // The domain, bus, device and function. AMD's own query has no domain.
  if (has_any(extensions, {"cl_khr_pci_bus_info"})) {
    place = extension_value<std::array<cl_uint, 4>>(id, khr_bus_info);
  } else if (has_any(extensions, {"cl_amd_device_attribute_query"})) {
    const auto topology = extension_value<std::array<cl_uchar, 24>>(id, amd_topology);
    place = {0, topology[21], topology[22], topology[23]};
  }
  if (place == std::array<cl_uint, 4>{}) return {};
  return fmt::format("{:02x}:{:02x}.{:x}", place[1], place[2], place[3]);
}

DriverAnswers answers_of(cl_device_id id, std::string_view extensions) {
  DriverAnswers answers{.language = device_text(id, CL_DEVICE_OPENCL_C_VERSION)};
  if (has_any(extensions, {"cl_amd_device_attribute_query"})) {
    const auto name = extension_value<std::array<char, 256>>(id, amd_board_name);
    answers.board_name = tidy_answer({name.begin(), std::ranges::find(name, '\0')});
  }
  if (has_any(extensions, {"cl_intel_device_attribute_query"})) {
    answers.units_per_core = static_cast<int>(extension_value<cl_uint>(id, intel_units_per_subslice));
    // The sizes ascend, and the least is the width of a unit.
    answers.unit_lanes = static_cast<int>(extension_value<std::array<std::size_t, 8>>(id, intel_sub_group_sizes)[0]);
  }
  return answers;
}

}  // namespace

DeviceInfo interpret_device(DeviceInfo device, const DriverAnswers& answers, std::uint64_t host_memory) {
  device.product = answers.board_name.empty() ? device.name : answers.board_name;
  device.maker = maker_named(device.vendor);
  identify_driver(device);
  device.opencl_c = language_version(answers.language);
  device.cores = device.compute_units;
  device.core_lanes = device.type == DeviceType::gpu ? 128 : 8;
  // This is what malloc gives. Kernels may load four floats at once, which faults on a CPU at lesser alignments.
  device.sharing_alignment = 16;
  if (device.type == DeviceType::gpu && device.maker == DeviceMaker::amd) interpret_amd_gpu(device, host_memory);
  if (device.type == DeviceType::gpu && device.maker == DeviceMaker::intel) interpret_intel_gpu(device, answers);

  if (device.opencl_c < least_opencl_c) {
    device.passed_over = fmt::format("{} has OpenCL C {}.{}, and clvox needs 1.2; {}", device.driver_name,
                                     device.opencl_c / 100, device.opencl_c / 10 % 10,
                                     device.driver_kind == DriverKind::clover
                                         ? "set RUSTICL_ENABLE=radeonsi to use Mesa's newer driver, rusticl"
                                         : "install a newer driver");
  }
  return device;
}

void pass_over_twins(std::vector<DeviceInfo>& devices) {
  for (DeviceInfo& device : devices) {
    if (device.bus_address.empty() || !device.passed_over.empty()) continue;
    const auto better = std::ranges::find_if(devices, [&](const DeviceInfo& other) {
      return other.bus_address == device.bus_address && other.maker == device.maker && other.passed_over.empty() &&
             standing_of(other) > standing_of(device);
    });
    if (better == devices.end()) continue;
    device.passed_over = fmt::format("it is the same card as device {}, which has a better driver ({})",
                                     better - devices.begin(), better->driver_name);
  }
}

bool is_rocm(const DeviceInfo& device) {
  return device.driver_kind == DriverKind::amd && has_any(device.driver, {"HSA"});
}

std::optional<std::uint64_t> free_card_memory(const DeviceInfo& device) {
  if (device.shares_host_memory || !is_rocm(device)) return std::nullopt;
  std::array<std::size_t, 2> kib{};  // In all, and in one piece.
  const cl_int status = opencl().clGetDeviceInfo(device.id, amd_free_memory, sizeof kib, kib.data(), nullptr);
  return status == CL_SUCCESS ? std::optional(std::uint64_t{kib[0]} << 10U) : std::nullopt;
}

DeviceInfo describe_device(cl_device_id id) {
  auto* const platform = device_value<cl_platform_id>(id, CL_DEVICE_PLATFORM);
  auto sides = query_list<std::size_t>("clGetDeviceInfo", opencl().clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  sides.resize(3, 1);
  const std::string extensions = device_text(id, CL_DEVICE_EXTENSIONS);
  const auto floats = device_value<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  DeviceInfo reported{
      .id = id,
      .name = device_text(id, CL_DEVICE_NAME),
      .vendor = device_text(id, CL_DEVICE_VENDOR),
      .platform = query_text("clGetPlatformInfo", opencl().clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .driver = device_text(id, CL_DRIVER_VERSION),
      .type = type_of(id),
      .compute_units = static_cast<int>(device_value<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .memory = device_value<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_buffer = device_value<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory = device_value<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
      .largest_group = device_value<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .largest_group_sides = {sides[0], sides[1], sides[2]},
      .shares_host_memory = device_value<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .has_doubles = has_any(extensions, {"cl_khr_fp64"}),
      .has_images = device_value<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) != 0,
      .megahertz = static_cast<int>(device_value<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY)),
      .can_round_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .bus_address = bus_address_of(id, extensions),
  };
  return interpret_device(std::move(reported), answers_of(id, extensions), physical_memory());
}

}  // namespace clvox::detail
