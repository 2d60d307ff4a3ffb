#pragma once

// The fields of a scanner's settings, by their names.

#include <cstdint>
#include <map>
#include <optional>

#include "tomo/geometry/text_table.hpp"

namespace clvox::detail {

/// Names are compared without letter case and blanks. Every error is an IoError that names the file and the field.
class NamedFields {
 public:
  /// `place` says where in the file the fields are, as in "frame 3".
  explicit NamedFields(std::filesystem::path path, std::string place = {})
      : path_(std::move(path)), place_(std::move(place)) {}

  /// The first field of a name counts, since later sections repeat some names for other purposes.
  CLVOX_PRIVATE_API void add(std::string_view name, TextLine value);

  const std::filesystem::path& path() const { return path_; }
  /// Empty if there is no such field.
  CLVOX_PRIVATE_API std::string text(std::string_view name) const;
  CLVOX_PRIVATE_API std::optional<double> number(std::string_view name) const;
  CLVOX_PRIVATE_API double required(std::string_view name) const;
  CLVOX_PRIVATE_API double positive(std::string_view name) const;
  /// A whole number from 1 to most_views.
  CLVOX_PRIVATE_API std::int64_t count(std::string_view name) const;

  /// Says that a field which is there must be as `rule` says.
  [[noreturn]] CLVOX_PRIVATE_API void refuse(std::string_view name, std::string_view rule) const;

 private:
  std::filesystem::path path_;
  std::string place_;
  std::map<std::string, TextLine> fields_;
};

/// Reads the lines NAME=VALUE of a text file. @throws IoError
CLVOX_PRIVATE_API NamedFields read_named_fields(const std::filesystem::path& path);

}  // namespace clvox::detail
