#include "suites/numerics/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace conformance {

Comparison compare_output(const Tensor& actual, const ExpectedSource& expected, const Tolerance& tolerance) {
  constexpr std::size_t block_size = 1U << 16U;
  const FloatFormat format = format_of(actual.dtype());
  const double smallest_normal = format.smallest_normal();
  Comparison comparison;
  std::vector<Expected> block;
  for (std::size_t first = 0; first < actual.size(); first += block_size) {
    block.assign(std::min(block_size, actual.size() - first), {});
    expected(first, block);
    for (std::size_t i = 0; i < block.size(); ++i) {
      const Expected& wanted = block[i];
      if (tolerance.frees(wanted)) continue;
      const double value = actual[first + i];
      const double excess = tolerance.excess(value, wanted, format);
      ++comparison.judged;
      if (excess > 1) ++comparison.wrong;
      if (excess > comparison.worst.excess) {
        comparison.worst = {first + i, value, wanted.value, tolerance.bound(wanted, format), excess};
      }
      if (std::abs(wanted.value) >= smallest_normal) comparison.expects_a_normal_value = true;
      if (comparison.zeros_would_pass) comparison.zeros_would_pass = tolerance.excess(0, wanted, format) <= 1;
    }
  }
  return comparison;
}

}  // namespace conformance
