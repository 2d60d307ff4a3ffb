#include "clvox/image/texture.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "clvox/runtime/kernel_manager.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

constexpr std::string_view source = R"(
kernel void sample2(read_only image2d_t image, sampler_t sampler, float scale, global const float4* at,
                    global float4* out, long count) {
  const long i = get_global_id(0);
  if (i < count) out[i] = scale * read_imagef(image, sampler, at[i].xy);
}
kernel void sample3(read_only image3d_t image, sampler_t sampler, float scale, global const float4* at,
                    global float4* out, long count) {
  const long i = get_global_id(0);
  if (i < count) out[i] = scale * read_imagef(image, sampler, at[i]);
}
kernel void paint(write_only image2d_t image, sampler_t sampler) { write_imagef(image, (int2)(0), (float4)(0)); }
)";

using Position = std::array<double, 3>;

bool has_textures() { return find_device().has_images; }

// The components at each position, as the device samples them.
std::vector<double> sampled(const Texture& texture, const std::vector<Position>& positions) {
  const Context context = texture.image().context();
  const std::int64_t count = std::ssize(positions);
  std::vector<double> padded;
  for (const Position& p : positions) padded.insert(padded.end(), {p[0], p[1], p[2], 0});
  const AnyImage at = image_of(context, {Grid({count}), PixelType::float32, 4}, padded);
  const AnyImage out(context, at.info());
  KernelManager(context, source)
      .kernel(texture.image().grid().axes() == 2 ? "sample2" : "sample3")
      .launch({.size = {count}}, texture, texture.scale(), reads(at), overwrites(out), count);
  const auto all = values_of(out);
  std::vector<double> values;
  for (auto i = all.begin(); i != all.end(); i += 4) values.insert(values.end(), i, i + texture.image().components());
  return values;
}

std::vector<double> interpolated(const AnyImage& image, const TextureOptions& options,
                                 const std::vector<Position>& positions, double lowest) {
  const Grid& grid = image.grid();
  const auto pixels = values_of(image);
  const bool linear = options.sampling == Sampling::linear;
  std::vector<double> values;
  for (const Position& position : positions) {
    for (int component = 0; component < image.components(); ++component) {
      double sum = 0;
      for (int corner = 0; corner < (linear ? 1 << grid.axes() : 1); ++corner) {
        double weight = 1;
        std::int64_t offset = 0;
        for (int axis = grid.axes() - 1; axis >= 0; --axis) {
          const double x = position.at(axis) - (linear ? 0.5 : 0);
          const auto index = static_cast<std::int64_t>(std::floor(x)) + (corner >> axis & 1);
          const auto inside = std::clamp<std::int64_t>(index, 0, grid.size(axis) - 1);
          if (linear) weight *= 1 - std::abs(x - static_cast<double>(index));
          if (inside != index && options.clamp == Clamp::zero) weight = 0;
          offset = offset * grid.size(axis) + inside;
        }
        sum += weight * std::max(pixels[offset * image.components() + component], lowest);
      }
      values.push_back(sum);
    }
  }
  return values;
}

// In and around the grid, clear of the pixels' borders, where a rounded position would pick another pixel.
std::vector<Position> scattered(const Grid& grid) {
  std::mt19937 random(5);
  std::vector<Position> positions(500);
  for (Position& position : positions) {
    for (int axis = 0; axis < grid.axes(); ++axis) {
      const auto pixel = std::uniform_int_distribution<std::int64_t>(-2, grid.size(axis) + 1)(random);
      position.at(axis) = static_cast<float>(pixel) + std::uniform_real_distribution(0.01F, 0.99F)(random);
    }
  }
  return positions;
}

}  // namespace

TEST_CASE("a texture samples as a loop in double precision does" * doctest::skip(!has_textures())) {
  const Context context = test_context();
  using enum PixelType;
  for (const Grid& grid : {Grid({7, 5}), Grid({5, 3, 4}), Grid({3, 2, 1})}) {
    for (const PixelType type : {float32, uint8, int8, uint16, int16}) {
      for (const int components : {1, 2, 4}) {
        const AnyImage image = noise(context, {grid, type, components}, 3);
        // OpenCL does not promise signed formats, and NVIDIA lacks this one.
        if (type == int8 && thrown<InvalidArgument>([&] { return Texture(image); }).ends_with("textures of int8"))
          continue;
        for (const Sampling sampling : {Sampling::point, Sampling::linear}) {
          for (const Clamp clamp : {Clamp::edge, Clamp::zero}) {
            INFO(grid.axes(), "D, ", components, " x ", name_of(type), ", sampling ", sampling, ", clamp ", clamp);
            const Texture texture(image, {sampling, clamp});
            const auto positions = scattered(grid);
            const double lowest = type == float32 ? -1e6 : -texture.scale();
            const auto expected = interpolated(image, {sampling, clamp}, positions, lowest);
            const bool rounds = sampling == Sampling::linear && context.device().type != DeviceType::cpu;
            // Each axis's weight may be off by 1/256, across at most the whole range of the pixels.
            const double range = type == float32 ? 2e6 : 2 * texture.scale();
            CHECK(largest_difference(sampled(texture, positions), expected) <=
                  range * (rounds ? grid.axes() / 256.0 : 1e-6));
          }
        }
      }
    }
  }
}

TEST_CASE("a texture's integers come back exactly, but for the lowest signed one" * doctest::skip(!has_textures())) {
  const AnyImage image = image_of(test_context(), {Grid({4, 1}), PixelType::int16}, {-32768, -1000, 1, 32767});
  const auto values = sampled(Texture(image), {{0.5, 0.5}, {1.5, 0.5}, {2.5, 0.5}, {3.5, 0.5}});
  CHECK(largest_difference(values, {-32767, -1000, 1, 32767}) < 0.5);
}

TEST_CASE("a texture follows writes to its image from either side" * doctest::skip(!has_textures())) {
  for (const bool zero_copy : {true, false}) {
    const Context context({.zero_copy = zero_copy});
    const Image<float> image = image_of(context, {Grid({2, 1})}, {1, 2});
    const Texture texture(image, {.sampling = Sampling::point});
    const auto second_pixel = [&] { return sampled(texture, {{1.5, 0.5}}).at(0); };
    CHECK(second_pixel() == 2);
    {
      const auto view = image.write();
      view[1] = 5;
      CHECK_REFUSED(InvalidArgument, "sample2: a host view is writing", second_pixel());
    }
    CHECK(second_pixel() == 5);
    image.buffer().copy_from(image_of(context, image.info(), {7, 8}).buffer(), Queue(context));
    CHECK(second_pixel() == 8);

    const AnyImage at = image_of(context, {Grid({1}), PixelType::float32, 4}, {1.5, 0.5, 0, 0});
    const AnyImage four = image_of(context, {Grid({2, 1}), PixelType::float32, 4}, {0, 0, 0, 0, 1, 2, 3, 4});
    const Texture own(four);
    const Kernel kernel = KernelManager(context, source).kernel("sample2");
    kernel.launch({.size = {1}}, own, 10.F, reads(at), updates(four), cl_long{1});
    CHECK(sampled(own, {{0.5, 0.5}}) == std::vector<double>{10, 20, 30, 40});
  }
}

TEST_CASE("a texture counts against the budget, and its memory is reused" * doctest::skip(!has_textures())) {
  const Context context({.memory_budget = 10 << 10, .zero_copy = false});
  const Image<float> image(context, Grid({32, 32}));
  const BufferManager buffers = context.buffers();
  {
    const std::vector<Texture> two{Texture(image), Texture(image)};
    CHECK(buffers.stats().in_use == 8 << 10);
    CHECK_REFUSED(OutOfMemory, "budget", Texture(image));
  }
  CHECK(buffers.stats().in_use == 0);
  const Texture same_shape(image);
  CHECK(buffers.stats().reuses == 1);
  const Texture other_shape(Image<float>(context, Grid({64, 16})));
  CHECK(buffers.stats().reuses == 1);
}

TEST_CASE("a texture refuses images and parameters that do not suit it" * doctest::skip(!has_textures())) {
  const Context context = test_context();
  CHECK_REFUSED(InvalidArgument, "has 1 axis", Texture(Image<float>(context, Grid({4}))));
  CHECK_REFUSED(InvalidArgument, "have 3 components", Texture(Image<float>(context, Grid({4, 4}), 3)));
  CHECK_REFUSED(InvalidArgument, "are int32", Texture(Image<std::int32_t>(context, Grid({4, 4}))));
  CHECK_REFUSED(InvalidArgument, "are float64", Texture(Image<double>(context, Grid({4, 4}))));
  CHECK_REFUSED(InvalidArgument, "is 1 x 9000000 pixels, but", Texture(Image<float>(context, Grid({1, 9000000}))));
  CHECK_REFUSED(InvalidArgument, "is 1 x 1 x 900000 pixels", Texture(Image<float>(context, Grid({1, 1, 900000}))));

  const Image<float> image(context, Grid({4, 4}));
  const Texture flat(image);
  CHECK_REFUSED(InvalidArgument, "nothing has been written", sampled(flat, {{0, 0}}));
  const KernelManager kernels(context, source);
  CHECK_REFUSED(
      InvalidArgument, "was given a texture's image2d_t",
      kernels.kernel("sample3").launch({.size = {1}}, flat, 1.F, reads(image), overwrites(image), cl_long{1}));
  const Texture foreign(noise(Context(), image.info(), 1));
  image.overwrite();
  CHECK_REFUSED(
      InvalidArgument, "belongs to another",
      kernels.kernel("sample2").launch({.size = {1}}, foreign, 1.F, reads(image), overwrites(image), cl_long{1}));
  CHECK_REFUSED(InvalidArgument, "write_only", kernels.kernel("paint").launch({.size = {1}}, flat));
}
