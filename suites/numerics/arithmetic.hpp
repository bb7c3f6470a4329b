#pragma once

#include "suites/numerics/dtype.hpp"

namespace conformance {

/// The right value of one output element, and how far from it a correct implementation may be before it rounds its
/// result. A bound of 0 asks for the value itself, and an infinite one allows anything.
struct Expected {
  double value = 0;
  double bound = 0;
};

/// A sum in the making, with what its error bound needs.
struct Sum {
  long double total = 0;
  double magnitudes = 0;
  double terms = 0;

  void add(double term);
};

/// The arithmetic that a correct implementation of a case may use. docs/operators.md gives the bounds' reasons.
class Arithmetic {
 public:
  explicit Arithmetic(DType dtype);

  /// A sum, in any order.
  Expected sum(const Sum& sum) const;

 private:
  FloatFormat accumulator_;
};

}  // namespace conformance
