#include "backends/cuda/runtime.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <array>

#include "backends/cuda/version_numbers.hpp"
#include "backends/sdk/library.hpp"

namespace conformance::cuda {
namespace {

class Runtime {
 public:
  Runtime() : library_({"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"}) {}

  std::string path() const { return library_.path(); }

  template <class Function, class... Arguments>
  void call(sdk::Symbol<Function> symbol, Arguments... arguments) const {
    check(library_(symbol, arguments...), symbol.name);
  }

  int count_devices() const {
    int count = 0;
    const cudaError_t result = library_(CONFORMANCE_SYMBOL(cudaGetDeviceCount), &count);
    if (means_no_gpu(result)) return 0;
    check(result, "cudaGetDeviceCount");
    return count;
  }

  /// cudaDeviceProp has another size and layout in each major release, but always starts with the name.
  std::string device_name(int device) const {
    using GetProperties = sdk::Symbol<cudaError_t(void*, int)>;
    const GetProperties in_12{"cudaGetDeviceProperties_v2"};
    alignas(std::max_align_t) std::array<char, 8192> properties{};
    call(library_.has(in_12.name) ? in_12 : GetProperties{"cudaGetDeviceProperties"}, properties.data(), device);
    return properties.data();
  }

  int attribute(int device, cudaDeviceAttr attribute) const {
    int value = 0;
    call(CONFORMANCE_SYMBOL(cudaDeviceGetAttribute), &value, attribute, device);
    return value;
  }

 private:
  int driver_version() const {
    int version = 0;
    library_(CONFORMANCE_SYMBOL(cudaDriverGetVersion), &version);
    return version;
  }

  /// "Insufficient driver" is what the runtime says both of a driver that is too old and of none.
  bool means_no_gpu(cudaError_t result) const {
    return result == cudaErrorNoDevice || result == cudaErrorStubLibrary ||
           (result == cudaErrorInsufficientDriver && driver_version() == 0);
  }

  void check(cudaError_t result, const char* function) const {
    if (result == cudaSuccess) return;
    const std::string code = fmt::format("({} gave {}, {})", function, static_cast<int>(result),
                                         library_(CONFORMANCE_SYMBOL(cudaGetErrorName), result));
    if (means_no_gpu(result)) sdk::unavailable(fmt::format("{} answers only with a driver and a GPU {}", path(), code));
    if (result != cudaErrorInsufficientDriver) sdk::fail(fmt::format("{} failed {}", path(), code));
    sdk::fail(fmt::format(
        "the driver supports CUDA {}, and is too old for {}; upgrade the driver, or use an older runtime {}",
        format_cuda_version(driver_version()), path(), code));
  }

  sdk::Library library_;
};

}  // namespace

void report_runtime(const sdk::Reply& reply) {
  const Runtime runtime;
  reply.fact("cuda.runtime.path", runtime.path());
  int version = 0;
  runtime.call(CONFORMANCE_SYMBOL(cudaRuntimeGetVersion), &version);
  reply.fact("cuda.runtime.version", format_cuda_version(version));
  reply.fact("cuda.runtime.major", std::to_string(version / 1000));
}

void report_runtime_devices(const sdk::Reply& reply) {
  const Runtime runtime;
  const int count = runtime.count_devices();
  reply.fact("cuda.runtime.device_count", std::to_string(count));
  for (int device = 0; device < count; ++device) {
    reply.try_fact("device.runtime.name", device, [&] { return runtime.device_name(device); });
    reply.try_fact("device.runtime.compute_capability", device, [&] {
      return fmt::format("{}.{}", runtime.attribute(device, cudaDevAttrComputeCapabilityMajor),
                         runtime.attribute(device, cudaDevAttrComputeCapabilityMinor));
    });
  }
}

}  // namespace conformance::cuda
