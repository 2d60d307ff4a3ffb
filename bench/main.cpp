// clvox's side of the benchmark, as lines of JSON. Arguments name groups of rows; with none it runs them all.

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "measure.hpp"

int main(int argc, char** argv) try {
  using namespace clvox::bench;
  const clvox::Context context;
  const clvox::DeviceInfo& device = context.device();
  std::cout << nlohmann::json{{"device", device.name},
                              {"type", name_of(device.type)},
                              {"units", device.compute_units},
                              {"driver", device.platform + " " + device.driver}}
            << std::endl;

  const std::vector<std::string> wanted(argv + 1, argv + argc);
  for (const auto& [name, rows] :
       {std::pair("filters", &filter_rows), {"tomo", &tomo_rows}, {"runtime", &runtime_rows}}) {
    if (!wanted.empty() && std::find(wanted.begin(), wanted.end(), name) == wanted.end()) continue;
    rows(context);
    context.buffers().trim();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
