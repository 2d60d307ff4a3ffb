#include "io/scans/xml_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace clvox::detail {
namespace {

class FieldCollector : public pugi::xml_tree_walker {
 public:
  FieldCollector(XmlFields& fields, std::string_view record) : fields_(fields), record_(record) {}

  bool for_each(pugi::xml_node& node) override {
    if (node.type() != pugi::node_element) return true;
    if (depth() <= record_depth_) record_depth_ = -1;
    std::string_view name = node.name();
    name.remove_prefix(name.find(':') + 1);  // Its namespace, if it has one.
    if (record_depth_ < 0 && lower_case(name) == lower_case(record_)) {
      record_depth_ = depth();
      fields_.records.emplace_back(fields_.all.path(), fmt::format("{} {}", record_, fields_.records.size() + 1));
    } else if (const std::string_view text = trim(node.text().get()); !text.empty()) {
      (record_depth_ < 0 ? fields_.all : fields_.records.back()).add(name, {0, std::string(text)});
    }
    return fields_.records.size() <= most_views;
  }

 private:
  XmlFields& fields_;
  std::string_view record_;
  int record_depth_{-1};  ///< Of the record that the walk is in.
};

}  // namespace

XmlFields read_xml_fields(const std::filesystem::path& path, std::string_view record) {
  const std::string text = to_utf8(read_file(path), path.string());
  pugi::xml_document document;
  const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const auto end = text.begin() + std::clamp<std::ptrdiff_t>(parsed.offset, 0, std::ssize(text));
    refuse_text(path, std::count(text.begin(), end, '\n') + 1,
                "it is damaged or cut off: " + lower_case(parsed.description()));
  }
  XmlFields fields{NamedFields(path), {}};
  FieldCollector collector(fields, record);
  if (!document.traverse(collector)) refuse_text(path, 0, fmt::format("it has more than {} frames", most_views));
  return fields;
}

}  // namespace clvox::detail
