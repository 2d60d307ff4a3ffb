#include "itk/fallback.hpp"

#include <map>
#include <mutex>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "clvox/itk/detail/job.hpp"
#include "itk/rehearsal.hpp"
#include "runtime/exit.hpp"
#include "runtime/internal.hpp"

namespace clvox_itk::detail {
namespace {

struct Failures {
  std::mutex mutex;
  std::map<std::string, std::string> reasons;  ///< By the name of the class. That of "" holds for all.
};

Failures& failures_of(const clvox::Context& context) {
  return clvox::detail::Internal::state(context)->attachment<Failures>();
}

clvox::Queue queue_or_refusal(const std::function<clvox::Queue()>& find) {
  try {
    return find();
  } catch (const itk::ExceptionObject& error) {
    throw clvox::InvalidArgument(error.GetDescription());
  }
}

}  // namespace

bool environment_says(std::string_view word) {
  const std::string words = clvox::detail::lower_case(clvox::detail::environment("CLVOX_ITK").value_or(""));
  return words.find(word) != std::string::npos;
}

clvox::Queue usable_queue(const DeviceFilter& filter, const std::string& name) {
  return usable_queue([&] { return filter.GetQueue(); }, name);
}

clvox::Queue usable_queue(const std::function<clvox::Queue()>& find, const std::string& name) {
  require(!environment_says("off"), "CLVOX_ITK is off");
  require(!clvox::detail::lost_driver_by_fork() && !lost_rehearsal_by_fork(),
          "this process was forked from one that had used OpenCL");
  clvox::Queue queue = queue_or_refusal(find);
  Failures& failures = failures_of(queue.context());
  const std::scoped_lock lock(failures.mutex);
  for (const std::string& key : {std::string(), name}) {
    if (const auto found = failures.reasons.find(key); found != failures.reasons.end())
      throw clvox::InvalidArgument(found->second);
  }
  return queue;
}

void remember_failure(const clvox::Context& context, const std::string& name, const std::exception& failure) {
  const bool of_device = dynamic_cast<const clvox::DeviceError*>(&failure) != nullptr;
  if (!of_device && dynamic_cast<const clvox::BuildError*>(&failure) == nullptr) return;
  Failures& failures = failures_of(context);
  const std::scoped_lock lock(failures.mutex);
  failures.reasons.try_emplace(of_device ? "" : name, failure.what());
}

}  // namespace clvox_itk::detail
