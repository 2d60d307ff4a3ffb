#pragma once

// The host's side of kernels/engines/exact/parts.cl and structs.h.

#include <map>
#include <string_view>

#include "clvox/runtime/kernel_manager.hpp"
#include "engines/exact/spaces.hpp"
#include "engines/exact/structs.h"
#include "plan/step.hpp"

namespace clvox::detail::exact {

/// The kernels count in int, with some room above.
inline constexpr std::int64_t most_things = 2'000'000'000;

/// @throws InvalidArgument with the reason.
void refuse_unless(bool condition, const char* reason);

using Rows = std::vector<cl_double4>;
using Sums = std::array<double, 4>;

inline cl_double4 row_of(const Vector& values) { return {{values[0], values[1], values[2], 0}}; }
/// The size of a region of at most `most_things` pixels.
cl_int4 size_of_region(const Region& region);
void put_map(Rows& rows, std::size_t first, const AffineMap& map);
void put_space(Rows& rows, std::size_t first, const Space& space);
/// A table of `count` rows, of which those before ROW_OWN are filled.
Rows rows_of_pair(std::size_t count, const Space& grid, const Space& image);

/// The things of a launch, in parts of which each has a group.
struct Parts {
  int things;
  int each;

  int count() const { return static_cast<int>(divide_up(things, each)); }
};

class PartLauncher {
 public:
  /// `file` is in this engine's folder of kernels.
  PartLauncher(const Context& context, const Call& call, std::string_view file, Defines macros);

  const Context& context() const { return step_.context(); }
  /// The work-items of a group.
  int group() const { return group_; }

  /// Some parts for each compute unit, of `least` things or more. Only a GPU's have a limit, for the watchdog.
  Parts cut(std::int64_t things, std::int64_t least = 256, std::int64_t most = 1 << 14) const;

  /// The kernel takes `first`, the things, how many a part has, and the items. `effort` is that of a thing, where 1 is
  /// a linear interpolation.
  template <class... Items>
  void launch(std::string_view name, const Parts& parts, std::int64_t effort, const Arguments& first,
              const Items&... items) {
    launch_parts(name, parts, effort, arguments(first, parts.things, parts.each, items...));
  }

  Buffer bytes(std::uint64_t count) const { return context().buffers().allocate(count); }
  Buffer sums(std::int64_t count) const { return bytes(count * sizeof(Sums)); }
  template <class T>
  Buffer upload(const std::vector<T>& values) const {
    const Buffer buffer = bytes(values.size() * sizeof(T));
    std::copy(values.begin(), values.end(), buffer.overwrite<T>().begin());
    return buffer;
  }

 private:
  void launch_parts(std::string_view name, const Parts& parts, std::int64_t effort, const Arguments& list);

  Step step_;
  int group_;
  std::string file_;
  Defines macros_;
  std::map<std::string_view, Kernel> kernels_;
};

/// The sums over all parts, each of which has left `count`. It waits for the device.
std::vector<Sums> totals(const Buffer& parts, std::size_t count);

}  // namespace clvox::detail::exact
