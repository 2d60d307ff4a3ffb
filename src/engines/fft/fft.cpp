#include "engines/fft/fft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "base/platform.hpp"
#include "clvox/error.hpp"
#include "engines/fft/vkfft.hpp"
#include "plan/launches.hpp"
#include "runtime/internal.hpp"
#include "runtime/programs/first_use.hpp"

namespace clvox::detail {
namespace {

constexpr std::size_t most_plans = 8;
constexpr std::int64_t wide_strip = 64;           // The most bytes of each row that a group takes, along y and z.
constexpr std::int64_t items_per_unit = 1 << 19;  // Of a launch. Each takes some eight complex values.

// VkFFT 1.2 fits a pass into a group by giving each work-item more values. Where one would need a whole line it loops
// for ever, so small groups take narrow strips. Where it finds no divisor it leaves values out, so it is shown no more
// local memory than a group can fill.
constexpr std::size_t least_group = 64;
constexpr std::size_t least_group_for_wide_strips = 256;
constexpr std::int64_t narrow_strip = 32;
constexpr std::uint64_t local_bytes_per_item = 512;

std::uint64_t usable_local_memory(const DeviceInfo& device) {
  return std::min<std::uint64_t>(device.local_memory, device.largest_group * local_bytes_per_item);
}

bool has_vkfft_1_3() { return VkFFTGetVersion() >= 10300; }

void check_fft(VkFFTResult result, std::string_view what) {
  const FailedCall failed = std::exchange(vkfft_failure, {});
  if (result == VKFFT_SUCCESS) return;
  if (failed.thrown) std::rethrow_exception(failed.thrown);
  check(failed.status, fmt::format("VkFFT could not {}: {}", what, failed.function));
  throw DeviceError(fmt::format("VkFFT failed to {}, with code {}", what, static_cast<int>(result)));
}

struct FftShape {
  Index size;            ///< Of one transform.
  std::int64_t batches;  ///< How many follow each other in the buffer.
  PixelType real;
  bool of_reals;  ///< Otherwise of complex values.

  friend bool operator==(const FftShape&, const FftShape&) = default;
};

class FftPlan {
 public:
  explicit FftPlan(const FftShape& shape) : shape_(shape) {}
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan() {
    if (built_) with_setting(setting_, [&] { deleteVkFFT(&application_); });
  }

  bool serves(const FftShape& shape) const { return shape == shape_; }

  void run(Step& step, const Buffer& values, FftDirection direction) {
    const std::scoped_lock lock(mutex_);
    if (!built_) build(step.context(), values.bytes());
    const ContextPtr& context = Internal::state(step.context());
    const auto enqueue = [&](cl_command_queue queue, const std::vector<cl_mem>& buffers) {
      buffer_ = buffers.front();
      spare_ = buffers.back();
      VkFFTLaunchParams launch{};
      launch.commandQueue = &queue;
      launch.buffer = &buffer_;
      if (shape_.of_reals) launch.tempBuffer = &spare_;
      const int sign = direction == FftDirection::forward ? -1 : 1;
      check_fft(with_setting(setting_, [&] { return VkFFTAppend(&application_, sign, &launch); }),
                "enqueue a transform");
    };
    // Long lines pass through a second buffer. That of reals is large, so it comes from the pool. That of complex lines
    // is the plan's own, so its runs on different queues must not overlap.
    const Arguments spare = shape_.of_reals && has_long_lines() ? overwrites(step.scratch(bytes_)) : Arguments();
    if (context->timeline.ended(running_)) running_.clear();
    const Event done = step.external({.uses = arguments(updates(values), spare),
                                      .enqueue = enqueue,
                                      .after = event_list(context, running_),
                                      .name = "fft"});
    running_ = events_in(context, done);
  }

 private:
  bool has_long_lines() const {
    const auto& passes = application_.localFFTPlan->numAxisUploads;
    return std::max({passes[0], passes[1], passes[2]}) > 1;
  }

  void build(const Context& context, std::uint64_t bytes) {
    const DeviceInfo& device = context.device();
    if (device.largest_group < least_group) {
      throw DeviceError(fmt::format("Fourier transforms need work-groups of {}, but the largest on {} is {}",
                                    least_group, device.name, device.largest_group));
    }
    check_first_use(context, {"VkFFT", shape_.of_reals ? "fft_reals" : "fft_lines"});
    setting_.programs = &Internal::state(context)->programs;
    setting_.items_at_once = device.type == DeviceType::cpu ? 0 : work_per_launch(device, items_per_unit);
    setting_.local_memory = usable_local_memory(device);
    bytes_ = bytes;
    device_ = device.id;
    context_ = context.native();
    VkFFTConfiguration configuration{};
    for (const std::int64_t length : shape_.size) {
      if (length > 1) configuration.size[configuration.FFTdim++] = length;
    }
    configuration.numberBatches = shape_.batches;
    configuration.doublePrecision = shape_.real == PixelType::float64 ? 1 : 0;
    if (shape_.of_reals) {
      configuration.performR2C = 1;
      configuration.bufferStride[0] = fft_layout(shape_.size).pitch / 2;
      configuration.userTempBuffer = 1;
      // VkFFT 1.3 refuses a plan unless the spare holds a complex value for each real. Only long lines of odd length
      // would fill that, and can_fft_reals() rules those out.
      stated_spare_bytes_ = has_vkfft_1_3() ? 2 * bytes : bytes;
      configuration.tempBufferSize = &stated_spare_bytes_;
      // Wide strips make the passes along y and z faster, until they no longer fit in local memory.
      const std::uint64_t strip = wide_strip * std::max(shape_.size[1], shape_.size[2]);
      if (strip <= setting_.local_memory * 3 / 4) configuration.coalescedMemory = wide_strip;
    }
    if (device.largest_group < least_group_for_wide_strips) configuration.coalescedMemory = narrow_strip;
    configuration.device = &device_;
    configuration.context = &context_;
    configuration.bufferSize = &bytes_;
    configuration.useLUT = 1;  // A GPU's own sines are too coarse, and a CPU's too slow.
    application_ = {};
    in_c_locale([&] {
      check_fft(with_setting(setting_, [&] { return initializeVkFFT(&application_, configuration); }),
                fmt::format("plan transforms of {} x {} x {}", shape_.size[0], shape_.size[1], shape_.size[2]));
    });
    // Its results are wrong for such rows when they are padded, as ours are. can_fft_reals() foresees the case.
    if (shape_.of_reals && has_vkfft_1_3() && application_.localFFTPlan->numAxisUploads[0] > 1) {
      with_setting(setting_, [&] { deleteVkFFT(&application_); });
      throw DeviceError(fmt::format(
          "VkFFT 1.3 cannot transform rows of {} reals on {}; crop the image, or build clvox with VkFFT 1.2",
          shape_.size[0], device.product));
    }
    built_ = true;
  }

  const FftShape shape_;
  // VkFFT keeps pointers to these six.
  std::uint64_t bytes_{};
  std::uint64_t stated_spare_bytes_{};
  cl_device_id device_{};
  cl_context context_{};
  cl_mem buffer_{};
  cl_mem spare_{};

  std::mutex mutex_;
  VkfftSetting setting_;
  VkFFTApplication application_{};
  bool built_{};
  Events running_;
};

class FftPlans {
 public:
  std::shared_ptr<FftPlan> get(const FftShape& shape) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::find_if(plans_.begin(), plans_.end(), [&](const auto& plan) { return plan->serves(shape); });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
    } else {
      plans_.push_front(std::make_shared<FftPlan>(shape));
      if (plans_.size() > most_plans) plans_.pop_back();
    }
    return plans_.front();
  }

 private:
  std::mutex mutex_;
  std::list<std::shared_ptr<FftPlan>> plans_;  ///< The latest used first.
};

void run(Step& step, const FftShape& shape, const Buffer& values, FftDirection direction) {
  Internal::state(step.context())->attachment<FftPlans>().get(shape)->run(step, values, direction);
}

}  // namespace

std::int64_t fast_fft_length(std::int64_t least) {
  for (std::int64_t unit = 4;; unit *= 2) {
    for (const int factor : {4, 5, 6}) {
      if (factor * unit >= least) return factor * unit;
    }
  }
}

void fft_lines(Step& step, const Buffer& lines, std::int64_t length, std::int64_t count, FftDirection direction) {
  run(step, {{length, 1, 1}, count, PixelType::float32, false}, lines, direction);
}

// Rows start on whole cache lines, or the passes along y and z would fetch each twice.
FftLayout fft_layout(const Index& size) { return {size, round_up(size[0] / 2 * 2 + 2, 32), size[1]}; }

bool can_fft_reals(const Index& size, PixelType real, const DeviceInfo& device) {
  constexpr std::uint64_t reserved = 16;  // By NVIDIA's driver.
  // VkFFT 1.2 cuts up long rows of even length. 1.3 gets them wrong.
  return (size[0] % 2 == 0 && !has_vkfft_1_3()) ||
         size[0] * 2 * size_of(real) + reserved <= usable_local_memory(device);
}

bool fft_may_need_spare(const Index& size, PixelType real) {
  constexpr std::int64_t least_local_memory = 32 << 10;
  return size[0] * 2 * size_of(real) > least_local_memory ||
         std::max(size[1], size[2]) * wide_strip > least_local_memory;
}

void fft_reals(Step& step, const Buffer& values, const Index& size, PixelType real, FftDirection direction) {
  run(step, {size, 1, real, true}, values, direction);
}

}  // namespace clvox::detail
