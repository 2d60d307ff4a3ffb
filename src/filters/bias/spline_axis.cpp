#include "filters/bias/spline_axis.hpp"

#include <algorithm>
#include <numeric>

namespace clvox::detail {
namespace {

/// The matrix that has each of the values at its place, which is a row and a column.
SparseMatrix matrix_of_entries(int rows, int columns, const std::vector<std::array<int, 2>>& places,
                               const std::vector<float>& values) {
  SparseMatrix matrix{columns, std::vector<MatrixRow>(rows, {columns, 0, 0})};
  for (const auto [row, column] : places) {
    MatrixRow& extent = matrix.rows[row];
    extent = {std::min(extent.first, column), std::max(extent.end, column + 1), 0};
  }
  int count = 0;
  for (MatrixRow& row : matrix.rows) {
    row.at = count;
    count += std::max(row.end - row.first, 0);
  }
  matrix.entries.resize(count);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const MatrixRow& row = matrix.rows[places[i][0]];
    matrix.entries[row.at + places[i][1] - row.first] = values[i];
  }
  return matrix;
}

}  // namespace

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

SparseMatrix SplineAxis::spreading(int padded) const {
  SparseMatrix matrix{controls(), std::vector<MatrixRow>(padded), weights(Use::evaluating)};
  for (int pixel = 0; pixel < pixels_; ++pixel) matrix.rows[pixel] = {span(pixel), span(pixel) + 4, 4 * pixel};
  return matrix;
}

SparseMatrix SplineAxis::gathering(Use use, int padded) const {
  std::vector<std::array<int, 2>> places(std::size_t{4} * pixels_);
  for (int i = 0; i < 4 * pixels_; ++i) places[i] = {span(i / 4) + i % 4, i / 4};
  return matrix_of_entries(controls(), padded, places, weights(use));
}

SparseMatrix SplineAxis::joining(const std::vector<SliceRun>& runs) const {
  std::vector<std::array<int, 2>> places(4 * runs.size());
  const auto columns = static_cast<int>(places.size());
  for (int i = 0; i < columns; ++i) places[i] = {runs[i / 4].span + i % 4, i};
  return matrix_of_entries(controls(), columns, places, std::vector<float>(columns, 1));
}

}  // namespace clvox::detail
