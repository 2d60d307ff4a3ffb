#pragma once

#include <string>

#include "clvox/itk/detail/job.hpp"
#include "clvox/itk/device_filter.hpp"

namespace clvox_itk::detail {

/// What a filter's settings make it do for each pixel. The cost model has each class's time for one tap.
struct Effort {
  double taps{1};     ///< Such as the pixels of a window. Another number may take other kernels.
  double repeats{1};  ///< Such as iterations.
};

struct PixelBytes {
  std::size_t input;
  std::size_t output;
};

struct Advice;

/// The steps of ITK's pipeline for a clvox filter, whatever its types.
class CLVOX_ITK_API Driver : public DeviceFilter {
 protected:
  enum class Kind {
    stock,  ///< ITK has code for it, which runs whatever clvox refuses.
    sink,   ///< The same for an itk::ImageSink, which requests its inputs only when it runs.
    own,
  };

  Driver(itk::ProcessObject& process, Kind kind) : DeviceFilter(process), kind_(kind) {}

  /// Says what the device should do, given the filter's settings. It may be called before the inputs have pixels.
  virtual void Describe(Job& job) = 0;
  virtual void AddImages(Job& job) = 0;
  virtual Effort GetEffort() { return {}; }
  virtual PixelBytes GetPixelBytes() const = 0;
  virtual bool MayRunInPlace() const { return false; }
  virtual void ItkRequest() {}
  virtual void ItkUpdate(itk::DataObject* output) = 0;
  virtual void ItkGenerate() = 0;

  /// An override stands in for ITK's class, so it goes to the device only where that pays and gives ITK's numbers.
  void MakeOverride() { is_override_ = true; }
  bool IsOverride() const { return is_override_; }

  void request_regions();
  void update_outputs(itk::DataObject* output);
  void generate_outputs();
  /// For the filter's destructor: an output that outlives the filter needs its pixels on the host.
  void leave_outputs() noexcept;

 private:
  Job described();
  Advice advice();
  void rehearse(const Advice& advice);
  bool may_follow() const;
  bool wants_on_device(const itk::DataObject& input) const;
  void request_for_device(const Job& job);
  void update_inputs(bool propagate);
  void settle_inputs(bool failed);
  void run_on_device(const Advice& advice, bool& spoilt_input);
  void run_on_host(const Advice& advice, const std::string& reason);

  const Kind kind_;
  bool is_override_{};
  bool updating_{};
  bool requested_for_device_{};
  bool ran_in_place_{};
  double growth_{1};     ///< While streaming: how much larger than this chunk later ones may be,
  double chunk_room_{};  ///< and the output pixels that the first one took memory for.
};

}  // namespace clvox_itk::detail
