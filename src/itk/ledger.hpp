#pragma once

// What the report is made from.

#include <chrono>
#include <string_view>

#include "clvox/itk/report.hpp"

namespace clvox_itk::detail {

/// Adds the counts and times to the row of the same filter and device.
void record(const ReportRow& row);
/// `name` is as typeid gives it. Those of classes that are no filters are dropped later.
void record_not_covered(std::string_view name);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_{std::chrono::steady_clock::now()};
};

}  // namespace clvox_itk::detail
