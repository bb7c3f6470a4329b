#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/spec/reader.hpp"

namespace conformance {

struct Assignment {
  std::string name;
  std::optional<std::string> value;  ///< Nothing unsets the variable.
};

/// One map of `env`.
std::vector<Assignment> read_assignments(const Node& map, Reader& reader);

/// Its part of an id, as `A=1, B unset`. Facts and variables show as written, so that the id is the same everywhere.
Strings describe_assignments(const Node& map);

}  // namespace conformance
