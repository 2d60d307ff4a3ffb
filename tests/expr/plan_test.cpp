#include "expr/plan.hpp"

#include "clvox/clvox.hpp"
#include "expr/generator.hpp"
#include "expr/stages.hpp"
#include "support/forced_variant.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;
using namespace clvox::detail;
using namespace clvox::detail::expr;

namespace {

/// The whole-image index of each value in the region.
std::vector<std::int64_t> indices_of(const ImageInfo& info, const Region& region) {
  std::vector<std::int64_t> indices;
  for (std::int64_t z = region.start[2]; z < region.end(2); ++z) {
    for (std::int64_t y = region.start[1]; y < region.end(1); ++y) {
      const std::int64_t row = (z * info.grid.size(1) + y) * info.grid.size(0);
      for (std::int64_t x = region.start[0] * info.components; x < region.end(0) * info.components; ++x) {
        indices.push_back(row * info.components + x);
      }
    }
  }
  return indices;
}

double pixel_at(std::int64_t index) { return static_cast<double>(index % 251); }

/// A piece of the image whose values are pixel_at().
Piece piece_of(const ImageInfo& info, const Region& region) {
  std::vector<double> values;
  for (const std::int64_t index : indices_of(info, region)) values.push_back(pixel_at(index));
  return {image_of(test_context(), {Grid({std::ssize(values)}), info.type}, values).buffer(), info, region};
}

std::vector<std::vector<double>> run(const Plan& plan, const std::vector<Piece>& inputs, const Region& region) {
  std::vector<AnyImage> arrays;
  std::vector<Piece> outputs;
  for (const ImageInfo& info : plan.outputs) {
    arrays.emplace_back(test_context(), ImageInfo{Grid({region.count() * info.components}), info.type});
    outputs.emplace_back(arrays.back().buffer(), info, region);
  }
  Step step(test_context().queue(), inputs, outputs);
  plan.enqueue(step);
  std::vector<std::vector<double>> results(arrays.size());
  std::transform(arrays.begin(), arrays.end(), results.begin(), values_of);
  return results;
}

}  // namespace

TEST_CASE("a region is computed from pieces that hold it or more, at any vector width and beyond 2^32") {
  const ImageInfo bytes{Grid({13, 6, 100'000'000}), PixelType::uint8, 3};
  const ImageInfo longs{bytes.grid, PixelType::int64, 3};
  const AnyImage a(test_context(), bytes);
  const AnyImage b(test_context(), longs);
  const Listing listing = list_instructions("test", {a * 3 - b, random_uniform(5)});

  constexpr std::int64_t far = 99'999'990;
  const Region slab{{0, 0, far}, {13, 6, 5}};
  const Region box{{2, 1, far + 1}, {7, 3, 3}};
  const Region around{{1, 0, far}, {9, 5, 4}};
  const Region line{{3, 2, far + 2}, {5, 1, 1}};
  const Region pixel{{12, 5, far}, {1, 1, 1}};
  for (const int lanes : {4, 8}) {
    const ForcedVariant forced(test_context(), VectorWidth{lanes});
    const Plan made = plan("test", listing, bytes);
    CHECK(made.needs(1, box) == box);
    int row = 0;
    for (const auto& [out, of_a, of_b] : std::vector<std::array<Region, 3>>{{slab, slab, slab},
                                                                            {box, box, box},
                                                                            {box, slab, around},
                                                                            {line, line, line},
                                                                            {line, box, line},
                                                                            {pixel, pixel, pixel}}) {
      CAPTURE(lanes);
      CAPTURE(row);
      ++row;
      std::vector<std::vector<double>> expected(2);
      for (const std::int64_t index : indices_of(bytes, out)) {
        expected[0].push_back(2 * pixel_at(index));
        expected[1].push_back(uniform_at(5, index));
      }
      CHECK(run(made, {piece_of(bytes, of_a), piece_of(longs, of_b)}, out) == expected);
    }
  }
}

TEST_CASE("a graph that is cut into stages runs on a region too") {
  const ImageInfo info{Grid({9, 4}), PixelType::int64};
  const Expr x = AnyImage(test_context(), info);
  const Expr early = x * x;
  Expr chain = early;
  for (int i = 0; i < 200; ++i) chain = chain + x;
  const Plan made = plan("test", list_instructions("test", {chain + early}), info);

  const Region part{{1, 1, 0}, {5, 2, 1}};
  CHECK(made.scratch(part) == 2 * sizeof(std::int64_t) * 10);
  std::vector<double> expected;
  for (const std::int64_t i : indices_of(info, part)) expected.push_back(2 * pixel_at(i) * (pixel_at(i) + 100));
  CHECK(run(made, {piece_of(info, whole(info.grid))}, part).at(0) == expected);
}

TEST_CASE("no stage takes more than 1024 bytes of arguments") {
  const auto image = [] { return Image<double>(test_context(), Grid({1})); };
  std::vector<Expr> terms;
  Expr sum = image();
  for (int i = 0; i < 500; ++i) {
    terms.push_back(i < 250 ? where(cast<std::uint8_t>(image()), image(), image()) : sum * i);
    sum = sum + terms.back();
  }
  terms.insert(terms.begin(), sum);
  const Stages stages = cut_into_stages(list_instructions("test", terms));
  CHECK(stages.list.size() > 1);
  for (const auto& stage : stages.list) {
    const std::size_t words = stage.loads.size() + stage.stores.size() + stage.scalars.size();
    CHECK(sizeof(detail::Walk) + stage.loads.size() * sizeof(detail::RowLayout) + 8 * words <= 1024);
  }
}

TEST_CASE("a float kernel holds no double, whatever its numbers were") {
  const Image<float> a(test_context(), Grid({1}));
  const Listing listing = list_instructions("test", {pow(a * 0.1, 2.5) + where(a > 1e-3, 0.2, 7)});
  const std::string source = kernel_source(listing.code, {.lanes = 4});
  CHECK(source.find("float scalar0") != std::string::npos);
  CHECK(source.find("double") == std::string::npos);
}
