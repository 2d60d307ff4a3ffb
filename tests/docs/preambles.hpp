#pragma once

// What the code of each page may assume, and what it must have done. A page's blocks are the body of a member function.

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>

#include "clvox/clvox.hpp"
#include "docs/inputs.hpp"

namespace clvox::test {

/// The input files are in the working directory while it lives.
class InInputFolder {
 public:
  InInputFolder() { std::filesystem::current_path(folder_.path()); }
  ~InInputFolder() { std::filesystem::current_path(before_); }

 private:
  InputFolder folder_;
  std::filesystem::path before_ = std::filesystem::current_path();
};

/// What every page has.
struct UsualNames : InInputFolder {
  Context gpu = test_context();
  Context context = gpu;
  AnyImage image = read_image(gpu, "in.mha");
  AnyImage volume = image;
  AnyImage views = read_image(gpu, "projections.mha");
  Geometry orbit = read_geometry("orbit.xml");

  /// That nothing threw, and no command failed on the device.
  void check_results() const { CHECK_NOTHROW(gpu.finish()); }

  std::vector<double> values_in(const std::string& file) const { return values_of(read_image(gpu, file)); }
  double middle_of(const std::string& file) const {
    const Grid grid = read_image_info(file).grid;
    return values_in(file)[(grid.size(2) / 2 * grid.size(1) + grid.size(1) / 2) * grid.size(0) + grid.size(0) / 2];
  }
};

template <std::size_t Length>
struct PageName {
  constexpr PageName(const char (&name)[Length]) { std::copy_n(name, Length, letters.begin()); }
  std::array<char, Length> letters{};
};

template <PageName>
struct Page : UsualNames {};

template <>
struct Page<"docs/concepts.md"> : UsualNames {
  void check_results() const {
    CHECK(largest_difference(values_in("sharp.nii.gz"), std::vector<double>(64 * 64 * 32, 100)) < 1e-3);
  }
};

template <>
struct Page<"docs/expressions.md"> : UsualNames {
  AnyImage a = image_of(gpu, {Grid({3})}, {-1, 0, 2});
  AnyImage b = image_of(gpu, {Grid({3})}, {1, 4, 9});
  AnyImage x = b.clone();
  AnyImage y = b.clone();
  AnyImage projections = views;

  void check_results() const {
    CHECK(values_of(a) == std::vector<double>{0, 0, 2});
    CHECK(values_of(x)[2] == uniform_at(1, 2));
  }
};

template <>
struct Page<"docs/filters/convolution.md"> : UsualNames {
  AnyImage psf = read_image(gpu, "psf.tif");
};

struct ImagePair : UsualNames {
  AnyImage fixed = image;
  AnyImage moving = image.clone();
};
template <>
struct Page<"docs/filters/resampling.md"> : ImagePair {};
template <>
struct Page<"docs/filters/registration.md"> : ImagePair {};
template <>
struct Page<"docs/registration.md"> : ImagePair {};

template <>
struct Page<"docs/kernels.md"> : UsualNames {
  AnyImage in = image;
  AnyImage x = image_of(gpu, {Grid({3})}, {1, 2, 3});
  AnyImage y = x;
  AnyImage z = x;
  Kernel move = KernelManager(gpu, R"(
    kernel void move(global const float* x, global const float* y, global const float* z,
                     global float* to_x, global float* to_y, global float* to_z, float step) {
      const int i = get_global_id(0);
      if (i < 3) to_x[i] = x[i] + step, to_y[i] = y[i], to_z[i] = z[i];
    })")
                    .kernel("move");

  void check_results() const {
    UsualNames::check_results();
    std::vector<double> doubled = values_of(in);
    for (double& value : doubled) value *= 2;
    CHECK(values_in("doubled.mha") == doubled);
  }
};

template <>
struct Page<"docs/projection.md"> : UsualNames {
  AnyImage ct = image;
  std::vector<Transform> poses{Transform::translation({7, 0, 0})};
  double longest{};

  void show(const AnyImage& radiograph) { longest = std::ranges::max(values_of(radiograph)); }
  /// The ray through a ball meets 8 voxels of it, and 11 of the rest.
  void check_results() const {
    CHECK(std::abs(longest - 0.02 * (8 * (1 + ball_value / 1000) + 11 * (1 + ball_value / 10'000))) < 0.01);
  }
};

template <>
struct Page<"docs/tomography.md"> : UsualNames {
  void check_results() const { CHECK(std::abs(middle_of("head.mha") - 1.02) < 0.02); }
};

}  // namespace clvox::test
