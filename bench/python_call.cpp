// The C++ side of python_call.py. For each line "NAME COUNT" it makes that many calls, and prints the seconds of each.

#include <chrono>
#include <clvox/clvox.hpp>
#include <functional>
#include <iostream>
#include <map>
#include <string>

int main() try {
  const clvox::Context gpu;
  const auto grid = clvox::Grid::centered({16, 16, 16});
  const auto a = clvox::draw_phantom(gpu, clvox::shepp_logan(8), grid);
  const auto b = a.clone();
  const auto orbit = clvox::Geometry::circle(4, {.source_to_isocenter = 100, .source_to_detector = 150});
  const auto detector = clvox::Grid::centered({16, 16}, 2.0);
  const std::map<std::string, std::function<clvox::AnyImage()>> calls{
      {"gaussian", [&] { return clvox::gaussian(a, {.sigma = 1.0}); }},
      {"gaussian_per_axis",
       [&] {
         return clvox::gaussian(a, {.sigma = {1.0, 1.0, 0.5}});
       }},
      {"binary_threshold",
       [&] { return clvox::binary_threshold(a, {.lower = 1, .upper = 1.5}, {.type = clvox::PixelType::uint8}); }},
      {"mask_filter", [&] { return clvox::mask_filter(a, b); }},
      {"expression", [&] { return clvox::evaluate(a * 2.0 + b); }},
      {"forward_project", [&] { return clvox::forward_project(a, orbit, detector); }}};

  std::string name;
  for (int count = 0; std::cin >> name >> count;) {
    const auto& call = calls.at(name);
    for (int i = 0; i < count; ++i) {
      const auto begun = std::chrono::steady_clock::now();
      call();
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - begun;
      gpu.finish();
      std::cout << spent.count() << ' ';
    }
    std::cout << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
