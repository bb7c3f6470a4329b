// libcudnn.so.9: versions, handles and tensor descriptors.
#include "tests/simulated/cudnn.hpp"

#include <algorithm>
#include <sstream>

#include "tests/simulated/elements.hpp"

namespace simulated {
namespace {

int version_part(libraryPropertyType which) {
  std::istringstream version(setting("cudnn", "9.19.0"));
  int part = 0;
  for (int i = 0; i <= static_cast<int>(which); ++i) (version >> part).ignore();
  return part;
}

cudnnStatus_t status(int in_8, int in_9) {
  return static_cast<cudnnStatus_t>(version_part(MAJOR_VERSION) == 8 ? in_8 : in_9);
}

}  // namespace

cudnnStatus_t bad_parameter() {
  return status(3, 2000);
}

cudnnStatus_t not_supported() {
  return status(9, 3000);
}

}  // namespace simulated

std::size_t cudnnTensorStruct::span_in_bytes() const {
  std::size_t last = 0;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    last += static_cast<std::size_t>(extents[axis] - 1) * static_cast<std::size_t>(strides[axis]);
  }
  return (last + 1) * simulated::element_size(type);
}

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int* value) {
  SIMULATED_ENTER(cudnnStatus_t);
  *value = simulated::version_part(type);
  return CUDNN_STATUS_SUCCESS;
}

size_t cudnnGetCudartVersion() {
  return static_cast<size_t>(simulated::number("cudnn_cuda", 13010));
}

// The real ones each load a part, and compare its release with the others'. The header has only its own release's.
#define SIMULATED_VERSION_CHECK(part)                                                  \
  extern "C" cudnnStatus_t cudnn##part##VersionCheck() {                               \
    return static_cast<cudnnStatus_t>(simulated::enter("cudnn" #part "VersionCheck")); \
  }
SIMULATED_VERSION_CHECK(Graph)
SIMULATED_VERSION_CHECK(Ops)
SIMULATED_VERSION_CHECK(Cnn)
SIMULATED_VERSION_CHECK(Adv)

const char* cudnnGetErrorString(cudnnStatus_t status) {
  if (status == simulated::not_supported()) return "CUDNN_STATUS_NOT_SUPPORTED";
  return status == simulated::bad_parameter() ? "CUDNN_STATUS_BAD_PARAM" : "CUDNN_STATUS_SIMULATED";
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  SIMULATED_ENTER(cudnnStatus_t);
  // The real one would quietly take device 0, which is just the mistake to catch.
  if (simulated::current_gpu() == nullptr) return simulated::status(1, 1001);
  *handle = new cudnnContext{simulated::current_gpu()};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  if (handle->gpu != simulated::current_gpu()) return simulated::bad_parameter();
  SIMULATED_ENTER(cudnnStatus_t);
  delete handle;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* tensor) {
  SIMULATED_ENTER(cudnnStatus_t);
  *tensor = new cudnnTensorStruct;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t tensor) {
  SIMULATED_ENTER(cudnnStatus_t);
  delete tensor;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t type, int rank,
                                         const int* extents, const int* strides) {
  if (rank > CUDNN_DIM_MAX) return simulated::not_supported();
  if (rank < 3 || simulated::element_size(type) == 0) return simulated::bad_parameter();
  *tensor = {type, {extents, extents + rank}, {strides, strides + rank}};
  const bool is_positive = std::ranges::min(tensor->extents) > 0 && std::ranges::min(tensor->strides) > 0;
  return is_positive ? CUDNN_STATUS_SUCCESS : simulated::bad_parameter();
}
