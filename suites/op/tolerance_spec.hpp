#pragma once

#include "harness/spec/reader.hpp"
#include "suites/numerics/tolerance.hpp"

namespace conformance {

/// The `tolerance` of a case in `dtype`; `auto` where it has none, or its map by dtype leaves this one out.
Tolerance read_tolerance(const Node& node, DType dtype, Reader& reader);

}  // namespace conformance
