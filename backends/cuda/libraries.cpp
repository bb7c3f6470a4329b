#include "backends/cuda/libraries.hpp"

#include <cublas_v2.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include "backends/cuda/version_numbers.hpp"
#include "backends/sdk/library.hpp"

namespace conformance::cuda {
namespace {

/// All three libraries answer 0 for success.
template <class Function, class... Arguments>
void call(const sdk::Library& library, sdk::Symbol<Function> symbol, Arguments... arguments) {
  const auto status = static_cast<int>(library(symbol, arguments...));
  if (status != 0) sdk::fail(fmt::format("{} gave {} in {}", symbol.name, status, library.path()));
}

}  // namespace

void report_cublas(const sdk::Reply& reply) {
  const sdk::Library cublas({"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"});
  reply.fact("cublas.path", cublas.path());
  const auto part = [&](libraryPropertyType which) {
    int value = 0;
    call(cublas, CONFORMANCE_SYMBOL(cublasGetProperty), which, &value);
    return value;
  };
  reply.fact("cublas.version", fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL)));
}

void report_nccl(const sdk::Reply& reply) {
  const sdk::Library nccl({"libnccl.so.2"});
  reply.fact("nccl.path", nccl.path());
  int version = 0;
  call(nccl, sdk::Symbol<int(int*)>{"ncclGetVersion"}, &version);  // nccl.h is no part of the toolkit.
  reply.fact("nccl.version", format_nccl_version(version));
}

void report_nvrtc(const sdk::Reply& reply) {
  const sdk::Library nvrtc({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"});
  reply.fact("nvrtc.path", nvrtc.path());
  int major = 0;
  int minor = 0;
  call(nvrtc, CONFORMANCE_SYMBOL(nvrtcVersion), &major, &minor);
  reply.fact("nvrtc.version", fmt::format("{}.{}", major, minor));
}

}  // namespace conformance::cuda
