// Each family of operators is one file of this folder.
#pragma once

#include <vector>

#include "suites/numerics/operator.hpp"

namespace conformance {

std::vector<Operator> pooling_operators();

}  // namespace conformance
