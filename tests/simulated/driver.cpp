// libcuda.so.1
#include <cuda.h>

#include <cstdio>
#include <cstring>

#include "tests/simulated/machine.hpp"
#include "tests/simulated/memory.hpp"

// A driver exports both of these, whichever the header calls by the plain name.
#undef cuDeviceGetUuid

struct CUctx_st {
  const simulated::Gpu* gpu = nullptr;
};

namespace {

bool is_initialised = false;

/// Null for a device that is not there, or before cuInit.
const simulated::Gpu* gpu_of(CUdevice device) {
  const auto& gpus = simulated::visible_gpus();
  return is_initialised && device >= 0 && device < std::ssize(gpus) ? &gpus[static_cast<std::size_t>(device)] : nullptr;
}

CUresult no_such_device() {
  return is_initialised ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult context_status() {
  return simulated::current_gpu() == nullptr ? CUDA_ERROR_INVALID_CONTEXT
                                             : static_cast<CUresult>(simulated::sticky_error());
}

CUresult copy_uuid(CUuuid* uuid, CUdevice device, bool of_card) {
  if (gpu_of(device) == nullptr) return no_such_device();
  std::memcpy(uuid->bytes, gpu_of(device)->uuid(of_card).data(), sizeof uuid->bytes);
  return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, size_t bytes) {
  if (context_status() != CUDA_SUCCESS) return context_status();
  if (to == nullptr || from == nullptr) return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(to, from, bytes);
  return CUDA_SUCCESS;
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) {
  SIMULATED_ENTER(CUresult);
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  is_initialised = !simulated::visible_gpus().empty();
  return is_initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_SIMULATED";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  SIMULATED_ENTER(CUresult);
  *version = simulated::number("driver", 13000);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  SIMULATED_ENTER(CUresult);
  if (!is_initialised) return CUDA_ERROR_NOT_INITIALIZED;
  *count = static_cast<int>(simulated::visible_gpus().size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (gpu_of(ordinal) == nullptr) return no_such_device();
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  SIMULATED_ENTER(CUresult, gpu_of(device));
  if (gpu_of(device) == nullptr) return no_such_device();
  std::snprintf(name, static_cast<std::size_t>(size), "%s", gpu_of(device)->name.c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return copy_uuid(uuid, device, true);
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return copy_uuid(uuid, device, false);
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  if (gpu_of(device) == nullptr) return no_such_device();
  *bytes = gpu_of(device)->memory;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const simulated::Gpu* gpu = gpu_of(device);
  if (gpu == nullptr) return no_such_device();
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) {
    *value = gpu->major;
  } else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) {
    *value = gpu->minor;
  } else if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) {
    *value = gpu->multiprocessors;
  } else if (attribute == CU_DEVICE_ATTRIBUTE_INTEGRATED) {
    *value = gpu->name == "Orin" ? 1 : 0;
  } else {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  SIMULATED_ENTER(CUresult, gpu_of(device));
  if (gpu_of(device) == nullptr) return no_such_device();
  static std::vector<CUctx_st> primary(simulated::visible_gpus().size());
  *context = &primary[static_cast<std::size_t>(device)];
  (*context)->gpu = gpu_of(device);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  SIMULATED_ENTER(CUresult);
  if (gpu_of(device) == nullptr) return no_such_device();
  simulated::current_gpu() = nullptr;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  simulated::current_gpu() = context != nullptr ? context->gpu : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  SIMULATED_ENTER(CUresult);
  return context_status();
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  SIMULATED_ENTER(CUresult);
  if (context_status() != CUDA_SUCCESS) return context_status();
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  *address = simulated::allocate(bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  if (context_status() != CUDA_SUCCESS) return context_status();
  SIMULATED_ENTER(CUresult);
  return simulated::release(address) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy(simulated::behind(to, bytes), from, bytes);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy(to, simulated::behind(from, bytes), bytes);
}

}  // extern "C"
