#pragma once

#include <cmath>
#include <iostream>
#include <stdexcept>
#include <string>

inline void expect(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error("it is not so that " + claim);
}

inline void expect_near(double found, double wanted, double tolerance, const std::string& what) {
  std::cout << what << ": " << found << ", for " << wanted << '\n';
  expect(std::abs(found - wanted) <= tolerance, what + " is right");
}

/// Whether a library's exception can be caught here by its type.
template <class Error, class Action>
bool throws(const Action& action) {
  try {
    action();
    return false;
  } catch (const Error&) {
    return true;
  }
}

/// The exit status of a program that does `work`.
template <class Work>
int status_of(const Work& work) {
  try {
    expect(__cplusplus == 201703L, "linking clvox leaves a program in C++17");
    work();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
