#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suites/numerics/operator.hpp"
#include "suites/op/run_settings.hpp"
#include "suites/op/tensor_spec.hpp"

namespace conformance {

/// Numbers that stand in the place of an output's reference.
struct GivenOutput {
  TensorSpec tensor;
  bool has_shape = true;  ///< False for a flat list, of which only the length counts.
  /// They came from another implementation, and so have an error of their own.
  bool is_computed = false;
};

/// An op case, read and checked.
struct OpCase {
  const Operator* op = nullptr;
  OpCall call;  ///< With the attributes as they were written.
  Computation computation;
  std::vector<std::optional<TensorSpec>> inputs;
  std::vector<GivenOutput> given;  ///< For the first outputs, or for none.
  Matcher rejected;
  RunSettings settings;

  /// Throws UsageError where the tensors are too large, and OpError where ONNX does not allow the call.
  void bind(std::uint64_t most_tensor_bytes);
};

/// The subject of `expect.rejected`.
FactInfo refusal_subject();

/// Gives nothing where the case is wrong or pending.
std::optional<OpCase> read_op_case(const Node& body, DType dtype, const OpOptions& options, const ReadContext& context);

}  // namespace conformance
