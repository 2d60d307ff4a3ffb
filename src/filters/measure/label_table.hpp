#pragma once

// A table of labels from the rows that parts of the image give. In those, indices count from the image's first pixel,
// and a centroid is the sum of the pixels' indices.

#include <span>

#include "clvox/filters/label_statistics.hpp"
#include "clvox/image/pixel_value.hpp"

namespace clvox::detail {

/// A sum of kernels/filters/measure/wide_sums.cl.
inline double number_of(std::span<const std::uint32_t> words) {
  double number = 0;
  for (std::size_t i = words.size(); i-- > 0;) number = number * 0x1p32 + words[i];
  return number;
}

/// The names of the CSV's columns.
std::vector<std::string> column_names(const LabelTable& table);

/// The length, area or volume of a pixel.
double pixel_size_of(const Grid& grid);

/// `rows` are in the order of their labels, as the table's.
void add_rows(LabelTable& table, std::vector<LabelRow> rows);

/// @throws InvalidArgument if the label is no whole number that an int64 holds.
std::int64_t whole_label(const PixelValue& label);

/// The place of a label that the table has.
std::size_t row_of(const LabelTable& table, std::int64_t label);

/// After the last part: gives the rows their places and physical sizes.
void place_rows(LabelTable& table, const Grid& grid);

}  // namespace clvox::detail
