// Grids, images, calls and expressions.

#include "expect.hpp"

using namespace clvox;

namespace {

void grids() {
  const Grid grid({4, 3}, {.spacing = {2, 0.5}, .origin = 1.0, .direction = {0, 1, 1, 0}, .start = {0, 2}});
  EXPECT(grid.axes() == 2 && grid.size(0) == 4 && grid.count() == 12 && grid.spacing(1) == 0.5);
  EXPECT(grid.origin(0) == 1 && grid.direction(0, 1) == 1 && grid.start(1) == 2 && grid.point({1, 0, 0})[1] == 3);
  EXPECT(Grid(grid.sizes(), grid.options()).matches(grid) && Grid::centered({5, 5}, 2.0).origin(0) == -4);
  EXPECT(PerAxis<int>(std::vector{1, 2}).values().size() == 2);
}

void images(const Context& gpu) {
  const ImageInfo info{.grid = Grid({4, 2}), .type = PixelType::int16, .components = 3};
  const AnyImage any(gpu, info, HostMemory::ordinary);
  for (short& value : any.overwrite<short>()) value = 2;
  any.write<short>()[0] = 3;
  EXPECT(info.values() == 24 && info.bytes() == 48 && any.info().components == any.components());
  EXPECT(any.type() == PixelType::int16 && any.context() == gpu && any.clone().read<short>()[0] == 3);
  const Image<short> typed = AnyImage(any.buffer(), info);
  typed.write()[1] = 4;
  EXPECT(typed.clone().read()[1] == 4 && throws<InvalidArgument>([&] { return Image<float>(any); }));

  std::vector<float> pixels(8, 1);
  const auto wrapped = Image<float>::wrap(gpu, pixels.data(), info.grid);
  double done = 0;
  evaluate(filled(gpu, info.grid, 2) + 1, {.out = wrapped,
                                           .type = PixelType::float32,
                                           .queue = Queue(gpu),
                                           .after = any.ready(),
                                           .progress = [&](double part) { return (done = part) >= 0; },
                                           .notify =
                                               [](const Notice& notice) {
                                                 if (notice.level == Notice::Level::warning) throw Error(notice.text);
                                               }})
      .wait();
  EXPECT(done == 1 && all_near(wrapped, 3));
  EXPECT(throws<Cancelled>([&] { evaluate(wrapped + 1, {.progress = [](double) { return false; }}); }));
}

void expressions(const Context& gpu) {
  const Image<float> x = filled(gpu, Grid({8}), 0.5F);
  const Image<float> y = filled(gpu, Grid({8}), 2);
  const Image<float> sum = -x + y * 3 - x / y + y % 3;
  EXPECT(all_near(sum, 7.25) && (x < y).type() == PixelType::uint8);
  EXPECT(all_near(evaluate_on_host((x == y) + (x != y) + (x < y) + (x <= y) + (x > y) + (x >= y)), 3));
  EXPECT(all_near(evaluate_on_host(!x + (x && y) + (x || 0) + isnan(x) + isinf(x) + isfinite(x)), 3));
  EXPECT(all_near(evaluate_on_host(where(x, y, 0) + minimum(x, y) + maximum(x, y) + clamp(y, 0, 1)), 5.5));
  EXPECT(
      all_near(evaluate_on_host(abs(-x) + floor(x) + ceil(x) + round(x) + trunc(x) + cast(y, PixelType::int8)), 4.5));
  const auto all_of = [](const auto& a, const auto& b) {
    return sqrt(a) + cbrt(a) + exp(a) + exp2(a) + expm1(a) + log(a) + log2(a) + log10(a) + log1p(a) + sin(a) + cos(a) +
           tan(a) + asin(a) + acos(a) + atan(a) + sinh(a) + cosh(a) + tanh(a) + erf(a) + pow(a, b) + atan2(a, b) +
           hypot(a, b);
  };
  EXPECT(all_near(evaluate(all_of(x, y)), all_of(0.5, 2.0)));

  assign_all({{.target = x, .expr = y}, {.target = y, .expr = x}});
  assign(x, x + y);
  const std::vector<AnyImage> noise =
      evaluate_all({0 * x + random_uniform(1), 0 * x + random_normal(1), random_poisson(x, 1)});
  EXPECT(all_near(x, 2.5) && noise[0].read<float>()[3] == uniform_at(1, 3));
  EXPECT(near(noise[1].read<float>()[3], normal_at(1, 3)) && noise[2].read<float>()[3] == poisson_at(1, 3, 2.5F));
  EXPECT(philox({0, 0, 0, 0}, {0, 0})[0] == 0x6627e8d5);  // The authors' known answer.
}

}  // namespace

int main() {
  return status_of([] {
    const Context gpu({.cache_directory = ""});
    grids();
    images(gpu);
    expressions(gpu);
  });
}
