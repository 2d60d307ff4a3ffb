#pragma once

// The lines of JSON that run.py reads.

#include <functional>
#include <string>

#include "cli/commands/timing.hpp"
#include "cli/run.hpp"

namespace clvox::bench {

using cli::copy_ms;
using cli::median_ms;
using cli::resident_noise;

/// `who` is "clvox", a peer's name, or what else the row is compared with.
void report(const std::string& row, const std::string& who, double ms);
/// Device memory beside the inputs and outputs.
void report_scratch(const std::string& row, std::uint64_t bytes);

// The groups of rows. Each picks its workload by the kind of device.
void tomo_rows(const Context& context);
void runtime_rows(const Context& context);
void scaling_rows(const Context& context);
void disk_rows(const Context& context);

/// Times the workloads that the standard input lists.
void filter_rows(cli::Run& run);

}  // namespace clvox::bench
