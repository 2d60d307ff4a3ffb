#pragma once

// Text files of numbers, as editors and spreadsheets save them.

#include <filesystem>
#include <string>
#include <vector>

#include "clvox/export.hpp"

namespace clvox::detail {

struct TextLine {
  std::size_t number;  ///< From 1.
  std::string text;    ///< Trimmed, and not empty.
};

/// Reads the lines of a file in UTF-8 or UTF-16, with any line ends. @throws IoError
std::vector<TextLine> read_lines(const std::filesystem::path& path);

/// The same, with plain blanks for no-break spaces, and no degree signs after numbers.
CLVOX_PRIVATE_API std::vector<TextLine> read_table_lines(const std::filesystem::path& path);

/// The line up to its `#` or `%`. A spreadsheet's error value, such as #N/A, is no comment.
std::string_view without_comment(std::string_view line);

/// What stands between blanks, commas, semicolons, colons, bars, quotes and brackets.
CLVOX_PRIVATE_API std::vector<std::string_view> cells_of(std::string_view text);

struct TableRow {
  std::size_t line;
  std::vector<double> values;
};

/// The rows of numbers after the last heading, without comments.
/// A comma is a decimal point in a file that has something else between its numbers, and no other points.
/// @throws IoError naming the line, for text among the numbers, or a damaged row before them.
CLVOX_PRIVATE_API std::vector<TableRow> read_table(const std::filesystem::path& path, std::vector<TextLine> lines);

/// @throws IoError naming the first row that is unlike the first.
void require_same_width(const std::filesystem::path& path, const std::vector<TableRow>& rows);

/// @throws IoError. Line 0 is the whole file.
[[noreturn]] CLVOX_PRIVATE_API void refuse_text(const std::filesystem::path& path, std::size_t line,
                                                std::string_view reason);

/// @throws IoError, which says that the cell is no number.
[[noreturn]] void refuse_cell(const std::filesystem::path& path, std::size_t line, std::string_view cell);

}  // namespace clvox::detail
