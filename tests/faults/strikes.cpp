#include "faults/strikes.hpp"

namespace clvox::test {

using layer::FaultKind;

Calls strike_each_call(layer::Fault fault, int stride, const std::function<bool()>& attempt,
                       const std::function<void()>& afterwards) {
  Calls functions;
  for (fault.call = 0;; fault.call += stride) {
    bool right = false;
    std::string error;
    layer_control().arm(fault);
    try {
      right = attempt();
    } catch (const DeviceError& thrown) {
      error = thrown.what();
    } catch (const OutOfMemory& thrown) {
      error = thrown.what();
    }
    const std::string struck = layer_control().disarm();
    INFO("fault ", static_cast<int>(fault.kind), " with status ", fault.status, " at call ", fault.call, ", ", struck);
    INFO("error: ", error);
    // On a lost device it may be a later call that ends the work. CLBlast does not say which of its calls failed.
    const std::string cause = fault.kind == FaultKind::late ? "failed on the device" : struck;
    const bool named =
        fault.kind == FaultKind::lost || error.find(cause) != std::string::npos || error.starts_with("CLBlast's");
    CHECK((error.empty() ? right : named));
    afterwards();
    if (struck.empty()) return functions;
    functions.insert(struck);
  }
}

void check_struck(const Calls& struck, const Calls& expected) {
  for (const std::string& function : expected) CHECK_MESSAGE(struck.contains(function), function);
}

}  // namespace clvox::test
