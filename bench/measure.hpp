#pragma once

// Timing, and the lines of JSON that run.py reads.

#include <functional>
#include <string>

#include "cli/run.hpp"

namespace clvox::bench {

/// The median milliseconds of one call of `work`, by the wall clock. After a warm-up, each sample runs it for at least
/// 20 ms and ends with `finish`.
double median_ms(const std::function<void()>& work, const std::function<void()>& finish);
double median_ms(const Context& context, const std::function<void()>& work);

/// `who` is "clvox", a peer's name, or what else the row is compared with.
void report(const std::string& row, const std::string& who, double ms);
/// Device memory beside the inputs and outputs.
void report_scratch(const std::string& row, std::uint64_t bytes);

/// Seeded uniform noise, on the device.
AnyImage resident_noise(const Context& context, const ImageInfo& info);

/// The fastest copy of that many bytes within the device, by the driver or by a kernel.
double copy_ms(const Context& context, std::uint64_t bytes);

// The groups of rows. Each picks its workload by the kind of device.
void tomo_rows(const Context& context);
void runtime_rows(const Context& context);
void scaling_rows(const Context& context);
void disk_rows(const Context& context);

/// Times the workloads that the standard input lists.
void filter_rows(cli::Run& run);

}  // namespace clvox::bench
