// The libraries that are only asked for their versions, which needs no GPU.
#pragma once

#include "backends/sdk/module.hpp"

namespace conformance::cuda {

void report_cublas(const sdk::Reply& reply);
void report_nccl(const sdk::Reply& reply);
void report_nvrtc(const sdk::Reply& reply);

}  // namespace conformance::cuda
