#include "suites/numerics/arithmetic.hpp"

#include <cmath>
#include <limits>

namespace conformance {

void Sum::add(double term) {
  total += term;
  if (std::isfinite(term)) magnitudes += std::abs(term);
  ++terms;
}

Arithmetic::Arithmetic(DType dtype) : accumulator_(format_of(dtype == DType::f64 ? DType::f64 : DType::f32)) {}

Expected Arithmetic::sum(const Sum& sum) const {
  const auto value = static_cast<double>(sum.total);
  // In some order these terms overflow, and then any result is a correct one.
  if (sum.magnitudes > accumulator_.largest()) return {value, std::numeric_limits<double>::infinity()};
  if (!std::isfinite(value)) return {value};
  const double unit = accumulator_.unit_roundoff();
  return {value, (unit * 4 * std::sqrt(sum.terms) * sum.magnitudes) + (unit * sum.terms / 2 * std::abs(value))};
}

}  // namespace conformance
