#pragma once

// Scanners' settings in XML. Errors quote no field but the one that is wrong, since the files name the patient.

#include <string_view>
#include <vector>

#include "tomo/geometry/named_fields.hpp"

namespace clvox::detail {

struct XmlFields {
  NamedFields all;                   ///< The elements that hold text, but for those in the records.
  std::vector<NamedFields> records;  ///< Those in each element that has the records' name.
};

/// @throws IoError
XmlFields read_xml_fields(const std::filesystem::path& path, std::string_view record = {});

}  // namespace clvox::detail
