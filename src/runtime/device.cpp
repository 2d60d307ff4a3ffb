#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <tuple>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "clvox/error.hpp"
#include "runtime/device_query.hpp"
#include "runtime/opencl_calls.hpp"

namespace clvox {
namespace {

using detail::lower_case;

bool matches(const DeviceInfo& device, const std::string& wanted) {
  if (wanted == "gpu" || wanted == "cpu" || wanted == "accelerator") return name_of(device.type) == wanted;
  const std::string names =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", device.vendor, device.name, device.product, device.platform,
                  device.driver_name, device.maker == DeviceMaker::amd ? "AMD" : "");
  return lower_case(names).find(wanted) != std::string::npos;
}

auto merit(const DeviceInfo& device) {
  const std::int64_t rate = std::int64_t{device.cores} * device.core_lanes * device.megahertz;
  return std::tuple(device.opencl_c >= detail::least_opencl_c, device.passed_over.empty(),
                    device.type == DeviceType::gpu, device.type == DeviceType::cpu, !device.shares_host_memory, rate,
                    device.memory);
}

std::string no_device_message() {
  const auto vendors = detail::environment("OCL_ICD_VENDORS");
  return fmt::format(
      "no OpenCL device was found in {}; install your GPU's OpenCL driver, or PoCL to run on the CPU "
      "(Debian and Ubuntu: apt install pocl-opencl-icd)",
      vendors ? *vendors + " (from OCL_ICD_VENDORS)" : "the installed drivers");
}

}  // namespace

std::string_view name_of(DeviceType type) {
  return type == DeviceType::gpu ? "gpu" : type == DeviceType::cpu ? "cpu" : "accelerator";
}

std::vector<DeviceInfo> list_devices() {
  if (!detail::opencl().complete) return {};
  // Drivers start up in the first of these calls, and some do not survive two threads doing so at once.
  static std::mutex starting;
  const std::scoped_lock lock(starting);

  cl_uint count = 0;
  // A driver may be installed for hardware that is absent, and must not hide the others.
  const auto finds_any = [&](cl_int status, std::string_view call) {
    if (detail::is_out_of_memory(status)) detail::check(status, call);
    return status == CL_SUCCESS && count != 0;
  };
  if (!finds_any(detail::opencl().clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs")) return {};
  std::vector<cl_platform_id> platforms(count);
  detail::check(detail::opencl().clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

  std::vector<DeviceInfo> devices;
  for (cl_platform_id platform : platforms) {
    if (!finds_any(detail::opencl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), "clGetDeviceIDs"))
      continue;
    std::vector<cl_device_id> ids(count);
    detail::check(detail::opencl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
                  "clGetDeviceIDs");
    for (cl_device_id id : ids) devices.push_back(detail::describe_device(id));
  }
  detail::pass_over_twins(devices);
  return devices;
}

DeviceInfo detail::choose_device(const std::vector<DeviceInfo>& devices, std::string_view wanted) {
  const std::string key = lower_case(trim(wanted));
  const DeviceInfo* best = nullptr;
  // Longer numbers are parts of names, such as 4090.
  if (const auto index = parse_integer(key); index && *index < 100) {
    if (*index >= 0 && *index < std::ssize(devices)) best = &devices[static_cast<std::size_t>(*index)];
  } else {
    for (const DeviceInfo& device : devices) {
      if (matches(device, key) && (best == nullptr || merit(device) > merit(*best))) best = &device;
    }
    if (best != nullptr && !best->passed_over.empty() && best->opencl_c < least_opencl_c) {
      throw DeviceError(fmt::format("{} cannot be used: {}", best->product, best->passed_over));
    }
  }
  if (best != nullptr) return *best;

  std::string known;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    known += fmt::format("{}{}: {} ({})", i == 0 ? "" : ", ", i, devices[i].product, name_of(devices[i].type));
  }
  throw InvalidArgument(fmt::format("no device matches \"{}\"; there are {}", wanted, known));
}

std::vector<DeviceInfo> detail::choose_devices(std::vector<DeviceInfo> devices, std::string_view wanted) {
  if (lower_case(trim(wanted)) == "all") {
    const auto is_passed_over = [](const DeviceInfo& device) { return !device.passed_over.empty(); };
    if (std::all_of(devices.begin(), devices.end(), is_passed_over)) return {choose_device(devices, "")};
    std::erase_if(devices, is_passed_over);
    // CPUs are left out if there is any other device, since they are busy feeding it.
    const auto is_cpu = [](const DeviceInfo& device) { return device.type == DeviceType::cpu; };
    if (!std::all_of(devices.begin(), devices.end(), is_cpu)) std::erase_if(devices, is_cpu);
    std::stable_sort(devices.begin(), devices.end(), [](const auto& a, const auto& b) { return merit(a) > merit(b); });
    return devices;
  }
  // A name may hold a comma, as AMD's does.
  const std::string key = lower_case(trim(wanted));
  const bool one =
      std::any_of(devices.begin(), devices.end(), [&](const auto& device) { return matches(device, key); });
  std::vector<DeviceInfo> chosen;
  for (std::size_t comma = 0; comma != std::string_view::npos; wanted.remove_prefix(comma + 1)) {
    comma = one ? std::string_view::npos : wanted.find(',');
    chosen.push_back(choose_device(devices, wanted.substr(0, comma)));
  }
  return chosen;
}

std::vector<DeviceInfo> find_devices(std::string_view wanted) {
  detail::require_opencl();
  const auto devices = list_devices();
  if (devices.empty()) throw DeviceError(no_device_message());
  if (!wanted.empty()) return detail::choose_devices(devices, wanted);
  try {
    return detail::choose_devices(devices, detail::environment("CLVOX_DEVICE").value_or(""));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("CLVOX_DEVICE: {}", error.what()));
  }
}

DeviceInfo find_device(std::string_view wanted) { return find_devices(wanted).front(); }

}  // namespace clvox
