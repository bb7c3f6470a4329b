// What the files of the simulated cuDNN share.
#pragma once

#include <cudnn.h>

#include <cstddef>
#include <vector>

#include "tests/simulated/machine.hpp"

struct cudnnContext {
  const simulated::Gpu* gpu;
};

struct cudnnTensorStruct {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  std::vector<int> extents;
  std::vector<int> strides;

  /// From the first element to the end of the last.
  std::size_t span_in_bytes() const;
};

namespace simulated {

// In the numbers of the release that the settings ask for.
cudnnStatus_t bad_parameter();
cudnnStatus_t not_supported();

}  // namespace simulated
