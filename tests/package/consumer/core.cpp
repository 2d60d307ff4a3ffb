// Smooths a volume and reconstructs the phantom with clvox::clvox alone.

#include <algorithm>
#include <clvox/clvox.hpp>

#include "expect.hpp"

namespace {

double middle_of(const clvox::Image<float>& image) {
  const auto voxels = image.read();
  return voxels[voxels.size() / 2];
}

void smooth_a_point(const clvox::Context& device) {
  const clvox::Image<float> point(device, clvox::Grid::centered({17, 17, 17}, 1.0));
  auto voxels = point.overwrite();
  std::fill(voxels.begin(), voxels.end(), 0.0F);
  voxels[voxels.size() / 2] = 1;
  voxels.close();

  clvox::GaussianOptions options;
  options.max_error = 1e-6;
  constexpr double middle_weight = 0.4657596;  // exp(-1) I0(1), that of the discrete Gaussian with a variance of 1.
  expect_near(middle_of(clvox::gaussian(point, options)), std::pow(middle_weight, 3), 1e-5, "a smoothed point");

  options.sigma = -1.0;
  expect(throws<clvox::InvalidArgument>([&] { clvox::gaussian(point, options); }), "a negative sigma is refused");
}

void reconstruct_the_phantom(const clvox::Context& device) {
  const auto orbit = clvox::Geometry::circle(180, {1000, 1500});
  const auto views =
      clvox::project_phantom(device, clvox::shepp_logan(128), orbit, clvox::Grid::centered({128, 128}, 3.5));
  expect_near(middle_of(clvox::fdk(views, orbit, clvox::Grid::centered({65, 65, 65}, 4.0))), 1.02, 0.01,
              "the brain's density");
}

}  // namespace

int main() {
  return status_of([] {
    expect(clvox::version() == CLVOX_VERSION, "the library has the headers' version");
    const clvox::Context device;
    smooth_a_point(device);
    reconstruct_the_phantom(device);
  });
}
