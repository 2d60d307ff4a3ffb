#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clvox/export.hpp"

namespace clvox_itk {

/// All the runs of one class in one place.
struct ReportRow {
  std::string filter{};  ///< As GetNameOfClass() gives it.
  std::string device{};  ///< Its name. Empty: ITK's own code ran, on the CPU.
  std::string reason{};  ///< Why ITK's code ran, the last time.
  std::uint64_t runs{};
  double seconds{};  ///< With the transfers.
  std::uint64_t uploads{};
  std::uint64_t downloads{};
  double transfer_seconds{};  ///< Without those of images too large for the device, which overlap its work.
};

struct CLVOX_ITK_API Report {
  std::vector<ReportRow> rows{};  ///< In the order of their first runs.
  /// The stock filters, with their image types, that were created while the factories had no override for them.
  std::vector<std::string> not_covered{};

  /// One line for each of both.
  std::string text() const;
};

/// What ran where since the last call. If the environment has CLVOX_ITK_REPORT=1, what is left when the process ends
/// goes to the standard error stream.
CLVOX_ITK_API Report take_report();

}  // namespace clvox_itk
