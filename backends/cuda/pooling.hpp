#pragma once

#include "backends/sdk/op.hpp"

namespace conformance::cuda {

/// MaxPool and AveragePool, through cuDNN.
void run_pooling(const sdk::Op& op, const sdk::Reply& reply);

}  // namespace conformance::cuda
