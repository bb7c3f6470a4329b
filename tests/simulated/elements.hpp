// The simulated stack's own reading and writing of elements, so that it shares no mistake with the product.
#pragma once

#include <cudnn.h>

#include <cstddef>

namespace simulated {

/// 0 for a type that is not simulated.
std::size_t element_size(cudnnDataType_t type);
double load(const std::byte* tensor, std::size_t index, cudnnDataType_t type);
void store(std::byte* tensor, std::size_t index, cudnnDataType_t type, double value);

}  // namespace simulated
