#pragma once

#include "backends/sdk/module.hpp"

namespace conformance::cuda {

/// Does nothing where NVML works, is not installed, or has no driver to talk to.
void fail_if_nvml_is_broken();

/// `nvidia.driver.version`
void report_kernel_driver(const sdk::Reply& reply);

/// `device.nvml.*`, for each device of the driver API.
void report_nvml_devices(const sdk::Reply& reply);

}  // namespace conformance::cuda
