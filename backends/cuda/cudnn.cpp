#include "backends/cuda/cudnn.hpp"

#include <fmt/format.h>

#include <array>
#include <climits>

#include "backends/cuda/version_numbers.hpp"

namespace conformance::cuda {
namespace {

constexpr std::array<float, 2> float_scales{0, 1};
constexpr std::array<double, 2> double_scales{0, 1};

/// By number, since cuDNN 9 renumbered its statuses and either release may be loaded. The other codes of its 3000s,
/// such as a missing sub-library or no kernel for the card, are faults of the machine.
bool means_not_supported(int status) {
  constexpr int in_cudnn_8 = 9;
  constexpr int generic = 3000;
  constexpr int last_about_the_request = 3004;
  constexpr int padding = 3011;
  return status == in_cudnn_8 || (status >= generic && status <= last_about_the_request) || status == padding;
}

cudnnDataType_t data_type_of(conformance_dtype dtype) {
  switch (dtype) {
    case CONFORMANCE_F16:
      return CUDNN_DATA_HALF;
    case CONFORMANCE_BF16:
      return CUDNN_DATA_BFLOAT16;
    case CONFORMANCE_F32:
      return CUDNN_DATA_FLOAT;
    case CONFORMANCE_F64:
      return CUDNN_DATA_DOUBLE;
    default:
      sdk::refuse("cuDNN has no tensors of " + sdk::name_of(dtype));
  }
}

}  // namespace

int Cudnn::version_part(libraryPropertyType part) const {
  int value = 0;
  call(CONFORMANCE_SYMBOL(cudnnGetProperty), part, &value);
  return value;
}

void Cudnn::check(cudnnStatus_t status, const char* function) const {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::string message = fmt::format("{} gave {}, {}", function, static_cast<int>(status),
                                    library_(CONFORMANCE_SYMBOL(cudnnGetErrorString), status));
  if (const sdk::Symbol<void(char*, std::size_t)> in_9{"cudnnGetLastErrorString"}; library_.has(in_9.name)) {
    std::array<char, 512> detail{};
    library_(in_9, detail.data(), detail.size() - 1);
    if (detail[0] != '\0') message += fmt::format(" ({})", detail.data());
  }
  throw sdk::Stop(means_not_supported(status) ? CONFORMANCE_REFUSED : CONFORMANCE_ERROR, message);
}

Owned<cudnnHandle_t> Cudnn::create_handle() const {
  try {
    return create(CONFORMANCE_SYMBOL(cudnnCreate), CONFORMANCE_SYMBOL(cudnnDestroy));
  } catch (const sdk::Stop& stop) {
    sdk::fail(fmt::format("{} does not start on this GPU: {}", library_.path(), stop.what()));  // No op is to blame.
  }
}

Owned<cudnnTensorDescriptor_t> Cudnn::describe_tensor(conformance_dtype dtype, const sdk::Integers& shape) const {
  const std::int64_t count = sdk::product_of(shape);
  if (count == 0 || count > INT_MAX) {
    sdk::refuse(fmt::format("shape = {}: a cuDNN tensor has from 1 to 2^31 - 1 elements", sdk::list_of(shape)));
  }
  auto descriptor =
      create(CONFORMANCE_SYMBOL(cudnnCreateTensorDescriptor), CONFORMANCE_SYMBOL(cudnnDestroyTensorDescriptor));
  call(CONFORMANCE_SYMBOL(cudnnSetTensorNdDescriptor), descriptor.get(), data_type_of(dtype),
       static_cast<int>(shape.size()), to_ints(shape).data(), to_ints(sdk::dense_strides(shape)).data());
  return descriptor;
}

std::vector<int> to_ints(const sdk::Integers& values) {
  std::vector<int> narrow;
  for (const std::int64_t value : values) {
    if (value > INT_MAX) sdk::refuse(fmt::format("{} does not fit cuDNN's 32-bit sizes", value));
    narrow.push_back(static_cast<int>(value));
  }
  return narrow;
}

Scales::Scales(conformance_dtype dtype)
    : one(dtype == CONFORMANCE_F64 ? static_cast<const void*>(&double_scales[1]) : &float_scales[1]),
      zero(dtype == CONFORMANCE_F64 ? static_cast<const void*>(double_scales.data()) : float_scales.data()) {}

void report_cudnn(const sdk::Reply& reply) {
  const Cudnn cudnn;
  reply.fact("cudnn.path", cudnn.library().path());
  // Not cudnnGetVersion, whose encoding changed between 8 and 9.
  reply.fact("cudnn.version", fmt::format("{}.{}.{}", cudnn.version_part(MAJOR_VERSION),
                                          cudnn.version_part(MINOR_VERSION), cudnn.version_part(PATCH_LEVEL)));
  reply.fact("cudnn.cuda.version",
             format_cuda_version(static_cast<long>(cudnn.library()(CONFORMANCE_SYMBOL(cudnnGetCudartVersion)))));
}

}  // namespace conformance::cuda
