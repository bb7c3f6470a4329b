#pragma once

#include <string>

#include "harness/results/record.hpp"

namespace conformance {

/// What `conformance facts` prints.
std::string format_facts(const Machine& machine);

}  // namespace conformance
