// The filters are those of the command line, so that each workload is written once, in filter_workloads.py.

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/command_line.hpp"
#include "cli/filter_step.hpp"
#include "clvox/clvox.hpp"
#include "clvox/io/image_file.hpp"
#include "measure.hpp"

namespace clvox::bench {
namespace {

void time_filter(cli::Run& run, const std::string& row, const std::vector<std::string>& words, const AnyImage& image) {
  const Context& context = run.context();
  const auto measure = [&](const std::function<void()>& work) {
    work();  // Further images move to the device.
    context.finish();
    context.buffers().reset_stats();
    const std::uint64_t before = context.buffers().stats().in_use;
    report(row, "clvox", median_ms(context, work));
    report_scratch(row, context.buffers().stats().peak_in_use - before);
  };
  if (words[0] == "statistics") return measure([&] { statistics(image); });
  if (words[0] == "histogram") return measure([&] { histogram(image); });
  if (words[0] == "label-statistics") {
    LabelStatisticsOptions options;
    if (words.size() > 1) options.intensity = read_image(context, words[1]);
    return measure([&] { label_statistics(image, options); });
  }

  cli::FilterStep step(cli::operation_named(words[0]));
  cli::RunOptions unused;
  cli::parse_flags(words[0], step.parameters(), {words.begin() + 1, words.end()}, unused);
  const Call call{.out = AnyImage(context, step.prepare(image.info(), run)), .notify = [](const Notice&) {}};
  measure([&] { step.apply(image, call); });
}

}  // namespace

void filter_rows(cli::Run& run) {
  std::map<std::string, AnyImage> inputs;
  std::map<std::int64_t, double> copies;
  for (std::string line; std::getline(std::cin, line);) {
    const auto workload = nlohmann::json::parse(line);
    const std::string path = workload["input"];
    if (!inputs.contains(path)) inputs.emplace(path, read_image(run.context(), path));
    const AnyImage& image = inputs.at(path);
    time_filter(run, workload["row"], workload["words"], image);

    const std::int64_t pixels = image.grid().count();
    if (!copies.contains(pixels)) copies[pixels] = copy_ms(run.context(), pixels * sizeof(float));
    report(workload["row"], "copy", copies[pixels]);
    run.context().buffers().trim();
  }
}

}  // namespace clvox::bench
