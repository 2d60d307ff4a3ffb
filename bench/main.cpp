// clvox's side of the benchmark, as lines of JSON. Arguments name groups of rows; with none it names the device.

#include <iostream>
#include <nlohmann/json.hpp>

#include "measure.hpp"

int main(int argc, char** argv) try {
  using namespace clvox::bench;
  clvox::cli::Run run("bench", {});
  const clvox::Context& context = run.context();
  const clvox::DeviceInfo& device = context.device();
  std::cout << nlohmann::json{{"device", device.name},
                              {"type", name_of(device.type)},
                              {"units", device.compute_units},
                              {"driver", device.platform + " " + device.driver}}
            << std::endl;

  for (const std::string_view group : std::vector(argv + 1, argv + argc)) {
    if (group == "filters") filter_rows(run);
    if (group == "tomo") tomo_rows(context);
    if (group == "runtime") runtime_rows(context);
    if (group == "scaling") scaling_rows(context);
    if (group == "disk") disk_rows(context);
    context.buffers().trim();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
