// libcudnn.so.9: pooling, as cuDNN's manual describes it.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "tests/simulated/cudnn.hpp"
#include "tests/simulated/elements.hpp"
#include "tests/simulated/memory.hpp"

struct cudnnPoolingStruct {
  cudnnPoolingMode_t mode = CUDNN_POOLING_MAX;
  cudnnNanPropagation_t nan = CUDNN_NOT_PROPAGATE_NAN;
  std::vector<int> window;
  std::vector<int> pads;
  std::vector<int> strides;
};

namespace {

using Point = std::vector<int>;

/// Steps through every point of a box; false after the last.
bool advance(Point& point, const std::vector<int>& box) {
  for (std::size_t axis = point.size(); axis-- > 0;) {
    if (++point[axis] < box[axis]) return true;
    point[axis] = 0;
  }
  return false;
}

std::size_t offset_of(const Point& point, const cudnnTensorStruct& tensor) {
  std::size_t offset = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    offset += static_cast<std::size_t>(point[axis]) * static_cast<std::size_t>(tensor.strides[axis]);
  }
  return offset;
}

std::vector<double> values_under(const Point& at, const cudnnPoolingStruct& pooling, const cudnnTensorStruct& x,
                                 const std::byte* data) {
  std::vector<double> values;
  Point tap(pooling.window.size());
  do {
    Point source = at;
    bool is_inside = true;
    for (std::size_t axis = 0; axis < tap.size(); ++axis) {
      source[axis + 2] = (at[axis + 2] * pooling.strides[axis]) - pooling.pads[axis] + tap[axis];
      is_inside = is_inside && source[axis + 2] >= 0 && source[axis + 2] < x.extents[axis + 2];
    }
    if (is_inside) values.push_back(simulated::load(data, offset_of(source, x), x.type));
  } while (advance(tap, pooling.window));
  return values;
}

double pool(const std::vector<double>& values, const cudnnPoolingStruct& pooling, cudnnDataType_t type) {
  const auto in_accumulator = [&](double value) {
    return type == CUDNN_DATA_DOUBLE ? value : static_cast<float>(value);
  };
  double largest = -std::numeric_limits<double>::infinity();
  double sum = 0;
  for (const double value : values) {
    if (value > largest || (std::isnan(value) && pooling.nan == CUDNN_PROPAGATE_NAN)) largest = value;
    sum = in_accumulator(sum + value);
  }
  if (pooling.mode == CUDNN_POOLING_MAX || pooling.mode == CUDNN_POOLING_MAX_DETERMINISTIC) return largest;
  double whole_window = 1;
  for (const int extent : pooling.window) whole_window *= extent;
  const bool counts_pads =
      pooling.mode == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING && simulated::fault("drop_pads").empty();
  return in_accumulator(sum / (counts_pads ? whole_window : static_cast<double>(values.size())));
}

double scale(const void* factor, cudnnDataType_t type) {
  return type == CUDNN_DATA_DOUBLE ? *static_cast<const double*>(factor) : *static_cast<const float*>(factor);
}

/// The real library takes a larger output too, but does not say what it puts there.
bool shapes_fit(const cudnnPoolingStruct& pooling, const cudnnTensorStruct& x, const cudnnTensorStruct& y) {
  const std::size_t rank = pooling.window.size() + 2;
  if ((rank != 4 && rank != 5) || x.extents.size() != rank || y.extents.size() != rank) return false;
  for (std::size_t axis = 0; axis + 2 < rank; ++axis) {
    const int slack = x.extents[axis + 2] + (2 * pooling.pads[axis]) - pooling.window[axis];
    if (slack < 0 || y.extents[axis + 2] > (slack / pooling.strides[axis]) + 1) return false;
  }
  return x.type == y.type && x.extents[0] == y.extents[0] && x.extents[1] == y.extents[1];
}

void plant_faults(std::byte* input, std::byte* output, std::size_t output_bytes) {
  if (!simulated::fault("overrun").empty()) output[output_bytes] = std::byte{0};
  if (!simulated::fault("change_input").empty()) input[0] ^= std::byte{1};
  if (!simulated::fault("flip_bit").empty()) output[output_bytes - 1] ^= std::byte{0x10};
}

}  // namespace

cudnnStatus_t cudnnCreatePoolingDescriptor(cudnnPoolingDescriptor_t* pooling) {
  SIMULATED_ENTER(cudnnStatus_t);
  *pooling = new cudnnPoolingStruct;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroyPoolingDescriptor(cudnnPoolingDescriptor_t pooling) {
  SIMULATED_ENTER(cudnnStatus_t);
  delete pooling;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetPoolingNdDescriptor(cudnnPoolingDescriptor_t pooling, cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t nan, int rank, const int* window, const int* pads,
                                          const int* strides) {
  if (rank < 1) return simulated::bad_parameter();
  *pooling = {mode, nan, {window, window + rank}, {pads, pads + rank}, {strides, strides + rank}};
  const bool is_right = std::ranges::min(pooling->window) > 0 && std::ranges::min(pooling->strides) > 0 &&
                        std::ranges::min(pooling->pads) >= 0;
  return is_right ? CUDNN_STATUS_SUCCESS : simulated::bad_parameter();
}

cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t pooling, const void* alpha,
                                  cudnnTensorDescriptor_t x, const void* x_address, const void* beta,
                                  cudnnTensorDescriptor_t y, void* y_address) {
  SIMULATED_ENTER(cudnnStatus_t);
  if (handle == nullptr || handle->gpu != simulated::current_gpu() || !shapes_fit(*pooling, *x, *y))
    return simulated::bad_parameter();
  if (x->type == CUDNN_DATA_BFLOAT16 && handle->gpu->major < 8) return simulated::not_supported();
  std::byte* input = simulated::behind(reinterpret_cast<std::uintptr_t>(x_address), x->span_in_bytes());
  std::byte* output = simulated::behind(reinterpret_cast<std::uintptr_t>(y_address), y->span_in_bytes());
  if (input == nullptr || output == nullptr || !simulated::fault("kernel_fault").empty()) {
    simulated::sticky_error() = 700;  // A launch is asynchronous, so only the next call tells.
    return CUDNN_STATUS_SUCCESS;
  }
  const bool swallows_nan = !simulated::fault("swallow_nan").empty();
  const std::size_t unwritten =
      simulated::fault("skip_last").empty() ? SIZE_MAX : (y->span_in_bytes() / simulated::element_size(y->type)) - 1;
  Point at(y->extents.size());
  do {
    const std::size_t offset = offset_of(at, *y);
    double value = scale(alpha, x->type) * pool(values_under(at, *pooling, *x, input), *pooling, x->type);
    if (scale(beta, x->type) != 0) value += scale(beta, x->type) * simulated::load(output, offset, y->type);
    if (offset != unwritten) simulated::store(output, offset, y->type, swallows_nan && std::isnan(value) ? 0 : value);
  } while (advance(at, y->extents));
  plant_faults(input, output, y->span_in_bytes());
  return CUDNN_STATUS_SUCCESS;
}
