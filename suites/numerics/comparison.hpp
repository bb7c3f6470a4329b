#pragma once

#include <functional>
#include <span>

#include "suites/numerics/tensor.hpp"
#include "suites/numerics/tolerance.hpp"

namespace conformance {

/// Gives the expected elements from `first` on.
using ExpectedSource = std::function<void(std::size_t first, std::span<Expected> block)>;

/// How an output stands to its expected values.
struct Comparison {
  struct Element {
    std::size_t index = 0;
    double actual = 0;
    double expected = 0;
    double bound = 0;
    double excess = 0;
  };

  std::size_t judged = 0;  ///< The elements that the tolerance does not free.
  std::size_t wrong = 0;
  Element worst;
  bool expects_a_normal_value = false;
  bool zeros_would_pass = true;
};

Comparison compare_output(const Tensor& actual, const ExpectedSource& expected, const Tolerance& tolerance);

}  // namespace conformance
