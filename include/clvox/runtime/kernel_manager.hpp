#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "clvox/runtime/kernel.hpp"

namespace clvox {

/// One macro that specialises a kernel: an integer, a float, a double, a pixel type's OpenCL name, or one line of code.
/// @throws InvalidArgument if the name is no identifier, or the text would run on past its line.
class CLVOX_API Define {
 public:
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  Define(std::string_view name, T value) : Define(name, std::to_string(value)) {}
  Define(std::string_view name, float value);
  Define(std::string_view name, double value);
  Define(std::string_view name, PixelType type);
  Define(std::string_view name, std::string_view code);

  /// The `#define` line.
  const std::string& line() const { return line_; }

 private:
  std::string line_;
};

using Defines = std::vector<Define>;

struct BuildOptions {
  Defines defines{};    ///< For every kernel of the source.
  std::string flags{};  ///< For the OpenCL compiler, such as "-cl-fast-relaxed-math".
};

/// An OpenCL C source. Each set of defines is compiled once, and then kept in the context and on disk.
///
/// The source may include <clvox/grid_stride.cl> and <clvox/random.cl>. CLVOX_CPU is 1 on a CPU device, else 0.
class CLVOX_API KernelManager {
 public:
  KernelManager(const Context& context, std::string_view source, const BuildOptions& options = {});

  /// Reads the source, and the files that it includes in quotes, from beside it. @throws IoError
  static KernelManager from_file(const Context& context, const std::filesystem::path& path,
                                 const BuildOptions& options = {});

  /// @throws BuildError with the compiler's log; InvalidArgument, listing the kernels, if none has that name.
  Kernel kernel(std::string_view name, const Defines& defines = {}) const;

 private:
  friend detail::Internal;
  KernelManager() = default;
  std::shared_ptr<detail::ContextState> context_;
  std::shared_ptr<detail::KernelSource> state_;
};

}  // namespace clvox
