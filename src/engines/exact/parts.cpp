#include "engines/exact/parts.hpp"

#include <algorithm>

#include "clvox/error.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail::exact {
namespace {

// What a compute unit does in a launch. GPUs may be 64 times slower with doubles than with floats.
constexpr std::int64_t effort_per_unit = 1 << 17;

Vector reals_of(const Index& index) {
  return {static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2])};
}

}  // namespace

void refuse_unless(bool condition, const char* reason) {
  if (!condition) throw InvalidArgument(reason);
}

cl_int4 size_of_region(const Region& region) {
  refuse_unless(region.count() <= most_things, "an image has over two billion pixels");
  const auto [x, y, z] = region.size;
  return {{static_cast<cl_int>(x), static_cast<cl_int>(y), static_cast<cl_int>(z), 1}};
}

void put_map(Rows& rows, std::size_t first, const AffineMap& map) {
  for (std::size_t j = 0; j < 3; ++j)
    rows.at(first + j) = row_of({map.matrix[0][j], map.matrix[1][j], map.matrix[2][j]});
  rows.at(first + 3) = row_of(map.offset);
}

void put_space(Rows& rows, std::size_t first, const Space& space) {
  put_map(rows, first, {space.to_index, space.to_point.offset});
  const Vector low = moved(reals_of(space.region.start), {1, 1, 1}, -0.5);
  rows.at(first + SPACE_FIRST) = row_of(reals_of(space.region.start));
  rows.at(first + SPACE_LOW) = row_of(low);
  rows.at(first + SPACE_HIGH) = row_of(moved(low, reals_of(space.region.size)));
}

Rows rows_of_pair(std::size_t count, const Space& grid, const Space& image) {
  Rows rows(count);
  put_map(rows, ROW_TO_POINT, grid.to_point);
  rows.at(ROW_GRID) = row_of(reals_of(grid.region.start));
  put_space(rows, ROW_IMAGE, image);
  return rows;
}

PartLauncher::PartLauncher(const Context& context, const Call& call, std::string_view file, Defines macros)
    : step_(call.queue.value_or(context.queue()), {}, {}, call.after, call.progress),
      group_(context.device().type == DeviceType::cpu ? 1 : 32),
      file_("engines/exact/" + std::string(file)),
      macros_(std::move(macros)) {
  refuse_unless(context.device().has_doubles, "the device has no doubles");
  macros_.emplace_back("GROUP", group_);
}

Parts PartLauncher::cut(std::int64_t things, std::int64_t least, std::int64_t most) const {
  refuse_unless(things <= most_things, "it has over two billion pixels");
  const std::int64_t parts = std::int64_t{group_ == 1 ? 8 : 32} * std::max(1, step_.device().cores);
  const std::int64_t even = std::max(least, divide_up(things, parts));
  return {static_cast<int>(things), static_cast<int>(group_ == 1 ? even : std::min(even, most))};
}

void PartLauncher::launch_parts(std::string_view name, const Parts& parts, std::int64_t effort, const Arguments& list) {
  auto kernel = kernels_.find(name);
  if (kernel == kernels_.end()) kernel = kernels_.emplace(name, library_kernel(context(), file_, name, macros_)).first;
  launch_by_id(step_, kernel->second, {.size = {std::int64_t{parts.count()} * group_}, .group = {group_}},
               divide_up(effort_per_unit * group_, parts.each * effort), list);
}

std::vector<Sums> totals(const Buffer& parts, std::size_t count) {
  std::vector<Sums> all(count);
  const auto view = parts.read<double>();
  for (std::size_t i = 0; i < view.size(); ++i) all[i / 4 % count][i % 4] += view[i];
  return all;
}

}  // namespace clvox::detail::exact
