#pragma once

#include <cstddef>
#include <string_view>

#include "harness/spec/node.hpp"
#include "harness/spec/reader.hpp"

namespace conformance {

constexpr std::size_t largest_spec_bytes = 32U << 20U;

/// Parses one YAML document from normalised text, with aliases shared and `<<` merged.
/// Gives no node, and a problem in `reader`, where the text is not YAML or is past a limit.
Node parse_yaml(std::string_view text, Reader& reader);

}  // namespace conformance
