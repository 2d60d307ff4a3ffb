#pragma once

// Text files of numbers, as editors and spreadsheets save them.

#include <filesystem>
#include <string>
#include <vector>

namespace clvox::detail {

struct TextLine {
  std::size_t number;  ///< From 1.
  std::string text;    ///< Trimmed, and not empty.
};

/// Of UTF-8 or UTF-16 with any line ends. @throws IoError
std::vector<TextLine> read_lines(const std::filesystem::path& path);

struct TableRow {
  std::size_t line;
  std::vector<double> values;
};

/// The rows of numbers after the last heading, without comments. Blanks, commas, semicolons, colons and bars separate.
/// A comma is a decimal point in a file that has semicolons or tabs between its numbers, and no other points.
/// @throws IoError naming the line, for text among the numbers.
std::vector<TableRow> read_table(const std::filesystem::path& path);

/// @throws IoError. Line 0 is the whole file.
[[noreturn]] void refuse_text(const std::filesystem::path& path, std::size_t line, std::string_view reason);

}  // namespace clvox::detail
