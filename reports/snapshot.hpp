#pragma once

#include <string>

#include "harness/backend/registry.hpp"
#include "harness/results/record.hpp"

namespace conformance {

/// A commented spec that this machine passes, and that one with another stack fails.
std::string format_snapshot(const Machine& machine, const Registry& registry);

}  // namespace conformance
