#include <future>

#include "clvox/image/texture.hpp"
#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

struct Textured {
  // Reads the first component of the first pixel.
  Event peek(const Texture& texture, const Queue& queue, const EventList& after = {}) const {
    return kernel.launch({.size = {1}, .group = {1}, .queue = queue, .after = after}, texture, overwrites(out));
  }

  Context context = test_context();
  Arithmetic run{context};
  Kernel kernel = KernelManager(context, R"(
    kernel void peek(read_only image2d_t image, sampler_t sampler, global uint* out) {
      *out = convert_uint_rte(255 * read_imagef(image, sampler, (float2)(0.5f)).x);
    })")
                      .kernel("peek");
  Queue first{context};
  Queue second{context};
  Buffer out = context.buffers().allocate(4);
  ImageInfo info{Grid({1, 1}), PixelType::uint8, 4};
};

}  // namespace

TEST_CASE_FIXTURE(Textured, "a texture is copied once per write, in order" * doctest::skip(!find_device().has_images)) {
  const Buffer pixels = run.filled(1);
  const Texture texture(AnyImage(pixels, info));
  const Queue third(context);
  context.finish();
  const Spy spy;
  Gate gate(context);
  const auto latest_copy = [&] { return spy.commands().end()[-2]; };

  const Event write = run.fill(pixels, 11, first, gate.event());
  peek(texture, second);
  const SeenCommand copy = latest_copy();
  CHECK(copy.call == "clEnqueueCopyBufferToImage");
  CHECK(copy.waits == std::vector{write.native()});
  const Event again = peek(texture, second);
  CHECK(spy.calls("clEnqueueCopyBufferToImage") == 1);

  const Event rewrite = run.fill(pixels, 12, first);
  CHECK(spy.command(rewrite.native()).waits == std::vector{copy.event});
  peek(texture, third);
  const auto waits = latest_copy().waits;
  CHECK(std::multiset(waits.begin(), waits.end()) == std::multiset{rewrite.native(), copy.event, again.native()});
  gate.open();
  CHECK(words_of(out) == Words{12});
}

TEST_CASE_FIXTURE(Textured, "a texture follows an adopted buffer" * doctest::skip(!find_device().has_images)) {
  const auto memory = native_buffer(context.native(), {21});
  const Texture texture(AnyImage(context.buffers().adopt(memory.get()), info));
  peek(texture, first);
  CHECK(words_of(out) == Words{21});
  Gate written(context);
  peek(texture, first, written.event());
  native_write(context, memory.get(), {22});
  written.open();
  CHECK(words_of(out) == Words{22});
}

TEST_CASE_FIXTURE(Textured,
                  "threads that share a texture see their own writes" * doctest::skip(!find_device().has_images)) {
  const Buffer pixels = run.filled(1);
  const Texture texture(AnyImage(pixels, info));
  const auto stale_reads = [&](const Queue& queue) {
    const Buffer seen = buffer_of(context, {0});
    int stale = 0;
    for (int i = 0; i < 100; ++i) {
      const cl_uint before = words_of(seen)[0];
      run.add(pixels, pixels, 1, queue);
      kernel.launch({.size = {1}, .group = {1}, .queue = queue}, texture, overwrites(seen));
      stale += words_of(seen)[0] > before ? 0 : 1;
    }
    return stale;
  };
  auto other = std::async(std::launch::async, stale_reads, second);
  CHECK(stale_reads(first) == 0);
  CHECK(other.get() == 0);
}

TEST_CASE("a device without images refuses textures") {
  Spy spy;
  spy.answer(CL_DEVICE_IMAGE_SUPPORT, CL_FALSE);
  CHECK_REFUSED(InvalidArgument, "has no textures", Texture(Image<float>(Context(), Grid({2, 2}))));
}
