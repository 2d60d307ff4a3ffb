#include "tomo/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "clvox/error.hpp"
#include "runtime/files.hpp"
#include "runtime/limits.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t most_heading_numbers = 3;     // _ctdata.txt has that many between its two headings.
constexpr std::size_t most_lines = 4 * most_views;  // A matrix takes three.
constexpr std::size_t most_table_numbers = 12 * most_views;
constexpr std::size_t longest_table_line = 32 * most_views;  // It may hold all the angles.

std::string read_utf8(const fs::path& path) {
  std::string text = read_file(path);
  if (text.starts_with("\xEF\xBB\xBF")) return text.substr(3);
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return text;
  const std::size_t low = text[0] == '\xFF' ? 0 : 1;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  std::u16string wide;
  for (std::size_t at = 2; at + 1 < text.size(); at += 2) {
    wide += static_cast<char16_t>(byte(at + 1 - low) * 256 + byte(at + low));
  }
  try {
    const std::u8string narrow = fs::path(wide).u8string();  // The one standard converter that is not deprecated.
    return {narrow.begin(), narrow.end()};
  } catch (const std::system_error&) {
    refuse_text(path, 0, "it begins as UTF-16 text, but is damaged");
  }
}

std::vector<std::string_view> cells_of(std::string_view text) {
  constexpr std::string_view separators = " \t,;:|\"'[]";
  std::vector<std::string_view> cells;
  for (std::size_t start = 0, end = 0; (start = text.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = text.find_first_of(separators, start);
    cells.push_back(text.substr(start, end - start));
  }
  return cells;
}

bool has_decimal_commas(const std::vector<TextLine>& lines) {
  bool separated = false;
  for (const TextLine& line : lines) {
    if (line.text.find_first_not_of("0123456789+-eE.,;:\t \"") != std::string::npos) continue;
    if (line.text.find('.') != std::string::npos) return false;
    separated |= line.text.find_first_of(";:\t\"") != std::string::npos;
  }
  return separated;
}

}  // namespace

void refuse_text(const fs::path& path, std::size_t line, std::string_view reason) {
  throw IoError(fmt::format("cannot read {}{}: {}", path.string(), line != 0 ? fmt::format(", line {}", line) : "",
                            one_line(reason)));
}

std::vector<TextLine> read_lines(const fs::path& path) {
  const std::string text = read_utf8(path);
  std::vector<TextLine> lines;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = trim(std::string_view(text).substr(start, end - start));
    if (line.size() > longest_table_line)
      refuse_text(path, number, "it is longer than " + readable_bytes(longest_table_line));
    if (!line.empty()) lines.push_back({number, std::string(line)});
    if (lines.size() > most_lines) refuse_text(path, 0, fmt::format("it has more than {} lines", most_lines));
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return lines;
}

std::vector<TableRow> read_table(const fs::path& path) {
  std::vector<TextLine> lines = read_lines(path);
  for (TextLine& line : lines) line.text.resize(std::min(line.text.find_first_of("#%"), line.text.size()));
  const bool decimal_commas = has_decimal_commas(lines);
  std::vector<TableRow> rows;
  std::size_t numbers = 0;
  for (TextLine& line : lines) {
    if (decimal_commas) std::replace(line.text.begin(), line.text.end(), ',', '.');
    const auto cells = cells_of(line.text);
    if (cells.empty()) continue;
    const auto is_number = [](std::string_view cell) { return parse_real(cell).has_value(); };
    if (!is_number(cells[0]) && (rows.empty() || (rows.size() == 1 && rows[0].values.size() == most_heading_numbers))) {
      rows.clear();
      continue;
    }
    numbers += cells.size();
    if (numbers > most_table_numbers)
      refuse_text(path, 0, fmt::format("it has more than {} numbers", most_table_numbers));
    TableRow& row = rows.emplace_back(TableRow{line.number, {}});
    for (const std::string_view cell : cells) {
      row.values.push_back(parse_real(cell).value_or(NAN));
      if (!std::isfinite(row.values.back()))
        refuse_text(path, line.number, fmt::format("\"{}\" is not a finite number", cell.substr(0, 40)));
    }
  }
  if (rows.empty()) refuse_text(path, 0, "it has no rows of numbers");
  return rows;
}

}  // namespace clvox::detail
