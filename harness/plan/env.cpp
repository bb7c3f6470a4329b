#include "harness/plan/env.hpp"

#include <fmt/core.h>

namespace conformance {

std::vector<Assignment> read_assignments(const Node& map, Reader& reader) {
  std::vector<Assignment> assignments;
  if (!reader.is_map(map, "an entry of env")) return assignments;
  for (const auto& [key, value] : map.entries()) {
    const auto name = reader.filled_text(key, "a variable's name");
    if (!name) continue;
    if (contains(*name, "=")) {
      reader.error(key, fmt::format("a variable's name cannot hold '='; write it as NAME: value, not {}", *name));
    } else if (value.is_null()) {
      assignments.push_back({*name, std::nullopt});
    } else if (auto text = reader.text(value, *name)) {
      assignments.push_back({*name, std::move(text)});
    }
  }
  return assignments;
}

Strings describe_assignments(const Node& map) {
  Strings labels;
  for (const auto& [key, value] : map.entries()) {
    labels.push_back(key.text() + (value.is_null() ? " unset" : '=' + value.flow_style()));
  }
  return labels;
}

}  // namespace conformance
