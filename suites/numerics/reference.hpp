#pragma once

#include <functional>
#include <span>

#include "suites/numerics/arithmetic.hpp"
#include "suites/numerics/tensor.hpp"

namespace conformance {

using Tensors = std::span<const Tensor>;

/// Gives an output's elements from `first` on. It is asked block by block, so that they need not all be in memory.
using ExpectedSource = std::function<void(std::size_t first, std::span<Expected> block)>;

/// Starts on one output, for inputs that must outlive what it gives.
using Reference = std::function<ExpectedSource(Tensors inputs)>;

Reference by_element(std::function<Expected(Tensors inputs, std::size_t index)> element);

/// For an output whose elements are worked out in runs of `size`, such as the rows of a softmax.
Reference by_run(std::size_t size,
                 std::function<void(Tensors inputs, std::size_t number, std::span<Expected> run)> run);

}  // namespace conformance
