#pragma once

#include "harness/plan/case.hpp"
#include "harness/plan/setup.hpp"

namespace conformance {

/// Checks one variant whole, and completes `declared` from its body and from the keys at the top of its file.
void read_case(const Setup& setup, const Node& file_keys, Reader& reader, DeclaredCase& declared);

}  // namespace conformance
