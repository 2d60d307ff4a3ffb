// Times the main operations on the user's device, and prints a table in Markdown.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/commands/timing.hpp"
#include "cli/json.hpp"
#include "clvox/clvox.hpp"
#include "clvox/version.hpp"
#include "selftest/report.hpp"

namespace clvox::cli {
namespace {

constexpr int smallest_side = 16;
constexpr int largest_side = 1024;

struct BenchmarkFlags {
  std::string only{};
  std::optional<int> size{};
};

using TimedWork = std::function<void()>;

struct BenchmarkRow {
  std::string name;
  /// Makes the inputs for a cube of that side, and returns the work.
  std::function<TimedWork(int side)> prepare;
  bool tomographic{};
};

Call without_notices() {
  return {.notify = [](const Notice&) {}};
}

Grid cube(int side) { return Grid({side, side, side}); }

std::uint64_t cube_bytes(int side) { return ImageInfo{cube(side)}.bytes(); }

/// The rows share their inputs.
class BenchmarkInputs {
 public:
  explicit BenchmarkInputs(Context context) : context_(std::move(context)) {}

  const Context& context() const { return context_; }

  AnyImage noise(int side) {
    if (!noise_) noise_ = resident_noise(context_, {cube(side)});
    return *noise_;
  }

  AnyImage blobs(int side) {
    return evaluate(cast<std::uint8_t>(Expr(gaussian(noise(side), {.sigma = 2.0}, without_notices())) > 65));
  }

  TimedScan scan(int side) {
    noise_.reset();
    if (!scan_) scan_.emplace(context_, side);
    return *scan_;
  }

 private:
  Context context_;
  std::optional<AnyImage> noise_;
  std::optional<TimedScan> scan_;
};

std::vector<BenchmarkRow> filter_rows(BenchmarkInputs& inputs) {
  const auto of_noise = [&](std::string name, const std::function<void(const AnyImage&)>& filter) {
    return BenchmarkRow{std::move(name), [&inputs, filter](int side) -> TimedWork {
                          return [filter, image = inputs.noise(side)] { filter(image); };
                        }};
  };
  const auto smoothing = [&](int sigma) {
    return of_noise(fmt::format("Gaussian, sigma {}", sigma), [sigma](const AnyImage& in) {
      gaussian(in, {.sigma = static_cast<double>(sigma), .max_error = 1e-9, .max_radius = 4 * sigma},
               without_notices());
    });
  };
  const auto turned = [](const AnyImage& in) {
    const std::vector<double> middle(3, static_cast<double>(in.grid().size(0)) / 2);
    resample(in, {.transform = Transform::affine({0.98, -0.17, 0.03, 0.17, 0.97, -0.17, 0, 0.17, 0.98}, {}, middle)},
             without_notices());
  };
  // Writing on one side leaves only that one current.
  const auto there_and_back = [&](int side) -> TimedWork {
    return [buffer = inputs.noise(side).clone().buffer()] {
      buffer.write().close();
      buffer.native();
    };
  };
  return {{"To the host and back", there_and_back},
          of_noise("Expression a * 2 + sqrt(a)", [](const AnyImage& in) { evaluate(in * 2 + sqrt(in)); }),
          smoothing(1),
          smoothing(2),
          smoothing(8),
          of_noise("Recursive Gaussian, sigma 2",
                   [](const AnyImage& in) { smoothing_recursive_gaussian(in, {.sigma = 2.0}); }),
          of_noise("Gradient magnitude", [](const AnyImage& in) { gradient_magnitude(in); }),
          {"FFT convolution 33^3",
           [&](int side) -> TimedWork {
             return [in = inputs.noise(side), kernel = resident_noise(inputs.context(), {cube(33)})] {
               fft_convolve(in, kernel, {}, without_notices());
             };
           }},
          of_noise("Mean 5^3", [](const AnyImage& in) { mean_filter(in, {.radius = 2}); }),
          of_noise("Median 3^3", [](const AnyImage& in) { median_filter(in, {.radius = 1}); }),
          of_noise("Median 5^3", [](const AnyImage& in) { median_filter(in, {.radius = 2}); }),
          of_noise("Dilate, ball of radius 2",
                   [](const AnyImage& in) { dilate(in, {.radius = 2, .element = StructuringElement::ball}); }),
          of_noise("Affine resample, linear", turned),
          of_noise("Statistics", [](const AnyImage& in) { statistics(in); }),
          {"Label", [&](int side) -> TimedWork { return [in = inputs.blobs(side)] { connected_components(in); }; }},
          {"Distance map", [&](int side) -> TimedWork { return [in = inputs.blobs(side)] { distance_map(in); }; }}};
}

void reconstruct_timed(const TimedScan& scan) {
  fdk(scan.projections, scan.geometry, scan.volume.grid(), {.plain = true}, {.out = scan.volume});
}

std::vector<BenchmarkRow> benchmark_rows(BenchmarkInputs& inputs) {
  const auto reconstruction = [&](int side) -> TimedWork {
    return [scan = inputs.scan(side)] { reconstruct_timed(scan); };
  };
  const auto projection = [&](int side) -> TimedWork {
    const TimedScan scan = inputs.scan(side);
    return [scan, volume = resident_noise(inputs.context(), scan.volume.info()),
            projector = std::make_shared<Projector>(scan.geometry, scan.projections.grid(), scan.volume.grid())] {
      projector->apply(volume, scan.projections, {});
    };
  };
  const auto adjoint = [&](int side) -> TimedWork {
    const TimedScan scan = inputs.scan(side);
    return [scan, projector = std::make_shared<Projector>(scan.geometry, scan.projections.grid(), scan.volume.grid())] {
      projector->apply_adjoint(scan.projections, scan.volume, {});
    };
  };
  std::vector<BenchmarkRow> rows = filter_rows(inputs);
  rows.insert(
      rows.end(),
      {{"FDK", reconstruction, true}, {"Forward projection", projection, true}, {"Exact adjoint", adjoint, true}});
  return rows;
}

/// The largest cube of which a dozen fit, and whose copy is so quick that the slowest filter takes under a second.
int side_for_filters(const Context& context) {
  constexpr double longest_copy_ms = 12;
  const DeviceInfo& device = context.device();
  const auto suits = [&](int side) {
    return 12 * cube_bytes(side) <= context.buffers().stats().budget && 3 * cube_bytes(side) <= device.largest_buffer &&
           copy_ms(context, cube_bytes(side)) <= longest_copy_ms;
  };
  int side = device.shares_host_memory ? 256 : 512;
  while (side > 64 && !suits(side)) side /= 2;
  return side;
}

/// Doubles a small scan while FDK, whose work then grows 16-fold, would take under a second.
int side_for_scans(const Context& context, int most) {
  int side = std::min(64, most);
  for (; side < most; side *= 2) {
    const TimedScan scan(context, side);
    if (16 * median_ms(context, [&] { reconstruct_timed(scan); }) > 1000) break;
  }
  return side;
}

class BenchmarkRun {
 public:
  BenchmarkRun(const BenchmarkFlags& flags, Run& run)
      : flags_(flags),
        context_(run.context()),
        json_(run.json()),
        side_(flags.size ? *flags.size : side_for_filters(context_)) {}

  void begin() {
    copy_ms_ = copy_ms(context_, cube_bytes(side_));
    const double rate = 2e-6 * static_cast<double>(cube_bytes(side_)) / copy_ms_;
    if (json_ != nullptr) {
      (*json_)["device"] = json_of(context_.device());
      (*json_)["copy"] = {{"size", side_}, {"ms", copy_ms_}, {"gb_per_second", rate}};
      return;
    }
    const std::string heading =
        fmt::format("clvox     {}\n{}copy      {:.4g} GB/s, read and written: {}^3 of float32 in {:.3g} ms",
                    CLVOX_VERSION, selftest::describe_system(context_.device()), rate, side_, copy_ms_);
    std::istringstream lines(heading);
    for (std::string line; std::getline(lines, line);)
      fmt::print("    {}\n", line);  // Markdown keeps these as they are.
    fmt::print("\n");
    print("work", "size", "ms", "copies", "first call, s");
    fmt::print("|{:-<29}|{:->8}|{:->11}|{:->9}|{:->15}|\n", "", ":", ":", ":", ":");
  }

  /// A row that fails does not keep the others from running.
  void time(const BenchmarkRow& row) {
    Json entry{{"name", row.name},  {"size", nullptr},          {"ms", nullptr},
               {"copies", nullptr}, {"first_seconds", nullptr}, {"cause", nullptr}};
    try {
      const int side = row.tomographic ? scan_side() : side_;
      const TimedWork work = row.prepare(side);
      context_.finish();
      const double first = 1e-3 * elapsed_ms([&] {
                             work();
                             context_.finish();
                           });
      const double ms = median_ms(context_, work);
      const double copies =
          ms / copy_ms_ * static_cast<double>(cube_bytes(side_)) / static_cast<double>(cube_bytes(side));
      entry.update({{"size", side}, {"ms", ms}, {"copies", copies}, {"first_seconds", first}});
      print(row.name, fmt::format("{}^3", side), fmt::format("{:.3f}", ms), fmt::format("{:.1f}", copies),
            fmt::format("{:.2f}", first));
    } catch (const Error& error) {
      entry["cause"] = error.what();
      causes_.push_back(fmt::format("{}: {}", row.name, error.what()));
      print(row.name, "-", "failed", "-", "-");
    }
    if (json_ != nullptr) (*json_)["rows"].push_back(entry);
    context_.buffers().trim();
  }

  void end() const {
    if (causes_.empty()) return;
    if (json_ == nullptr) fmt::print("\n{}\n", fmt::join(causes_, "\n\n"));
    throw Error(fmt::format("benchmark: {} of the rows failed", causes_.size()));
  }

 private:
  int scan_side() {
    if (!scan_side_) scan_side_ = flags_.size ? side_ : side_for_scans(context_, side_);
    return *scan_side_;
  }

  void print(std::string_view name, std::string_view size, std::string_view ms, std::string_view copies,
             std::string_view first) const {
    if (json_ != nullptr) return;
    fmt::print("| {:<27} | {:>6} | {:>9} | {:>7} | {:>13} |\n", name, size, ms, copies, first);
    static_cast<void>(std::fflush(stdout));  // A driver may crash at any time.
  }

  const BenchmarkFlags& flags_;
  const Context context_;
  Json* const json_;
  const int side_;
  std::optional<int> scan_side_;
  double copy_ms_{};
  std::vector<std::string> causes_;
};

void run_benchmark(const BenchmarkFlags& flags, Run& run) {
  if (flags.size && (*flags.size < smallest_side || *flags.size > largest_side)) {
    throw UsageError(fmt::format("--size is {}; it must be from {} to {}", *flags.size, smallest_side, largest_side));
  }
  if (run.context().devices().size() > 1) throw UsageError("benchmark: it takes one device at a time");
  BenchmarkInputs inputs(run.context());
  std::vector<BenchmarkRow> rows = benchmark_rows(inputs);
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const BenchmarkRow& row : rows) names.push_back(row.name);
  std::erase_if(rows, [&](const BenchmarkRow& row) {
    return detail::lower_case(row.name).find(detail::lower_case(flags.only)) == std::string::npos;
  });
  if (rows.empty()) {
    throw UsageError(
        fmt::format("--only: no row has \"{}\" in its name; they are {}", flags.only, fmt::join(names, "; ")));
  }
  BenchmarkRun benchmark(flags, run);
  benchmark.begin();
  for (const BenchmarkRow& row : rows) benchmark.time(row);
  benchmark.end();
}

}  // namespace

Command benchmark_command() {
  const auto flags = std::make_shared<BenchmarkFlags>();
  return {.name = "benchmark",
          .summary = "Time the main operations beside the device's copy rate, and print a report",
          .parameters = {{"--only", "TEXT", "Just the rows with this in their names", into(flags->only)},
                         {"--size", "N", "The side of the volumes, in voxels [to suit the device]", into(flags->size)}},
          .work = [flags](Run& run) { run_benchmark(*flags, run); }};
}

}  // namespace clvox::cli
