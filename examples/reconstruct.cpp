// Scans a phantom, reconstructs it and smooths the result. Only the finished volume comes to the host.

#include <clvox/clvox.hpp>
#include <cmath>
#include <iostream>

int main() try {
  const clvox::Context gpu;
  const auto orbit = clvox::Geometry::circle(180, {.source_to_isocenter = 1000, .source_to_detector = 1500});
  const auto views =
      clvox::project_phantom(gpu, clvox::shepp_logan(128), orbit, clvox::Grid::centered({128, 128}, 3.5));
  const auto volume = clvox::fdk(views, orbit, clvox::Grid::centered({65, 65, 65}, 4.0));
  const clvox::Image<float> smooth = clvox::gaussian(volume, {.sigma = 4.0});  // Nothing has waited yet.

  const auto voxels = smooth.read();
  const float middle = voxels[voxels.size() / 2];
  std::cout << "On " << gpu.device().name << " the brain's density of 1.02 came back as " << middle << '\n';
  return std::abs(middle - 1.02) < 0.01 ? 0 : 1;
} catch (const clvox::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
