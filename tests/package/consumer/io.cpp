// Writes a volume and reads it back with clvox::io.

#include <algorithm>
#include <clvox/error.hpp>
#include <clvox/io/image_file.hpp>
#include <numeric>

#include "expect.hpp"

int main() {
  return status_of([] {
    const clvox::Context device;
    const clvox::Image<short> ramp(device, clvox::Grid::centered({5, 4, 3}, 0.5));
    auto voxels = ramp.overwrite();
    std::iota(voxels.begin(), voxels.end(), short{-7});
    voxels.close();

    clvox::write_image(ramp, "ramp.mha");
    const clvox::Image<short> back = clvox::read_image(device, "ramp.mha");
    const auto before = ramp.read();
    const auto after = back.read();
    expect(std::equal(before.begin(), before.end(), after.begin(), after.end()), "the voxels come back");
    expect_near(back.grid().spacing(2), 0.5, 0, "the spacing");
    expect(throws<clvox::IoError>([&] { clvox::read_image(device, "missing.mha"); }), "a missing file is refused");
  });
}
