#include <numeric>

#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("assignment shares pixels and clone copies them") {
  const Image<std::int16_t> image = image_of(test_context(), {Grid({3}), PixelType::int16}, {1, 2, 3});
  const AnyImage alias = image;  // NOLINT(performance-unnecessary-copy-initialization): the copy is under test
  const auto copy = image.clone();
  image.write()[1] = 7;
  CHECK(values_of(alias) == std::vector<double>{1, 7, 3});
  CHECK(values_of(copy) == std::vector<double>{1, 2, 3});
}

TEST_CASE("a typed image checks the type and never converts") {
  const AnyImage image = noise(test_context(), {Grid({3, 2}), PixelType::uint8, 3}, 1);
  CHECK(Image<std::uint8_t>(image).read().size() == 18);
  CHECK_REFUSED(InvalidArgument, "uint8, not float32", Image<float>(image));
  CHECK_REFUSED(InvalidArgument, "uint8, not int8", image.read<std::int8_t>());
}

TEST_CASE("an image refuses a buffer of another size, and no components") {
  const Context context = test_context();
  CHECK_REFUSED(InvalidArgument, "take 24 bytes", AnyImage(context.buffers().allocate(20), {Grid({3, 2})}));
  CHECK_REFUSED(InvalidArgument, "0 components", Image<float>(context, Grid({3}), 0));
}

TEST_CASE("a wrapped image shows the caller's pixels") {
  std::vector<float> pixels(6);
  std::iota(pixels.begin(), pixels.end(), 0.F);
  const auto image = Image<float>::wrap(test_context(), std::as_const(pixels).data(), Grid({3, 2}));
  CHECK(values_of(image.clone()) == std::vector<double>{0, 1, 2, 3, 4, 5});
  CHECK_REFUSED(InvalidArgument, "const memory", image.write());
}
