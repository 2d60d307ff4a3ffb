#include <tuple>

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

constexpr std::string_view argument_source = R"(
typedef struct { int offset; float factor; } Line;
typedef struct { int width, height; } image_size_t;
kernel void scale(global const float* in, global float* out, float factor) { out[0] = factor * in[0]; }
kernel void everything(global float* out, constant float* table, local float* shared, char small, ulong large,
                       float3 vector, Line line, image_size_t size) {
  shared[get_local_id(0)] = table[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  out[0] = shared[1];
  out[1] = small;
  out[2] = large >> 40;
  out[3] = vector.z;
  out[4] = line.offset + line.factor;
  out[5] = size.height;
}
kernel void move(global const float* x, global const float* y, global float* to_x, global float* to_y, float step) {
  to_x[0] = x[0] + step;
  to_y[0] = y[0] - step;
})";

struct Line {
  cl_int offset;
  cl_float factor;
};

struct Size {
  cl_int width;
  cl_int height;
};

struct Points {
  AnyImage x;
  AnyImage y;
  auto fields() const { return std::tie(x, y); }
};

struct Motion {
  Points from;
  Points to;
  float step;
  auto fields() const { return std::tuple(reads(from), overwrites(to), step); }
};

AnyImage floats(const Context& context, const std::vector<double>& values) {
  return image_of(context, {Grid({std::ssize(values)})}, values);
}

Launch single() { return {.size = {1}, .group = {1}}; }

}  // namespace

TEST_CASE("a kernel takes images, buffers, local memory, scalars, vectors and plain structs") {
  const Context context = test_context();
  const Image<float> out(context, Grid({6}));
  const Kernel kernel = KernelManager(context, argument_source).kernel("everything");
  const auto launch = [&](const auto& shared, const auto& vector) {
    kernel.launch({.size = {2}, .group = {2}}, overwrites(out), reads(floats(context, {1, 2}).buffer()), shared,
                  cl_char{-3}, cl_ulong{5} << 40, vector, Line{7, 0.5F}, Size{8, 9});
  };
  launch(local<float>(2), cl_float3{{0, 0, 6}});
  CHECK(values_of(out) == std::vector<double>{2, -3, 5, 6, 7.5, 9});
  CHECK_REFUSED(InvalidArgument, "given local memory of int", launch(local<int>(2), cl_float3{}));
  CHECK_REFUSED(InvalidArgument, "given a value of type float2", launch(local<float>(2), cl_float2{}));
  CHECK_REFUSED(InvalidArgument, "of local memory but",
                launch(local<float>(context.device().local_memory), cl_float3{}));
}

TEST_CASE("a struct of arrays passes as one argument") {
  const Context context = test_context();
  const Kernel kernel = KernelManager(context, argument_source).kernel("move");
  const Points a{floats(context, {1}), floats(context, {2})};
  const Points b{floats(context, {0}), floats(context, {0})};
  kernel.launch(single(), reads(a), overwrites(b), 10.F);
  kernel.launch(single(), Motion{b, a, 100});
  CHECK(values_of(a.x) == std::vector<double>{111});
  CHECK(values_of(a.y) == std::vector<double>{-108});
}

TEST_CASE("a wrong count or type names the kernel and the parameter, also for a kernel from the disk cache") {
  const ScratchFolder cache;
  for (const int loaded : {0, 1}) {
    CAPTURE(loaded);
    const Spy spy;
    const Context context({.cache_directory = cache.path()});
    const Kernel kernel = KernelManager(context, argument_source).kernel("scale");
    CHECK(spy.calls("clCreateProgramWithBinary") == loaded);
    const AnyImage in = floats(context, {3});
    const AnyImage out = floats(context, {0});
    const AnyImage integers = noise(context, {Grid({1}), PixelType::int32}, 1);
    const auto refusal = [&](const auto&... items) {
      return thrown<InvalidArgument>([&] { kernel.launch(single(), items...); });
    };
    CHECK(refusal(reads(in), overwrites(out)) ==
          "kernel scale takes 3 arguments (global const float* in, global float* out, float factor) but was given 2");
    CHECK(refusal(reads(in), overwrites(out), 2) ==
          "kernel scale: parameter 3 is \"float factor\" but was given a value of type int");
    CHECK(refusal(reads(in), overwrites(out), 2.0).ends_with("a value of type double"));
    CHECK(refusal(reads(in), overwrites(out), Line{}).ends_with("a struct of 8 bytes"));
    CHECK(refusal(reads(in), overwrites(out), reads(in)).ends_with("a buffer of float to be read"));
    CHECK(refusal(reads(in), cl_ulong{0}, 2.F).ends_with("a value of type ulong"));
    CHECK(refusal(reads(integers), overwrites(out), 2.F).ends_with("a buffer of int to be read"));
    CHECK(refusal(overwrites(in), overwrites(out), 2.F).ends_with("a buffer of float to be written"));
    CHECK(out.buffer().current() == Current::host);
    kernel.launch(single(), reads(in), overwrites(out), 2.F);
    CHECK(values_of(out) == std::vector<double>{6});
  }
}
