#include "tomo/fft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <list>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/platform.hpp"

// VkFFT would change the locale of the whole process. Plans are made under in_c_locale() instead.
static char* keep_locale(int /*category*/, const char* /*locale*/) { return const_cast<char*>("C"); }
#define setlocale keep_locale
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef setlocale

namespace clvox::detail {
namespace {

constexpr std::size_t most_plans = 8;

void check_fft(VkFFTResult result, std::string_view what) {
  if (result == VKFFT_SUCCESS) return;
  if (result == VKFFT_ERROR_FAILED_TO_ALLOCATE) throw OutOfMemory(fmt::format("there is no room to {}", what));
  throw DeviceError(fmt::format("VkFFT failed to {}, with code {}", what, static_cast<int>(result)));
}

class FftPlan {
 public:
  FftPlan(std::int64_t length, std::int64_t count)
      : length_(length), count_(count), bytes_(length * count * sizeof(cl_float2)) {}
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan() {
    if (built_) deleteVkFFT(&application_);
  }

  bool serves(std::int64_t length, std::int64_t count) const { return length == length_ && count == count_; }

  void run(Step& step, const Buffer& lines, FftDirection direction) {
    const std::scoped_lock lock(mutex_);
    if (!built_) build(step.context());
    const ContextPtr& context = Internal::state(step.context());
    const auto enqueue = [&](cl_command_queue queue, const std::vector<cl_mem>& buffers) {
      buffer_ = buffers[0];
      VkFFTLaunchParams launch{};
      launch.commandQueue = &queue;
      launch.buffer = &buffer_;
      check_fft(VkFFTAppend(&application_, direction == FftDirection::forward ? -1 : 1, &launch),
                "enqueue a transform");
    };
    // Long lines pass through a buffer of the plan's own, so its runs on different queues must not overlap.
    if (context->timeline.ended(running_)) running_.clear();
    const Event done = step.external(
        {.uses = updates(lines), .enqueue = enqueue, .after = event_list(context, running_), .name = "fft"});
    running_ = events_in(context, done);
  }

 private:
  void build(const Context& context) {
    device_ = context.device().id;
    context_ = context.native();
    VkFFTConfiguration configuration{};
    configuration.FFTdim = 1;
    configuration.size[0] = length_;
    configuration.numberBatches = count_;
    configuration.device = &device_;
    configuration.context = &context_;
    configuration.bufferSize = &bytes_;
    configuration.useLUT = 1;  // A GPU's own sines are too coarse, and a CPU's too slow.
    application_ = {};
    in_c_locale([&] {
      check_fft(initializeVkFFT(&application_, configuration), fmt::format("plan transforms of length {}", length_));
    });
    built_ = true;
  }

  const std::int64_t length_;
  const std::int64_t count_;
  // VkFFT keeps pointers to these four.
  std::uint64_t bytes_;
  cl_device_id device_{};
  cl_context context_{};
  cl_mem buffer_{};

  std::mutex mutex_;
  VkFFTApplication application_{};
  bool built_{};
  Events running_;
};

class FftPlans {
 public:
  std::shared_ptr<FftPlan> get(std::int64_t length, std::int64_t count) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::find_if(plans_.begin(), plans_.end(), [&](const auto& plan) { return plan->serves(length, count); });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
    } else {
      plans_.push_front(std::make_shared<FftPlan>(length, count));
      if (plans_.size() > most_plans) plans_.pop_back();
    }
    return plans_.front();
  }

 private:
  std::mutex mutex_;
  std::list<std::shared_ptr<FftPlan>> plans_;  ///< The latest used first.
};

}  // namespace

std::int64_t fast_fft_length(std::int64_t least) {
  for (std::int64_t unit = 4;; unit *= 2) {
    for (const int factor : {4, 5, 6}) {
      if (factor * unit >= least) return factor * unit;
    }
  }
}

void fft_lines(Step& step, const Buffer& lines, std::int64_t length, std::int64_t count, FftDirection direction) {
  Internal::state(step.context())->attachment<FftPlans>().get(length, count)->run(step, lines, direction);
}

}  // namespace clvox::detail
