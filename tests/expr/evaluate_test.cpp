#include <algorithm>
#include <cmath>
#include <thread>

#include "clvox/clvox.hpp"
#include "support/support.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

using Values = std::vector<double>;

AnyImage floats(const Values& values, const Context& context = test_context()) {
  return image_of(context, {Grid({std::ssize(values)})}, values);
}

std::ptrdiff_t launches(const Context& context) {
  const auto records = context.take_profile().records;
  return std::count_if(records.begin(), records.end(), [](const auto& r) { return r.kind == CommandKind::kernel; });
}

}  // namespace

TEST_CASE("an expression converts to an image, and assignment rebinds") {
  const Image<float> a = floats({1, 2, 3});
  const AnyImage b = floats({4, 9, 16});
  const Values expected{4, 7, 10};

  Image<float> typed = a * 2 + sqrt(b);
  AnyImage any = a * 2 + sqrt(b);
  const Image<float> direct(a * 2 + sqrt(b));
  for (const AnyImage& out : std::vector<AnyImage>{typed, any, direct}) {
    CHECK(out.type() == PixelType::float32);
    CHECK(relative_difference(values_of(out), expected) < 1e-6);
  }

  const AnyImage earlier = typed;
  typed = typed * 3 + sqrt(b);
  any = any * 3 + sqrt(b);
  CHECK(relative_difference(values_of(typed), {14, 24, 34}) < 1e-6);
  CHECK(relative_difference(values_of(any), {14, 24, 34}) < 1e-6);
  CHECK(relative_difference(values_of(earlier), expected) < 1e-6);
}

TEST_CASE("the image's type, the call's type and the call's output convert the result") {
  const AnyImage a = floats({-1, 1.75, 200});
  const Values expected{0, 3, 255};
  const Image<std::uint8_t> typed = a * 2;
  CHECK(values_of(typed) == expected);
  for (const auto run : {evaluate, evaluate_on_host}) {
    CHECK(values_of(run(a * 2, {.type = PixelType::uint8})) == expected);
    const Image<std::uint8_t> out(a.context(), a.grid());
    CHECK(run(a * 2, {.out = out}).buffer() == out.buffer());
    CHECK(values_of(out) == expected);
    CHECK_REFUSED(InvalidArgument, "int16 but the output image's pixels are uint8",
                  run(a * 2, {.out = out, .type = PixelType::int16}));
  }
}

TEST_CASE("every length is computed to its end, in place too") {
  for (const int length : {1, 2, 3, 4, 5, 7, 8, 9, 31, 1025, 100'003, (1 << 20) + 5}) {
    CAPTURE(length);
    const AnyImage x = noise(test_context(), {Grid({length}), PixelType::int16}, length);
    Values expected = values_of(x);
    for (double& value : expected) value = std::trunc(std::trunc(value * 0.5) * 0.25);
    assign(x, x * 0.5);
    evaluate_on_host(x * 0.25, {.out = x});
    CHECK(largest_difference(values_of(x), expected) == 0);
  }
}

TEST_CASE("the result keeps the grid and the components") {
  const Grid grid({3, 1, 2}, {.spacing = {0.5, 1.0, 2.0}, .origin = -4.0, .start = 7});
  const AnyImage a = noise(test_context(), {grid, PixelType::float32, 3}, 1);
  Values expected = values_of(a);
  for (double& value : expected) value *= 2;
  for (const AnyImage& out : {evaluate(a * 2), evaluate_on_host(a * 2)}) {
    CHECK(out.grid().matches(grid));
    CHECK(out.components() == 3);
    CHECK(values_of(out) == expected);
  }
}

TEST_CASE("a lone image is copied, and a lone number fills") {
  const AnyImage a = floats({1, 2});
  const AnyImage copy = evaluate(a);
  assign(a, 0.5);
  CHECK(values_of(copy) == Values{1, 2});
  CHECK(values_of(a) == Values{0.5, 0.5});
  CHECK_REFUSED(InvalidArgument, "no image to take a grid from", evaluate(Expr(1) + 2));
}

TEST_CASE("several outputs take one launch and see the old values; the host takes none") {
  const Context context({.profiling = true});
  const AnyImage x = floats({1, 2}, context);
  const AnyImage y = floats({30, 40}, context);
  const Expr sum = x + y;
  const auto results = evaluate_all({sum, sum > 35, sum});
  CHECK(launches(context) == 1);
  CHECK(values_of(results.at(0)) == Values{31, 42});
  CHECK(values_of(results.at(1)) == Values{0, 1});
  CHECK(values_of(results.at(2)) == Values{31, 42});

  assign_all({{x, y}, {y, x}});
  CHECK(launches(context) == 1);
  CHECK(values_of(evaluate_on_host(x - y)) == Values{29, 38});
  CHECK(launches(context) == 0);
  CHECK(evaluate_all({}).empty());
}

TEST_CASE("a shared sub-expression is computed once") {
  const Context context({.profiling = true});
  Expr doubled = floats({1, -3}, context);
  for (int i = 0; i < 100; ++i) doubled = doubled + doubled;  // As a tree it would have 2^100 leaves.
  const Values expected{0x1p100, -3 * 0x1p100};
  CHECK(values_of(doubled) == expected);
  CHECK(values_of(evaluate_on_host(doubled)) == expected);
  CHECK(launches(context) == 1);
}

TEST_CASE("new numbers, sizes and images compile nothing") {
  const ScratchFolder folder;
  const Context context({.cache_directory = folder.path()});
  const auto programs = [&] { return std::distance(std::filesystem::recursive_directory_iterator(folder.path()), {}); };
  CHECK(values_of(floats({1, 2}, context) * 2) == Values{2, 4});
  const auto first = programs();
  CHECK(values_of(floats({1, 2, 3}, context) * -0.5) == Values{-0.5, -1, -1.5});
  CHECK(values_of(image_of(context, {Grid({1, 1}), PixelType::float32, 2}, {5, 6}) * 1) == Values{5, 6});
  CHECK(programs() == first);
  CHECK(values_of(floats({1, 2}, context) - 2) == Values{-1, 0});
  CHECK(programs() > first);
}

TEST_CASE("a chain of 10,000 operations runs in little memory, whichever way it leans") {
  const Context context = Context(ContextOptions{});
  const AnyImage x = image_of(context, {Grid({3}), PixelType::int64}, {1, -2, 5});
  Expr left = x;
  Expr right = x;
  for (int i = 0; i < 5000; ++i) {
    left = left + x * i;
    right = x * i + right;
  }
  const double factor = 1 + 4999 * 5000 / 2.0;
  for (const Expr& chain : {left, right}) {
    CHECK(values_of(chain) == Values{factor, -2 * factor, 5 * factor});
    CHECK(values_of(evaluate_on_host(chain)) == Values{factor, -2 * factor, 5 * factor});
  }
  const MemoryStats stats = context.buffers().stats();
  CHECK(stats.peak_in_use <= 5 * stats.in_use);
}

TEST_CASE("a very long chain is destroyed without recursion, and lets go of its image") {
  const Context context = Context(ContextOptions{});
  {
    Expr chain = floats({3}, context);
    for (int i = 0; i < 300'001; ++i) chain = -chain;
    CHECK(values_of(evaluate_on_host(chain)) == Values{-3});
  }
  const MemoryStats stats = context.buffers().stats();
  CHECK(stats.in_use == 0);
}

TEST_CASE("more images than one kernel can take are rotated in place") {
  constexpr int count = 70;
  std::vector<AnyImage> images;
  images.reserve(count);
  for (int i = 0; i < count; ++i) images.push_back(floats({i + 0.0, -i + 0.5}));
  std::vector<Assignment> rotation;
  rotation.reserve(count);
  for (int i = 0; i < count; ++i) rotation.push_back({images[(i + 1) % count], images[i]});
  assign_all(rotation);
  for (int i = 0; i < count; ++i) CHECK(values_of(images[(i + 1) % count]) == Values{i + 0.0, -i + 0.5});
}

TEST_CASE("images that do not belong together are refused with both values") {
  const Context context = test_context();
  const AnyImage a = floats({1, 2});
  const AnyImage longer = floats({1, 2, 3});
  const AnyImage spaced = image_of(context, {Grid({2}, {.spacing = 3.0})}, {1, 2});
  const AnyImage pairs = image_of(context, {Grid({2}), PixelType::float32, 2}, {1, 2, 3, 4});
  const AnyImage foreign = floats({1, 2}, Context(ContextOptions{}));
  for (const auto run : {evaluate, evaluate_on_host}) {
    CHECK_REFUSED(InvalidArgument, "size of one image is (2) but that of another is (3)", run(a + longer, {}));
    CHECK_REFUSED(InvalidArgument, "spacing of one image is (1) but that of another is (3)", run(a + spaced, {}));
    CHECK_REFUSED(InvalidArgument, "components of one image is 1 but that of another is 2", run(a + pairs, {}));
    CHECK_REFUSED(InvalidArgument, "different context", run(a + foreign, {}));
    CHECK_REFUSED(InvalidArgument, "output image is (3) but that of the expression is (2)", run(a, {.out = longer}));
    CHECK_REFUSED(InvalidArgument, "nothing has been written", run(Image<float>(context, a.grid()), {.out = a}));
  }
  CHECK_REFUSED(InvalidArgument, "targets 1 and 2 share", assign_all({{a, 1}, {a, 2}}));
  CHECK_REFUSED(InvalidArgument, "one target is (2) but that of another is (3)", assign_all({{a, 1}, {longer, 2}}));
  CHECK_REFUSED(InvalidArgument, "`out`", assign(a, 1, {.out = a}));
  CHECK_REFUSED(InvalidArgument, "`out`", evaluate_all({a}, {.out = a}));
  CHECK(values_of(a) == Values{1, 2});
}

TEST_CASE("an expression is refused once its image has been written") {
  const Image<float> a = floats({1, 2});
  const Expr twice = a * 2;
  CHECK(values_of(twice) == Values{2, 4});
  CHECK(values_of(twice) == Values{2, 4});
  assign(a, twice);
  CHECK_REFUSED(InvalidArgument, "written after", evaluate(twice));

  const Expr before_view = a * 2;
  auto view = a.write();
  const Expr during_view = a * 2;
  view[0] = 5;
  view.close();
  CHECK_REFUSED(InvalidArgument, "written after", evaluate_on_host(before_view));
  CHECK_REFUSED(InvalidArgument, "written after", evaluate(a + during_view));
}

TEST_CASE("progress reaches 1, and can cancel") {
  const AnyImage a = floats({1, 2});
  for (const auto run : {evaluate, evaluate_on_host}) {
    double last = -1;
    run(a * 2, {.progress = [&](double fraction) { return (last = fraction) >= 0; }});
    CHECK(last == 1);
    CHECK_REFUSED(Cancelled, "cancelled", run(a * 2, {.progress = [](double) { return false; }}));
  }
}

TEST_CASE("threads share an expression, each on a queue of its own") {
  const Expr shared = floats({1, 2, 3}) * 2;
  std::vector<Values> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      const Call call{.queue = Queue(test_context())};
      for (int turn = 0; turn < 20; ++turn) results[i] = values_of(evaluate(shared + i, call));
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (int i = 0; i < 4; ++i) CHECK(results[i] == Values{2.0 + i, 4.0 + i, 6.0 + i});
}
