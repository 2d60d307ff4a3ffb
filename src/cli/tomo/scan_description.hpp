#pragma once

// What `clvox info` says of a scan. None of it comes from a file's free text, which may name the patient.

#include "cli/run.hpp"
#include "io/scans/stored_scan.hpp"

namespace clvox::cli {

/// Nothing for an image that is no scanner's, and for one of a scanner's frames.
std::optional<detail::StoredScan> scan_to_describe(const std::filesystem::path& path, Run& run);

Json scan_as_json(const detail::StoredScan& scan);
void print_scan(const detail::StoredScan& scan);

}  // namespace clvox::cli
