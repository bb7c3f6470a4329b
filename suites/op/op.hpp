#pragma once

#include <memory>

#include "harness/plan/kind.hpp"
#include "suites/op/run_settings.hpp"

namespace conformance {

/// `op`: runs an operator on a back end, and holds its output to a reference or to written-out values.
std::unique_ptr<Kind> make_op_kind(OpOptions options);

}  // namespace conformance
