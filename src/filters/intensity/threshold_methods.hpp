#pragma once

// Ways to choose thresholds from a histogram. Each is the greatest value of the darker class.

#include "filters/intensity/levels.hpp"

namespace clvox::detail {

double li_value(const Levels& levels);
double triangle_value(const Levels& levels);
double yen_value(const Levels& levels);
/// One fewer than `classes`, in rising order. If the values are too few, the last classes are empty.
std::vector<double> multi_otsu_values(const Levels& levels, int classes);

}  // namespace clvox::detail
