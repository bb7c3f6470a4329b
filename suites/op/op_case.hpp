#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/numerics/operator.hpp"
#include "suites/numerics/tolerance.hpp"
#include "suites/op/tensor_spec.hpp"

namespace conformance {

/// An op case, read and checked.
struct OpCase {
  const Operator* op = nullptr;
  OpCall call;  ///< With the attributes as they were written.
  Computation computation;
  std::vector<std::optional<InputSpec>> inputs;
  std::optional<WrittenValues> expected;  ///< Of the first output, in place of the reference.
  Matcher rejected;
  Tolerance tolerance;
  /// Whether a refusal fails the case, by back end; "" stands for all the others.
  std::map<std::string, bool> refusal_fails;
};

struct OpLimits {
  std::uint64_t tensor_bytes = 0;
  Strings backends;
};

/// The subject of `expect.rejected`.
FactInfo refusal_subject();

/// Gives nothing where the case is wrong or pending.
std::optional<OpCase> read_op_case(const Node& body, DType dtype, const OpLimits& limits, const ReadContext& context);

}  // namespace conformance
