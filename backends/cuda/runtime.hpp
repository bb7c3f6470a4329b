#pragma once

#include "backends/sdk/module.hpp"

namespace conformance::cuda {

/// `cuda.runtime.version`, `.major` and `.path`
void report_runtime(const sdk::Reply& reply);

/// `cuda.runtime.device_count` and `device.runtime.*`
void report_runtime_devices(const sdk::Reply& reply);

}  // namespace conformance::cuda
