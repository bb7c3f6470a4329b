#include "backends/cuda/device.hpp"

#include <bit>
#include <span>

namespace conformance::cuda {
namespace {

CUdevice find_device(const Driver& driver, const std::string& uuid) {
  std::string why = "the driver lists other GPUs only";
  try {
    for (int index = driver.count_devices(); index-- > 0;) {
      if (driver.uuid(driver.device(index)) == uuid) return driver.device(index);
    }
  } catch (const sdk::Stop& stop) {
    why = stop.what();
  }
  // It was there when the run began, so this is never a reason to skip.
  sdk::fail(uuid + " is lost, or hidden by the case's env: " + why);
}

}  // namespace

// The primary context, since cuCtxCreate has another signature in each release and the libraries expect this one.
Device::Context::Context(const Driver& driver, const std::string& uuid)
    : driver_(driver), device_(find_device(driver, uuid)) {
  CUcontext context = nullptr;
  driver.call(CONFORMANCE_SYMBOL(cuDevicePrimaryCtxRetain), &context, device_);
  driver.call(CONFORMANCE_SYMBOL(cuCtxSetCurrent), context);
}

Device::Context::~Context() {
  driver_.library().release(CONFORMANCE_SYMBOL(cuDevicePrimaryCtxRelease), device_);
}

Device::Copy::Copy(const Driver& driver, const conformance_tensor& tensor, std::size_t guard_bytes)
    : driver_(driver), tensor_(tensor), guard_bytes_(guard_bytes) {
  driver.call(CONFORMANCE_SYMBOL(cuMemAlloc), &memory_, size());
}

Device::Copy::~Copy() {
  driver_.library().release(CONFORMANCE_SYMBOL(cuMemFree), memory_);
}

void Device::Copy::upload() const {
  driver_.call(CONFORMANCE_SYMBOL(cuMemcpyHtoD), memory_, host(), size());
}

void Device::Copy::download() const {
  driver_.call(CONFORMANCE_SYMBOL(cuMemcpyDtoH), host(), memory_, size());
}

Device::Device(const conformance_op& op)
    : driver_(sdk::must_be_there([] { return Driver(); })), context_(driver_, op.device_uuid) {
  for (const auto tensors : {std::span(op.inputs, op.input_count), std::span(op.outputs, op.output_count)}) {
    for (const conformance_tensor& tensor : tensors) copies_.emplace_back(driver_, tensor, op.guard_bytes).upload();
  }
}

void* Device::address_of(const conformance_tensor& tensor) const {
  for (const Copy& copy : copies_) {
    if (&copy.tensor() == &tensor) return std::bit_cast<void*>(copy.data());
  }
  sdk::fail("a tensor that is not the op's has no copy on the GPU");
}

void Device::finish() const {
  driver_.call(CONFORMANCE_SYMBOL(cuCtxSynchronize));
  for (const Copy& copy : copies_) copy.download();
}

}  // namespace conformance::cuda
