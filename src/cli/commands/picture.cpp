#include "cli/commands/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "cli/commands/host_values.hpp"
#include "plan/pipeline.hpp"
#include "runtime/memory/host_access.hpp"

namespace clvox::cli {
namespace {

constexpr std::int64_t gap = 8;
// In the picture's pixels, for the image's longest side.
constexpr double least_length = 512;
constexpr double most_length = 1024;
constexpr double clipped_share = 0.005;

/// The length of each of the image's axes in the picture.
std::array<std::int64_t, 3> lengths_of(const Grid& grid) {
  const int axes = grid.size(2) > 1 ? 3 : std::min(grid.axes(), 2);
  std::array<double, 3> extents{};
  double finest = grid.spacing(0);
  for (int axis = 0; axis < axes; ++axis) {
    extents.at(axis) = static_cast<double>(grid.size(axis)) * grid.spacing(axis);
    finest = std::min(finest, grid.spacing(axis));
  }
  const double longest = *std::max_element(extents.begin(), extents.end());
  // Enlarging by a whole factor keeps the finest pixels all the same size.
  const double pixels = longest / finest;
  const double length = std::min(pixels * std::ceil(least_length / pixels - 1e-9), most_length);
  const auto scaled = [&](double extent) { return std::max<std::int64_t>(1, std::llround(extent / longest * length)); };
  return {scaled(extents[0]), scaled(extents[1]), scaled(extents[2])};
}

struct Panel {
  int across;
  int down;
};

std::vector<Panel> panels_of(const Grid& grid) {
  if (grid.size(2) == 1) return {{0, 1}};
  return {{0, 1}, {0, 2}, {1, 2}};
}

/// The pixels of a region of an image. Of an image that is in a file, no others are read.
AnyImage region_of(const AnyImage& image, const detail::Region& region) {
  AnyImage part(image.context(),
                {Grid({region.size[0], region.size[1], region.size[2]}), image.type(), image.components()});
  const auto view = part.buffer().overwrite();
  detail::read_box(image.buffer(), detail::box_of(detail::Piece(image), region), {view.data(), view.size()});
  return part;
}

/// The value for each of the picture's values, or NaN between the panels. `grid` has the image's size.
std::vector<double> sample(const AnyImage& image, const Grid& grid, const ImageInfo& picture) {
  const auto lengths = lengths_of(grid);
  const auto nearest = [&](int axis, std::int64_t place) {
    const double share = (static_cast<double>(place) + 0.5) / static_cast<double>(lengths.at(axis));
    const auto index = static_cast<std::int64_t>(share * static_cast<double>(grid.size(axis)));
    return axis == 2 ? grid.size(axis) - 1 - index : index;  // z points up, as a patient's head does.
  };
  const detail::Region all = detail::whole(grid);
  std::vector<double> samples(picture.values(), std::numeric_limits<double>::quiet_NaN());

  // Draws what a panel shows of those pixels that lie from `first` on along the axis that runs down it.
  const auto draw = [&](const Panel& panel, std::int64_t left, std::int64_t first, std::int64_t count) {
    const int normal = 3 - panel.across - panel.down;
    const detail::Region strip = all.with(normal, grid.size(normal) / 2, 1).with(panel.down, first, count);
    const std::int64_t top = (picture.grid.size(1) - lengths.at(panel.down)) / 2;
    std::optional<HostValues> values;
    detail::Index index = strip.start;
    for (std::int64_t row = 0; row < lengths.at(panel.down); ++row) {
      index.at(panel.down) = nearest(panel.down, row);
      if (index.at(panel.down) < first || index.at(panel.down) >= first + count) continue;
      if (!values) values.emplace(region_of(image, strip));
      for (std::int64_t column = 0; column < lengths.at(panel.across); ++column) {
        index.at(panel.across) = nearest(panel.across, column);
        const std::int64_t from = strip.offset(index) * image.components();
        const std::int64_t to = ((top + row) * picture.grid.size(0) + left + column) * picture.components;
        for (int component = 0; component < picture.components; ++component) {
          samples[to + component] = (*values)[from + component];
        }
      }
    }
  };

  // Strips of whole chunks bound the memory. The two panels along z share their chunks, so they take turns.
  const auto store = detail::store_of(image.buffer());
  const auto chunking = store ? store->chunking() : std::nullopt;
  const detail::Index chunk = chunking ? chunking->chunk : detail::Index{1, 1, 1};
  const std::vector<Panel> panels = panels_of(grid);
  for (const int down : {1, 2}) {
    const std::int64_t step = detail::round_up(down == 1 ? 256 : 4, chunk.at(down));
    for (std::int64_t first = 0; first < grid.size(down); first += step) {
      std::int64_t left = 0;
      for (const Panel& panel : panels) {
        if (panel.down == down) draw(panel, left, first, std::min(step, grid.size(down) - first));
        left += lengths.at(panel.across) + gap;
      }
    }
  }
  return samples;
}

// A bright colour. Labels that follow each other get hues far apart.
std::array<std::uint8_t, 3> colour_of(double label) {
  const double hue = 6 * std::fmod(std::fmod(std::min(std::abs(label), 1e30), 1e9) * 0.6180339887498949, 1.0);
  const auto channel = [&](double turn) {
    const double share = std::clamp(std::abs(std::fmod(hue + turn, 6.0) - 3) - 1, 0.0, 1.0);
    return static_cast<std::uint8_t>(std::lround(55 + 200 * share));
  };
  return {channel(0), channel(4), channel(2)};
}

}  // namespace

std::uint8_t GrayWindow::shade(double value) const {
  const double share = (value - low) / (high - low);
  return static_cast<std::uint8_t>(share > 0 ? std::lround(255 * std::min(share, 1.0)) : 0);
}

GrayWindow robust_window(std::vector<double> samples) {
  std::erase_if(samples, [](double value) { return !std::isfinite(value); });
  if (samples.empty()) return {0, 1};
  std::sort(samples.begin(), samples.end());
  const auto clipped = static_cast<std::size_t>(clipped_share * static_cast<double>(samples.size()));
  // A small object on a flat background lies wholly in the clipped part.
  for (const std::size_t skipped : {clipped, std::size_t{0}}) {
    const GrayWindow window{samples[skipped], samples[samples.size() - 1 - skipped]};
    if (window.low < window.high) return window;
  }
  return {samples.front() - 1, samples.front() + 1};
}

ImageInfo picture_info(const ImageInfo& image) {
  const auto lengths = lengths_of(image.grid);
  std::int64_t width = -gap;
  std::int64_t height = 0;
  for (const Panel& panel : panels_of(image.grid)) {
    width += lengths.at(panel.across) + gap;
    height = std::max(height, lengths.at(panel.down));
  }
  return {Grid({width, height}), PixelType::uint8, image.components == 3 || image.components == 4 ? 3 : 1};
}

AnyImage picture_of(const AnyImage& image, const std::optional<GrayWindow>& window) {
  AnyImage picture(image.context(), picture_info(image.info()));
  const std::vector<double> samples = sample(image, image.grid(), picture.info());
  const GrayWindow range = window ? *window : robust_window(samples);
  const auto pixels = picture.overwrite<std::uint8_t>();
  std::transform(samples.begin(), samples.end(), pixels.begin(), [&](double value) { return range.shade(value); });
  return picture;
}

AnyImage with_outlines(const AnyImage& picture, const Grid& grid, const AnyImage& labels) {
  const std::vector<double> shown = sample(labels, grid, {picture.grid()});
  const std::int64_t width = picture.grid().size(0);
  const auto is_outline = [&](std::int64_t i) {
    const auto differs = [&](bool exists, std::int64_t other) { return !exists || shown[other] != shown[i]; };
    return std::abs(shown[i]) > 0 &&
           (differs(i % width > 0, i - 1) || differs(i % width + 1 < width, i + 1) || differs(i >= width, i - width) ||
            differs(i + width < std::ssize(shown), i + width));
  };
  AnyImage drawn(picture.context(), {picture.grid(), PixelType::uint8, 3});
  const auto from = picture.read<std::uint8_t>();
  const auto to = drawn.overwrite<std::uint8_t>();
  for (std::int64_t i = 0; i < std::ssize(shown); ++i) {
    for (int channel = 0; channel < 3; ++channel)
      to[3 * i + channel] = from[picture.components() == 3 ? 3 * i + channel : i];
    if (is_outline(i)) std::ranges::copy(colour_of(shown[i]), to.begin() + 3 * i);
  }
  return drawn;
}

}  // namespace clvox::cli
