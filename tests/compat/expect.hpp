#pragma once

#include <clvox/clvox.hpp>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <string>

inline void expect(bool holds, const char* claim, int line) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + ": " + claim);
}
#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)

template <class Error, class Action>
bool throws(const Action& action) {
  try {
    action();
    return false;
  } catch (const Error&) {
    return true;
  }
}

inline bool near(double found, double wanted, double tolerance = 1e-3) { return std::abs(found - wanted) <= tolerance; }

inline clvox::Image<float> on_host(const clvox::AnyImage& image) {
  return clvox::evaluate_on_host(clvox::cast<float>(image));
}

inline double sum_of(const clvox::AnyImage& image) {
  double sum = 0;
  for (const float value : on_host(image).read()) sum += value;
  return sum;
}

inline bool all_near(const clvox::AnyImage& image, double wanted, double tolerance = 1e-3) {
  bool all = true;
  for (const float value : on_host(image).read()) all = all && near(value, wanted, tolerance);
  return all;
}

inline clvox::Image<float> filled(const clvox::Context& context, const clvox::Grid& grid, float value) {
  const clvox::Image<float> image(context, grid);
  for (float& pixel : image.overwrite()) pixel = value;
  return image;
}

template <class Work>
int status_of(const Work& work) {
  try {
    work();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
