#pragma once

// Compiles sources, once per set of defines and context.

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "clvox/runtime/device.hpp"
#include "clvox/runtime/handle.hpp"
#include "runtime/opencl_calls.hpp"
#include "runtime/programs/disk_cache.hpp"

namespace clvox::detail {

struct KernelState {
  Owned<cl_kernel> handle;  ///< Its arguments are set under the timeline's mutex.
  std::string name;
  std::size_t parameter_count{};
  Signature signature;
  std::size_t largest_group{};
  std::array<std::size_t, 3> required_group{};  ///< Zeros if it requires none.
  std::uint64_t own_local_bytes{};              ///< Declared inside the kernel.
};

using Kernels = std::map<std::string, std::shared_ptr<KernelState>, std::less<>>;

/// A source with its includes resolved, and what has been compiled from it.
struct KernelSource {
  struct Variant {
    std::mutex mutex;  ///< Held while it compiles, so that only those who want this variant wait.
    bool built{};
    Kernels kernels;
    std::string error;  ///< The compiler's log, if it refused.
  };

  std::string text;
  std::string flags;
  std::mutex mutex;
  std::map<std::string, Variant> variants;  ///< By their #define lines.
};

class Programs {
 public:
  Programs(cl_context context, const DeviceInfo& device, const std::filesystem::path& cache_directory);

  /// Equal sources share what is compiled from them.
  std::shared_ptr<KernelSource> source(std::string text, std::string flags);
  /// The same for library_source(text), which is expanded only once.
  std::shared_ptr<KernelSource> own_source(const std::string& text);

  std::shared_ptr<KernelState> kernel(KernelSource& source, std::string_view name, const std::string& defines);

  /// Builds another library's source as it is, through the cache on disk. @throws BuildError
  Owned<cl_program> foreign_program(const std::string& text) const;

  bool cached_on_disk() const { return disk_.enabled(); }

 private:
  std::string cache_key(const std::string& text, const std::string& flags) const;
  void build(const std::string& text, const std::string& flags, KernelSource::Variant& variant) const;
  Owned<cl_program> from_source(const std::string& text, const std::string& flags, std::string& log) const;
  Owned<cl_program> from_binary(const std::vector<std::uint8_t>& binary, const std::string& flags) const;
  std::vector<std::uint8_t> binary_of(cl_program program) const;
  Kernels kernels_of(cl_program program) const;

  cl_context context_;
  const DeviceInfo& device_;
  const DiskCache disk_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<KernelSource>> sources_;
  std::map<std::string, std::shared_ptr<KernelSource>> own_sources_;
};

}  // namespace clvox::detail
