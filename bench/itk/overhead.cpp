// What an ITK class costs over the plain function: a Gaussian of 256³ floats, from the host to the host.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <clvox/filters/gaussian.hpp>
#include <clvox/itk/gaussian.hpp>
#include <ctime>
#include <iostream>
#include <random>

namespace {

using Volume = itk::Image<float, 3>;

/// The milliseconds of each run by the wall clock, and of the whole process's CPU time.
struct Samples {
  void add(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t used = std::clock();
    work();
    cpu.push_back(1e3 * static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC);
    wall.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::vector<double> wall;
  std::vector<double> cpu;
};

void print_medians(const char* clock, std::vector<double> function, std::vector<double> filter) {
  std::sort(function.begin(), function.end());
  std::sort(filter.begin(), filter.end());
  const double plain = function[function.size() / 2];
  const double ours = filter[filter.size() / 2];
  fmt::print("  {}: function {:.2f} ms, ITK class {:.2f} ms, {:+.1f}%\n", clock, plain, ours, 100 * (ours / plain - 1));
}

void compare(const clvox::Context& context, int side) {
  const auto input = Volume::New();
  input->SetRegions(Volume::SizeType::Filled(side));
  input->Allocate();
  const clvox::Grid grid({side, side, side});
  std::minstd_rand random(1);
  std::generate_n(input->GetBufferPointer(), grid.count(), [&] { return static_cast<float>(random() % 1000); });

  const auto filter = clvox_itk::DiscreteGaussianImageFilter<Volume>::New();
  filter->SetContext(context);
  filter->SetInput(input);
  filter->SetVariance(4.0);
  filter->Update();
  if (!filter->RanOnDevice()) throw std::runtime_error(clvox_itk::take_report().text());

  // Both read and write the same memory, and take turns, so that neither is favoured.
  const float* from = input->GetBufferPointer();
  float* to = filter->GetOutput()->GetBufferPointer();
  Samples function;
  Samples itk_class;
  for (int round = 0; round < 101; ++round) {
    function.add([&] {
      using Image = clvox::Image<float>;
      gaussian(Image::wrap(context, from, grid), {.sigma = 2.0}, {.out = Image::wrap(context, to, grid)}).read<float>();
    });
    itk_class.add([&] {
      filter->Modified();
      filter->Update();
    });
  }
  fmt::print("gaussian, sigma 2, {}³ float32 on {}\n", side, context.device().name);
  print_medians("wall clock", function.wall, itk_class.wall);
  print_medians("CPU time", function.cpu, itk_class.cpu);
}

}  // namespace

int main() try {
  const clvox::Context context;
  compare(context, 256);
  compare(context, 16);  // Here the difference is the cost of a call.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
