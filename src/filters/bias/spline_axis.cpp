#include "filters/bias/spline_axis.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace clvox::detail {

int SplineAxis::span(int pixel) const { return std::min(static_cast<int>(place(pixel)), spans_ - 1); }

std::array<double, 4> SplineAxis::basis(int pixel) const {
  if (pixels_ == 1) return {1, 0, 0, 0};
  const double t = place(pixel) - span(pixel);
  const double s = 1 - t;
  if (order_ == 1) return {s, t, 0, 0};
  if (order_ == 2) return {s * s / 2, 0.5 + s * t, t * t / 2, 0};
  return {s * s * s / 6, (4 - 3 * t * t * (1 + s)) / 6, (4 - 3 * s * s * (1 + t)) / 6, t * t * t / 6};
}

std::vector<float> SplineAxis::weights(Use use) const {
  std::vector<float> all;
  all.reserve(std::size_t{4} * pixels_);
  for (int pixel = 0; pixel < pixels_; ++pixel) {
    const std::array<double, 4> four = basis(pixel);
    const double squares = std::inner_product(four.begin(), four.end(), four.begin(), 0.0);
    for (const double b : four)
      all.push_back(static_cast<float>(use == Use::evaluating ? b : use == Use::weights ? b * b : b * b * b / squares));
  }
  return all;
}

std::vector<SliceRun> SplineAxis::runs(int longest) const {
  std::vector<SliceRun> all;
  for (int pixel = 0; pixel < pixels_; ++pixel) {
    if (all.empty() || all.back().span != span(pixel) || pixel - all.back().first == longest)
      all.push_back({pixel, pixel, span(pixel)});
    ++all.back().end;
  }
  return all;
}

std::vector<int> SplineAxis::spans() const {
  std::vector<int> all(pixels_);
  for (int pixel = 0; pixel < pixels_; ++pixel) all[pixel] = span(pixel);
  return all;
}

SparseMatrix SplineAxis::gathering(Use use) const {
  const std::vector<float> values = weights(use);
  SparseMatrix matrix{std::vector<MatrixRow>(controls(), {pixels_, 0, 0}), std::vector<float>(values.size())};
  for (int pixel = 0; pixel < pixels_; ++pixel) {
    for (MatrixRow& row : std::span(matrix.rows).subspan(span(pixel), 4))
      row = {std::min(row.first, pixel), pixel + 1, 0};
  }
  int count = 0;
  for (int control = 0; control < controls(); ++control) {
    MatrixRow& row = matrix.rows[control];
    row.at = count;
    for (int pixel = row.first; pixel < row.end; ++pixel)
      matrix.entries[count++] = values[4 * pixel + control - span(pixel)];
  }
  return matrix;
}

std::vector<MatrixRow> SplineAxis::runs_of_controls(const std::vector<SliceRun>& runs) const {
  const auto first_from = [&](int least) {
    return static_cast<int>(std::ranges::lower_bound(runs, least, {}, &SliceRun::span) - runs.begin());
  };
  std::vector<MatrixRow> all(controls());
  for (int control = 0; control < controls(); ++control)
    all[control] = {first_from(control - 3), first_from(control + 1), 0};
  return all;
}

std::vector<float> SplineAxis::refined(const std::vector<float>& coarse, std::size_t inner) const {
  if (pixels_ == 1) return coarse;
  // A B-spline is the sum of order + 2 that are half as wide, with binomial weights.
  constexpr std::array<std::array<float, 5>, 3> binomials{{{1, 2, 1}, {1, 3, 3, 1}, {1, 4, 6, 4, 1}}};
  const std::size_t before = spans_ / 2 + 3;
  std::vector<float> fine(coarse.size() / before * controls());
  for (std::size_t line = 0; line < coarse.size() / inner; ++line) {
    for (int k = 0; k < order_ + 2; ++k) {
      const int control = 2 * static_cast<int>(line % before) - order_ + k;
      if (control < 0 || control >= spans_ + order_) continue;
      const float weight = binomials.at(order_ - 1).at(k) / static_cast<float>(1 << order_);
      float* const to = &fine[(line / before * controls() + control) * inner];
      for (std::size_t i = 0; i < inner; ++i) to[i] += weight * coarse[line * inner + i];
    }
  }
  return fine;
}

}  // namespace clvox::detail
