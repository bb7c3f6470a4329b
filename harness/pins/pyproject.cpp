#include <toml++/toml.h>

#include "harness/pins/requirement.hpp"

namespace conformance {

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
  return pins;
}

}  // namespace conformance
