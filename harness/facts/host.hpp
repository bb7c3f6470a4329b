#pragma once

#include "harness/results/record.hpp"

namespace conformance {

/// `host.name`, `host.os` and `host.arch`.
FactValues read_host_facts();

/// The cores that this process may use, by its affinity and its container's quota.
unsigned usable_cores();

}  // namespace conformance
