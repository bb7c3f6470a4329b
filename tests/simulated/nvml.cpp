// libnvidia-ml.so.1. It sees every GPU, whatever CUDA_VISIBLE_DEVICES says.
#include <nvml.h>

#include <cstring>
#include <deque>

#include "tests/simulated/machine.hpp"

struct nvmlDevice_st {
  const simulated::Gpu* gpu;
  bool is_slice;
};

namespace {

bool is_initialised = false;

nvmlDevice_t make_handle(const simulated::Gpu* gpu, bool is_slice) {
  static std::deque<nvmlDevice_st> handles;
  return &handles.emplace_back(nvmlDevice_st{gpu, is_slice});
}

nvmlReturn_t copy_text(const std::string& text, char* buffer, unsigned size) {
  if (!is_initialised) return NVML_ERROR_UNINITIALIZED;
  if (text.size() >= size) return NVML_ERROR_INSUFFICIENT_SIZE;
  std::memcpy(buffer, text.c_str(), text.size() + 1);
  return NVML_SUCCESS;
}

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  SIMULATED_ENTER(nvmlReturn_t);
  is_initialised = !simulated::all_gpus().empty();
  return is_initialised ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned size) {
  SIMULATED_ENTER(nvmlReturn_t);
  return copy_text(simulated::setting("kernel", "580.65.06"), version, size);
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  if (!is_initialised) return NVML_ERROR_UNINITIALIZED;
  for (const simulated::Gpu& gpu : simulated::all_gpus()) {
    if (gpu.uuid_text() != uuid) continue;
    SIMULATED_ENTER(nvmlReturn_t, &gpu);
    *device = make_handle(&gpu, gpu.is_mig_slice);
    return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t slice, nvmlDevice_t* card) {
  if (!slice->is_slice) return NVML_ERROR_INVALID_ARGUMENT;
  *card = make_handle(slice->gpu, false);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned size) {
  const std::string planted = simulated::fault("nvml_name", device->gpu);
  const std::string& own = device->gpu->name;
  return copy_text(planted.empty() ? own.substr(0, device->is_slice ? own.size() : own.find(" MIG")) : planted, name,
                   size);
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor) {
  if (device->is_slice) return NVML_ERROR_INVALID_ARGUMENT;
  *major = device->gpu->major;
  *minor = device->gpu->minor;
  return NVML_SUCCESS;
}
