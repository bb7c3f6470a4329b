#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "harness/spec/node.hpp"
#include "harness/spec/reader.hpp"

namespace conformance {

/// Gives the value of the `name` in a `${{ name }}` that stands in `place`, or no node to leave it for later.
using Resolver = std::function<Node(const std::string& name, const Node& place)>;

/// Fills in the placeholders of keys and values at any depth, sharing the parts that have none.
/// Alone in a scalar, a placeholder takes its value's type. A `Node::literal` that is put in is not searched again.
Node fill_placeholders(const Node& node, const Resolver& resolve, Reader& reader);

/// The part of a case's matrix values that `matrix.a.b` names, or no node.
Node find_matrix_value(const Node& values, std::string_view name);

/// Every name that `find_matrix_value` knows.
Strings matrix_names(const Node& values);

}  // namespace conformance
