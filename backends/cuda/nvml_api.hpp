// The few NVML calls that the back end makes. A toolkit installed from wheels has no nvml.h, so they are declared
// here, and a test holds them to the real header.
#pragma once

#include "backends/sdk/library.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): NVML's own name for its opaque handle.
struct nvmlDevice_st;

namespace conformance::cuda::nvml {

// NOLINTNEXTLINE(performance-enum-size): the size is the ABI's.
enum class Result : int {
  success = 0,
  not_supported = 3,
  no_permission = 4,
  not_found = 6,
  driver_not_loaded = 9,
  library_not_found = 12,
  gpu_is_lost = 15,
  reset_required = 16,
  operating_system = 17,
  version_mismatch = 18,
  gpu_not_found = 28,
};

using Device = nvmlDevice_st*;

constexpr unsigned driver_version_size = 80;
constexpr unsigned device_name_size = 96;

constexpr sdk::Symbol<Result()> init{"nvmlInit_v2"};
constexpr sdk::Symbol<Result(char*, unsigned)> driver_version{"nvmlSystemGetDriverVersion"};
constexpr sdk::Symbol<Result(const char*, Device*)> device_by_uuid{"nvmlDeviceGetHandleByUUID"};
constexpr sdk::Symbol<Result(Device, Device*)> card_of_slice{"nvmlDeviceGetDeviceHandleFromMigDeviceHandle"};
constexpr sdk::Symbol<Result(Device, char*, unsigned)> device_name{"nvmlDeviceGetName"};
constexpr sdk::Symbol<Result(Device, int*, int*)> compute_capability{"nvmlDeviceGetCudaComputeCapability"};

}  // namespace conformance::cuda::nvml
