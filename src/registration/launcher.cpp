#include "registration/launcher.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail::matching {
namespace {

std::int64_t summing_group(const DeviceInfo& device) {
  if (device.type == DeviceType::cpu) return 1;
  return device.largest_group >= 128 ? 128 : 64;
}

}  // namespace

cl_int4 as_ints(const Index& values) {
  return {{static_cast<cl_int>(values[0]), static_cast<cl_int>(values[1]), static_cast<cl_int>(values[2]), 1}};
}

cl_float4 as_floats(const Vector& values, double fourth) {
  return {{static_cast<float>(values[0]), static_cast<float>(values[1]), static_cast<float>(values[2]),
           static_cast<float>(fourth)}};
}

Arguments rows_of(const AffineMap& map) {
  const auto row = [&](std::size_t i) { return as_floats(map.matrix.at(i), map.offset.at(i)); };
  return arguments(row(0), row(1), row(2));
}

void launch_on_grid(Step& step, const Kernel& kernel, const Index& size, const Arguments& list) {
  const auto launch = [&](const Region& part) {
    step.launch(kernel, {.size = {part.size.begin(), part.size.end()}, .group = {16, 4, 1}, .offset = part.start},
                as_ints(size), list);
  };
  const Region all{.size = size};
  const LaunchCut cut = even_cut(all, {1, 4, 1}, work_per_launch(step.device(), 1 << 19));
  // Only a launch that is cut reports its progress, since that makes the host wait.
  if (cut.sides[1] >= size[1] && cut.sides[2] >= size[2]) return launch(all);
  step.for_each_part(all, cut, launch, no_share);
}

RegistrationLauncher::RegistrationLauncher(const Context& context, const Call& call)
    : step_(call.queue.value_or(context.queue()), {}, {}, call.after, call.progress),
      group_(summing_group(context.device())) {}

Buffer RegistrationLauncher::floats(std::int64_t count) const {
  return step_.context().buffers().allocate(static_cast<std::uint64_t>(count) * sizeof(float));
}

int RegistrationLauncher::parts_for(std::int64_t count, std::int64_t rows) const {
  const std::int64_t most = divide_up(group_ == 1 ? 16 : 64, rows);
  return static_cast<int>(std::clamp<std::int64_t>(count / 256, 1, most));
}

const Kernel& RegistrationLauncher::kernel(std::string_view name) {
  if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
  const std::size_t slash = name.find('/');
  const std::string file = fmt::format("registration/{}.cl", name.substr(0, slash));
  const Kernel made = library_kernel(step_.context(), file, name.substr(slash + 1), {{"GROUP", group_}});
  return kernels_.emplace(name, made).first->second;
}

}  // namespace clvox::detail::matching
