#pragma once

#include <itkProcessObject.h>

#include <memory>

#include "clvox/itk/detail/declarations.hpp"

namespace clvox_itk {

namespace detail {
class Driver;
}  // namespace detail

/// What every clvox filter has beside the methods of ITK's class. A dynamic_cast finds it in a filter from a factory.
class CLVOX_ITK_API DeviceFilter {
 public:
  DeviceFilter(const DeviceFilter&) = delete;
  DeviceFilter& operator=(const DeviceFilter&) = delete;

  /// Runs on the context's default queue. Between contexts an image passes through the host. A filter from a factory
  /// that is given a context or a queue goes to the device whether or not that pays.
  void SetContext(const clvox::Context& context);
  /// Runs on this queue, in its context.
  void SetQueue(const clvox::Queue& queue);
  /// Unless one was set, those of default_context().
  clvox::Context GetContext() const;
  clvox::Queue GetQueue() const;

  /// False before the first run, and if the last was left to ITK's own code.
  bool RanOnDevice() const { return ran_on_device_; }

 protected:
  virtual ~DeviceFilter() = default;

 private:
  friend class detail::Driver;
  explicit DeviceFilter(itk::ProcessObject& process) : process_(process) {}

  itk::ProcessObject& process_;
  bool ran_on_device_{};
  std::shared_ptr<const clvox::Queue> queue_;
};

}  // namespace clvox_itk
