#pragma once

#include <memory>

#include "harness/plan/kind.hpp"

namespace conformance {

/// `command`: runs any program, and holds its exit code and output to matchers.
std::unique_ptr<Kind> make_command_kind();

}  // namespace conformance
