// Times each override beside stock ITK, from New() to the filter's end, on images in the host's memory.
//
//   clvox_bench_itk_overrides [SIDES [NAMES]]
//
// SIDES are those of the cubes, by default 16,64,256. NAMES is a regular expression for the classes. The column
// "device" is the override when it is made to go there. The last two are the CPU time per pixel, which
// src/itk/rates.cpp rests on. The exit status is 1 if an override is both 5% and 50 µs slower than ITK.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <clvox/itk/device_filter.hpp>
#include <clvox/itk/factories.hpp>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <random>
#include <regex>
#include <sstream>

#include "cases.hpp"

#if __has_include(<itkVnlFFTImageFilterInitFactory.h>)
#include <itkVnlFFTImageFilterInitFactory.h>
#endif

namespace bench {
namespace {

template <class Image>
typename Image::Pointer cube(itk::SizeValueType side) {
  const auto image = Image::New();
  image->SetRegions(Image::SizeType::Filled(side));
  image->Allocate();
  return image;
}

Inputs inputs_of(itk::SizeValueType side) {
  const Inputs inputs{cube<Floats>(side), cube<Mask>(side), cube<Floats>(side),
                      cube<Mask>(side),   cube<Floats>(5),  side};
  inputs.kernel->FillBuffer(0.008F);
  std::minstd_rand random(1);
  const auto wave = [&](itk::SizeValueType index) { return std::sin(0.2 * static_cast<double>(index % side)); };
  for (itk::SizeValueType i = 0; i < side * side * side; ++i) {
    const double blob = wave(i) * wave(i / side) * wave(i / side / side);
    inputs.image->GetBufferPointer()[i] =
        static_cast<float>(0.45 + 0.4 * blob + 1e-4 * static_cast<double>(random() % 1000));
    inputs.mask->GetBufferPointer()[i] = blob > 0.2 ? 255 : 0;
    inputs.lowered->GetBufferPointer()[i] = inputs.image->GetBufferPointer()[i] - 0.1F;
    inputs.cores->GetBufferPointer()[i] = blob > 0.6 ? 255 : 0;
  }
  return inputs;
}

enum class Mode { itk, by_model, device };

/// The least times of several runs, in seconds.
struct Best {
  double wall{HUGE_VAL};
  double cpu{HUGE_VAL};
  bool on_device{};

  void run(const Make& make, const Inputs& inputs, Mode mode) {
    mode == Mode::itk ? clvox_itk::unregister_factories() : clvox_itk::register_factories();
    clvox_itk::set_always_on_device(mode == Mode::device);
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t used = std::clock();
    {
      const itk::ProcessObject::Pointer filter = make(inputs);
      filter->Update();
      const auto* ours = dynamic_cast<const clvox_itk::DeviceFilter*>(filter.GetPointer());
      on_device = ours != nullptr && ours->RanOnDevice();
    }
    cpu = std::min(cpu, static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC);
    wall = std::min(wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
};

/// Prints a row, and returns whether the override is fast enough.
bool compare(const std::string& name, const Make& make, const Inputs& inputs) {
  Best device;
  for (int round = 0; round < 2 || (round < 3 && device.wall < 0.1); ++round) device.run(make, inputs, Mode::device);
  Best itk;
  Best ours;
  const auto keeps_up = [&] { return ours.wall <= itk.wall + std::max(0.05 * itk.wall, 50e-6); };
  // They take turns, so that neither is favoured. A doubtful case gets longer for its times to settle.
  for (int round = 0; round < 2 || (round < 200 && round * itk.wall < (keeps_up() ? 0.2 : 5)); ++round) {
    itk.run(make, inputs, Mode::itk);
    ours.run(make, inputs, Mode::by_model);
    if (itk.wall > 0.2 && keeps_up()) break;
  }
  const double per_pixel = 1e9 / std::pow(static_cast<double>(inputs.side), 3);
  fmt::print("{:<45} {:>4} {:>10.3f} {:>10.3f} {:>7.2f} {:<6} {:>10.3f} {:>9.1f} {:>9.1f}{}\n", name, inputs.side,
             1e3 * itk.wall, 1e3 * ours.wall, itk.wall / ours.wall, ours.on_device ? "device" : "ITK",
             device.on_device ? 1e3 * device.wall : NAN, itk.cpu * per_pixel, device.cpu * per_pixel,
             keeps_up() ? "" : "  SLOWER");
  static_cast<void>(std::fflush(stdout));
  return keeps_up();
}

int count_slower(const std::string& sides, const std::regex& names) {
  fmt::print("On {}\n{:<45} {:>4} {:>10} {:>10} {:>7} {:<6} {:>10} {:>9} {:>9}\n",
             clvox_itk::default_context().device().name, "Class", "Side", "ITK, ms", "Override", "Gain", "Ran on",
             "Device", "ITK, ns", "Device");
  int slower = 0;
  std::istringstream list(sides);
  for (std::string side; std::getline(list, side, ',');) {
    const Inputs inputs = inputs_of(std::stoul(side));
    for (const Cases& cases : {smoothing_cases(), shape_cases(), object_cases(), cheap_cases(), registration_cases()}) {
      for (const Make& make : cases) {
        const std::string name = make(inputs)->GetNameOfClass();
        if (std::regex_search(name, names) && !compare(name, make, inputs)) ++slower;
      }
    }
  }
  return slower;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
#if __has_include(<itkVnlFFTImageFilterInitFactory.h>)
  itk::VnlFFTImageFilterInitFactory::RegisterFactories();
#endif
  itk::Object::GlobalWarningDisplayOff();  // Li's calculator warns of every image from 0 to 1.
  const int slower = bench::count_slower(argc > 1 ? argv[1] : "16,64,256", std::regex(argc > 2 ? argv[2] : ""));
  fmt::print("{} slower than ITK\n", slower);
  return slower > 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
