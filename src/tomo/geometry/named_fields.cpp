#include "tomo/geometry/named_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace clvox::detail {
namespace {

std::string field_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](unsigned char letter) { return letter <= ' ' || letter >= 0x80; });
  return key;
}

}  // namespace

void NamedFields::add(std::string_view name, TextLine value) { fields_.emplace(field_key(name), std::move(value)); }

std::string NamedFields::text(std::string_view name) const {
  const auto found = fields_.find(field_key(name));
  return found != fields_.end() ? found->second.text : "";
}

std::optional<double> NamedFields::number(std::string_view name) const {
  std::string value = text(name);
  if (value.empty()) return std::nullopt;
  std::replace(value.begin(), value.end(), ',', '.');  // As the scanner's Windows may write it.
  const double parsed = parse_real(value).value_or(NAN);
  if (!std::isfinite(parsed)) refuse(name, "a finite number");
  return parsed;
}

double NamedFields::required(std::string_view name) const {
  const auto value = number(name);
  if (!value) refuse_text(path_, 0, fmt::format("{} has no {}", place_.empty() ? "it" : place_, name));
  return *value;
}

double NamedFields::positive(std::string_view name) const {
  const double value = required(name);
  if (value <= 0) refuse(name, "above 0");
  return value;
}

std::int64_t NamedFields::count(std::string_view name) const {
  const double value = positive(name);
  if (value > static_cast<double>(most_views) || value != std::floor(value)) refuse(name, "a whole number up to 2^20");
  return static_cast<std::int64_t>(value);
}

void NamedFields::refuse(std::string_view name, std::string_view rule) const {
  refuse_text(path_, fields_.at(field_key(name)).number,
              fmt::format("{}{} is \"{}\"; it must be {}", name, place_.empty() ? "" : " of " + place_,
                          text(name).substr(0, 40), rule));
}

NamedFields read_named_fields(const std::filesystem::path& path) {
  NamedFields fields(path);
  for (const TextLine& line : read_lines(path)) {
    const std::string_view text = line.text;
    const auto equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    fields.add(text.substr(0, equals), {line.number, std::string(trim(text.substr(equals + 1)))});
  }
  return fields;
}

}  // namespace clvox::detail
