#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <mutex>
#include <utility>

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

#include "itk/ledger.hpp"

namespace clvox_itk {
namespace {

struct Ledger {
  Ledger() {
    const char* wanted = std::getenv("CLVOX_ITK_REPORT");
    if (wanted != nullptr && std::string_view(wanted) == "1") {
      static_cast<void>(std::atexit([] { std::cerr << take_report().text(); }));
    }
  }

  std::mutex mutex;
  Report report;
};

// Never destroyed, since a static filter may still record a download.
Ledger& ledger() {
  static auto* const one = new Ledger;
  return *one;
}

std::string readable_name(const std::string& mangled) {
#if __has_include(<cxxabi.h>)
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (name) return name.get();
#endif
  return mangled;
}

}  // namespace

void detail::record(const ReportRow& row) {
  const std::scoped_lock lock(ledger().mutex);
  std::vector<ReportRow>& rows = ledger().report.rows;
  const auto total = std::find_if(rows.begin(), rows.end(), [&](const ReportRow& other) {
    return other.filter == row.filter && other.device == row.device;
  });
  if (total == rows.end()) {
    rows.push_back(row);
    return;
  }
  total->reason = row.reason;
  total->runs += row.runs;
  total->seconds += row.seconds;
  total->uploads += row.uploads;
  total->downloads += row.downloads;
  total->transfer_seconds += row.transfer_seconds;
}

void detail::record_not_covered(std::string_view name) {
  const std::scoped_lock lock(ledger().mutex);
  std::vector<std::string>& names = ledger().report.not_covered;
  if (std::find(names.begin(), names.end(), name) == names.end()) names.emplace_back(name);
}

Report take_report() {
  const std::scoped_lock lock(ledger().mutex);
  Report report = std::exchange(ledger().report, {});
  for (std::string& name : report.not_covered) name = readable_name(name);
  std::erase_if(report.not_covered,
                [](const std::string& name) { return !name.substr(0, name.find('<')).ends_with("Filter"); });
  return report;
}

std::string Report::text() const {
  std::string lines;
  for (const ReportRow& row : rows) {
    lines += fmt::format("{}: {} x ", row.filter, row.runs);
    if (row.device.empty()) {
      lines += fmt::format("by ITK on the CPU, {:.1f} ms, because {}\n", 1e3 * row.seconds, row.reason);
    } else {
      lines += fmt::format("on {}, {:.1f} ms, of which {:.1f} ms for transfers ({} up, {} down)\n", row.device,
                           1e3 * row.seconds, 1e3 * row.transfer_seconds, row.uploads, row.downloads);
    }
  }
  for (const std::string& name : not_covered) lines += fmt::format("{}: has no override, so it uses the CPU\n", name);
  return lines;
}

}  // namespace clvox_itk
