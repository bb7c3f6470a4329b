// What can be told of an installed cuDNN beyond the version that it reports.
#pragma once

#include "backends/sdk/module.hpp"

namespace conformance::cuda {

/// `cudnn.header.version` and `.path`
void report_cudnn_header(const sdk::Reply& reply);

/// `cudnn.consistent`, with notes that name the files.
void report_cudnn_consistency(const sdk::Reply& reply);

}  // namespace conformance::cuda
