#pragma once

#include <string>

#include "suites/numerics/comparison.hpp"
#include "suites/numerics/operator.hpp"

namespace conformance {

/// Names the lower precision that would explain a wrong first output, or gives "".
std::string diagnose_precision(const OpCall& call, const Computation& computation, Tensors inputs, const Tensor& actual,
                               const Comparison& comparison);

}  // namespace conformance
