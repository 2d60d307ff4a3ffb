#pragma once

// What the tests of the ITK classes share.

#include <itkCommand.h>

#include <cmath>
#include <random>

#include "clvox/itk/factories.hpp"
#include "filters/itk_support.hpp"
#include "itk/regions.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::test {

using Volume = itk::Image<float, 3>;
using Shorts = itk::Image<short, 3>;
using Plane = itk::Image<float, 2>;
using Bytes = itk::Image<unsigned char, 2>;

/// Oblique and anisotropic, with a start index.
inline Grid awkward_grid(const std::vector<std::int64_t>& size) {
  if (size.size() == 2) return Grid(size, {{0.7, 1.1}, {-3.0, 8.5}, {0.8, -0.6, 0.6, 0.8}, {5, -3}});
  return Grid(size, {{0.7, 1.1, 1.5}, {-3.0, 8.5, 2.0}, {0.8, -0.6, 0, 0.6, 0.8, 0, 0, 0, 1}, {5, -3, 11}});
}

/// Waves and noise, from 1 to 250.
inline AnyImage waves(const Grid& grid, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(grid.count());
  for (std::int64_t i = 0; i < grid.count(); ++i) {
    const auto along = [&](std::int64_t index, double rate) {
      return std::sin(rate * static_cast<double>(index) + seed);
    };
    const std::int64_t row = i / grid.size(0);
    values[i] =
        101 +
        100 * along(i % grid.size(0), 0.6) * along(row % grid.size(1), 0.45) * along(row / grid.size(1) + 1, 0.3) +
        49 * std::generate_canonical<double, 32>(random);
  }
  return image_of(test_context(), {grid}, values);
}

template <class Image>
typename Image::Pointer sample(unsigned seed = 1, std::vector<std::int64_t> size = {}) {
  if (size.empty())
    size = Image::ImageDimension == 2 ? std::vector<std::int64_t>{47, 41} : std::vector<std::int64_t>{23, 19, 17};
  return test::to_itk<Image>(waves(awkward_grid(size), seed));
}

/// Those of a region of the buffer, with the components side by side.
inline std::vector<double> pixels_in(const clvox_itk::detail::Pixels& image, const detail::Region& region) {
  const ImageInfo info = info_of(image);
  const detail::Region buffered = clvox_itk::detail::buffered_region(*image.image);
  REQUIRE(buffered.contains(region));
  std::vector<double> values;
  detail::visit_type(info.type, [&]<class T>(T) {
    const auto* all = static_cast<const T*>(image.data(*image.image));
    for (std::int64_t z = region.start[2]; z < region.end(2); ++z) {
      for (std::int64_t y = region.start[1]; y < region.end(1); ++y) {
        const T* row = all + buffered.offset({region.start[0], y, z}) * info.components;
        values.insert(values.end(), row, row + region.size[0] * info.components);
      }
    }
  });
  return values;
}

template <class Filter>
std::vector<double> updated(const itk::SmartPointer<Filter>& filter) {
  filter->UpdateLargestPossibleRegion();
  return values_of_itk(*filter->GetOutput());
}

/// A new filter on an image, or on another filter's output.
template <class Filter, class Input>
typename Filter::Pointer after(const itk::SmartPointer<Input>& input) {
  const typename Filter::Pointer filter = Filter::New();
  if constexpr (std::is_base_of_v<itk::DataObject, Input>) {
    filter->SetInput(input);
  } else {
    filter->SetInput(input->GetOutput());
  }
  return filter;
}

/// For one test: a mode and a default context of its own, no cost model, an empty report, and afterwards no factories.
class Session {
 public:
  explicit Session(bool resident = false, const Context& context = test_context()) : context_(context) {
    clvox_itk::set_resident(resident);
    clvox_itk::set_always_on_device(true);
    clvox_itk::set_default_context(context);
    clvox_itk::take_report();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    clvox_itk::set_resident(false);
    clvox_itk::set_always_on_device(false);
    clvox_itk::allow_rounding(false);
    clvox_itk::set_default_context(test_context());
    clvox_itk::unregister_factories();
  }

  /// The uploads and downloads that the runtime counts during `action`.
  std::pair<int, int> transfers(const std::function<void()>& action) const {
    context_.buffers().reset_stats();
    action();
    const MemoryStats stats = context_.buffers().stats();
    return {static_cast<int>(stats.uploads), static_cast<int>(stats.downloads)};
  }

 private:
  Context context_;
};

/// The way of a GPU, on any device.
inline Context copying_context() {
  static const Context context({.zero_copy = false});
  return context;
}

}  // namespace clvox::test
