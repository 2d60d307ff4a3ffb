// Choosing and looking at frames that are still in their files.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>

#include "base/quantiles.hpp"
#include "io/chunks.hpp"
#include "io/region_store.hpp"
#include "io/scans/stored_scan.hpp"
#include "runtime/memory/transfers.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::detail {
namespace {

/// Some slices of a store that packs its pixels in chunks. Slices that follow each other there are read together.
class ChosenSlices : public RegionStore {
 public:
  ChosenSlices(const Chunking& own, std::shared_ptr<Store> stack, std::vector<std::size_t> numbers)
      : RegionStore(own), stack_(std::move(stack)), numbers_(std::move(numbers)) {}

 private:
  void read_region(std::int64_t /*volume*/, const Region& region, std::span<std::byte> bytes) override {
    std::vector<std::int64_t> starts{region.start[2]};
    for (std::int64_t z = region.start[2] + 1; z < region.end(2); ++z) {
      if (numbers_[z] != numbers_[z - 1] + 1) starts.push_back(z);
    }
    const std::size_t runs = starts.size();
    starts.push_back(region.end(2));
    const auto read_runs = [&](std::uint64_t first, std::uint64_t count) {
      for (std::uint64_t i = first; i < first + count; ++i) {
        const Region run = region.with(2, static_cast<std::int64_t>(numbers_[starts[i]]), starts[i + 1] - starts[i]);
        stack_->read_box(box_in(*stack_->chunking(), run),
                         bytes.subspan((starts[i] - region.start[2]) * region.stride(2), run.count()));
      }
    };
    // The store shares a long run among the cores itself.
    2 * std::ssize(starts) > region.size[2] ? in_parallel_chunks(runs, read_runs, 1) : read_runs(0, runs);
  }

  std::shared_ptr<Store> stack_;
  std::vector<std::size_t> numbers_;
};

/// A reader that takes any part. An image that can only be read whole is kept from the first call on.
PixelReader reader_of_parts(const StoredImage& stored) {
  if (stored.in_parts) return stored.read;
  const auto kept = std::make_shared<std::pair<std::mutex, std::vector<std::byte>>>();
  return [kept, read = stored.read, length = stored.info.bytes()](std::uint64_t offset, std::span<std::byte> pixels) {
    const std::scoped_lock lock(kept->first);
    if (kept->second.empty()) {
      std::vector<std::byte> all(length);
      read(0, all);
      kept->second = std::move(all);
    }
    std::memcpy(pixels.data(), &kept->second[offset], pixels.size());
  };
}

}  // namespace

StoredImage slices_among(const StoredImage& stack, const std::vector<std::size_t>& numbers) {
  const Grid& grid = stack.info.grid;
  if (std::ssize(numbers) == grid.size(2) && std::ranges::is_sorted(numbers)) return stack;
  StoredImage chosen = stack;
  chosen.info.grid = Grid({grid.size(0), grid.size(1), std::ssize(numbers)}, grid.options());
  chosen.in_parts = true;
  if (const auto store = chunk_store_of(stack.read)) {
    Chunking own = *store->chunking();
    own.image[2] = std::ssize(numbers);
    chosen.read = reader_of(std::make_shared<ChosenSlices>(own, store, numbers));
    return chosen;
  }
  const std::uint64_t rows = grid.size(1);
  const std::uint64_t row_bytes = stack.info.bytes() / rows / grid.size(2);
  const auto read_rows = [=, read = reader_of_parts(stack)](std::int64_t slice, std::int64_t row,
                                                            std::span<std::byte> pixels) {
    read((numbers[slice] * rows + row) * row_bytes, pixels);
  };
  chosen.read = stored_by_rows(chosen.info, read_rows).read;
  return chosen;
}

std::vector<double> values_of_slice(const StoredImage& stack, std::size_t slice) {
  const std::uint64_t length = stack.info.bytes() / stack.info.grid.size(2);
  std::vector<double> values;
  visit_type(stack.info.type, [&]<class T>(T) {
    std::vector<T> pixels(length / sizeof(T));
    reader_of_parts(stack)(slice * length, std::as_writable_bytes(std::span(pixels)));
    values.reserve(pixels.size());
    for (const T pixel : pixels) values.push_back(static_cast<double>(pixel));
  });
  return values;
}

double open_beam_level(const StoredImage& views, const std::vector<double>& exposures, const ScanFileOptions& options) {
  constexpr std::int64_t sampled_views = 6;
  constexpr std::size_t pixels_of_each = 20'000;
  std::vector<double> sample;
  const std::int64_t count = views.info.grid.size(2);
  for (std::int64_t view = 0; view < count; view += divide_up(count, sampled_views)) {
    const auto values = naming_file("read", views.files.front(), [&] { return values_of_slice(views, view); });
    for (std::size_t i = 0; i < values.size(); i += values.size() / pixels_of_each | 1U) {
      if (std::isfinite(values[i])) sample.push_back(values[i] / (exposures.empty() ? 1 : exposures[view]));
    }
  }
  // From the bright end of the noise, the median of the values nearby climbs to the peak of the histogram.
  double level = quantile_of(sample, 0.99);
  for (int round = 0; round < 12; ++round) {
    std::vector<double> nearby = sample;
    std::erase_if(nearby, [&](double value) { return std::abs(value - level) > 0.03 * level; });
    if (!nearby.empty()) level = median_of(std::move(nearby));
  }
  tell(options, fmt::format("the scan has no flat, and its brightest air reads {:.6g}; --flat sets that", level));
  return level;
}

}  // namespace clvox::detail
