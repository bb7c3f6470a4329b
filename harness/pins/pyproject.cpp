#include <toml++/toml.h>

#include "harness/base/text.hpp"
#include "harness/pins/requirement.hpp"

namespace conformance {
namespace {

/// Poetry writes an exact version bare. Its `^` and `~` are not read, and are then reported.
void add_poetry_dependency(const std::string& name, const toml::node& value, const PinFile& file, const PinQuery& query,
                           Pins& pins) {
  const toml::node_view<const toml::node> entry(value);
  const std::string range = value.is_table() ? entry["version"].value_or("") : entry.value_or("");
  if (range.empty() || range == "*") return;
  add_requirement(name + (is_digit(range.front()) ? "==" : " ") + range, file, value.source().begin.line, query, pins);
}

}  // namespace

Pins read_pyproject(const PinFile& file, const PinQuery& query) {
  toml::table root;
  try {
    root = toml::parse(file.text);
  } catch (const toml::parse_error& error) {
    file.fail(error.source().begin.line, "this is not valid TOML: " + std::string(error.description()));
  }
  Pins pins;
  const auto add_list = [&](const toml::array* list) {
    if (list == nullptr) return;
    for (const toml::node& item : *list) {
      if (const auto text = item.value<std::string>())
        add_requirement(*text, file, item.source().begin.line, query, pins);
    }
  };
  add_list(root["project"]["dependencies"].as_array());
  // An extra's name proves nothing about its CUDA release, so all count, and each package's own suffix decides.
  for (const toml::table* groups :
       {root["project"]["optional-dependencies"].as_table(), root["dependency-groups"].as_table()}) {
    if (groups == nullptr) continue;
    for (const auto& group : *groups) add_list(group.second.as_array());
  }
  if (const toml::table* poetry = root["tool"]["poetry"]["dependencies"].as_table()) {
    for (const auto& [name, value] : *poetry) add_poetry_dependency(std::string(name.str()), value, file, query, pins);
  }
  if (const toml::array* dynamic = root["project"]["dynamic"].as_array(); dynamic != nullptr && pins.empty()) {
    for (const toml::node& item : *dynamic) {
      if (item.value<std::string>() == "dependencies")
        file.fail(item.source().begin.line, "the dependencies are dynamic; pin the file that has them");
    }
  }
  return pins;
}

}  // namespace conformance
