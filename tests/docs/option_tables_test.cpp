// In the docs, the table below a line such as "<!-- options: dilate erode -->" is made from those operations.
// With CLVOX_WRITE_DOCS set, this test writes the tables instead of comparing them.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "base/files.hpp"
#include "cli/option_flags.hpp"
#include "support/support.hpp"

using namespace clvox;

namespace {

/// A row of a table, and the functions that have this option.
struct OptionRow {
  std::string cells;
  std::vector<std::string> functions;
};

std::string default_cell(const detail::Option& option) {
  std::string usual = cli::default_of(option);
  if (option.required && (usual.empty() || option.flag.form == detail::Flag::Form::none ||
                          std::holds_alternative<std::optional<int>*>(option.value))) {
    return "Required";
  }
  if (usual.empty()) return "None";
  if (detail::worded_default(option).empty()) usual = '`' + usual + '`';
  usual[0] = static_cast<char>(std::toupper(usual[0]));
  return option.required ? usual + "; the command requires a value" : usual;
}

template <class... Types>
bool is_one_of(const detail::Option& option) {
  return (... || (std::holds_alternative<Types*>(option.value) ||
                  std::holds_alternative<std::optional<Types>*>(option.value)));
}

std::string values_cell(const detail::Option& option) {
  if (const auto* choice = std::get_if<detail::Choice>(&option.value)) {
    return fmt::format("`{}`", fmt::join(choice->names, "`, `"));
  }
  if (!option.range.words.empty()) return worded_range(option);
  if (is_one_of<bool>(option)) return "`on`, `off`";
  if (is_one_of<int>(option)) return "a whole number";
  if (is_one_of<double, PixelValue>(option)) return "a number";
  if (std::holds_alternative<std::optional<AnyImage>*>(option.value)) return "an image";
  if (std::holds_alternative<std::optional<DetectorBox>*>(option.value)) return "a `DetectorBox`";
  if (std::holds_alternative<std::optional<PaganinOptions>*>(option.value)) return "a `PaganinOptions`";
  if (std::holds_alternative<std::optional<Grid>*>(option.value)) return "a grid";
  return std::holds_alternative<Transform*>(option.value) ? "a transform" : "a list of numbers";
}

std::string cells_of(const detail::Option& option) {
  const bool renamed = !option.flag.name.empty() || option.flag.form == detail::Flag::Form::only_off;
  const std::string flag = renamed ? fmt::format(" (`{}`)", flag_of(option)) : "";
  return fmt::format("| `{}`{} | {} | {} | {} |", option.name, flag, detail::meaning_of(option), values_cell(option),
                     default_cell(option));
}

/// The rows of each operation that has options, by its subcommand or else its function.
std::map<std::string, std::vector<OptionRow>> rows_by_command() {
  std::map<std::string, std::vector<OptionRow>> rows;
  for (const detail::Operation& operation : detail::operations()) {
    const std::string function = function_name(operation);
    const detail::BoundOptions bound = operation.bind();
    const auto same_function = [&](const detail::Operation& filter) { return function_name(filter) == function; };
    if (bound.run && (bound.options.empty() || std::ranges::any_of(detail::filters(), same_function))) continue;
    // A function that returns more than its command has an entry of its own, with the same options.
    const auto is_its_command = [&](const detail::Operation& other) {
      return !other.name.empty() && same_function(other);
    };
    if (operation.name.empty() && std::ranges::any_of(detail::operations(), is_its_command)) continue;
    auto& own = rows[operation.name.empty() ? function : std::string(operation.name)];
    for (const detail::Option& option : bound.options) own.push_back({cells_of(option), {function}});
  }
  return rows;
}

/// One table for several operations. A last column says which have an option, unless all have the same.
std::string table_of(const std::vector<std::vector<OptionRow>>& operations) {
  std::vector<OptionRow> rows;
  for (const auto& operation : operations) {
    for (const OptionRow& row : operation) {
      const auto same = std::ranges::find(rows, row.cells, &OptionRow::cells);
      if (same == rows.end()) {
        rows.push_back(row);
      } else {
        same->functions.push_back(row.functions[0]);
      }
    }
  }
  const auto shared = [&](const OptionRow& row) { return row.functions.size() == operations.size(); };
  const bool differ = !std::ranges::all_of(rows, shared);
  std::string table = differ ? "| Option | Meaning | Values | Default | For |\n|---|---|---|---|---|\n"
                             : "| Option | Meaning | Values | Default |\n|---|---|---|---|\n";
  for (const OptionRow& row : rows) {
    table += row.cells;
    if (differ) table += shared(row) ? " All |" : fmt::format(" `{}` |", fmt::join(row.functions, "`, `"));
    table += '\n';
  }
  return table;
}

}  // namespace

TEST_CASE("the tables of options in the docs are current, and leave out no operation") {
  constexpr std::string_view marker = "<!-- options: ";
  const auto rows = rows_by_command();
  std::set<std::string> described;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(CLVOX_ROOT "/docs")) {
    const std::filesystem::path& page = entry.path();
    if (page.extension() != ".md") continue;
    std::string text = detail::read_file(page);
    for (auto at = text.find(marker); at != std::string::npos; at = text.find(marker, at + 1)) {
      const std::size_t first = text.find('\n', at) + 1;
      std::istringstream names(text.substr(at + marker.size(), first - at - marker.size()));
      std::vector<std::vector<OptionRow>> operations;
      for (std::string name; names >> name && name != "-->";) {
        REQUIRE_MESSAGE(rows.contains(name), page.string(), " names the unknown operation ", name);
        operations.push_back(rows.at(name));
        described.insert(name);
      }
      std::size_t end = first;
      while (end < text.size() && text[end] == '|') end = text.find('\n', end) + 1;
      text.replace(first, end - first, table_of(operations));
    }
    if (std::getenv("CLVOX_WRITE_DOCS") != nullptr) std::ofstream(page, std::ios::binary) << text;
    const bool current = text == detail::read_file(page);
    CHECK_MESSAGE(current, page.string(), " is out of date; run this test with CLVOX_WRITE_DOCS=1");
  }
  for (const auto& [name, own] : rows) CHECK_MESSAGE(described.contains(name), name, " has no table of options");
}
