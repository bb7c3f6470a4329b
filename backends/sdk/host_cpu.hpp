#pragma once

#include "backends/sdk/module.hpp"

namespace conformance::sdk {

/// Reports the host's processor as the facts of `device`: its name, kind, memory and compute units.
void report_host_cpu(int device, const Reply& reply);

}  // namespace conformance::sdk
