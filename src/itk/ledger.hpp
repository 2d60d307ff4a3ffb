#pragma once

// What the report is made from.

#include <chrono>

#include "clvox/itk/report.hpp"

namespace clvox_itk::detail {

/// Adds the counts and times to the row of the same filter and device.
void record(const ReportRow& row);
void record_not_covered(const std::string& name);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_{std::chrono::steady_clock::now()};
};

}  // namespace clvox_itk::detail
