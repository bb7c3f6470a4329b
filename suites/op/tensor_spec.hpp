// Tensors as a spec writes them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "harness/facts/matcher.hpp"
#include "suites/numerics/tensor.hpp"

namespace conformance {

struct InputSpec {
  TensorType type;
  /// Gives the tensor its elements, when the case runs.
  std::function<void(const Tensor&, std::uint64_t seed)> fill;
};

/// Numbers that are written out.
struct WrittenValues {
  std::vector<double> values;
  std::optional<Shape> shape;  ///< From `shape`, or from the nesting of `values`.
};

// Each of these gives nothing where the node is wrong or pending.

std::optional<DType> read_dtype(const Node& node, bool allow_integers, Reader& reader);
std::optional<Shape> read_shape(const Node& node, Reader& reader);
/// Reads the map's `values` and its optional `shape`.
std::optional<WrittenValues> read_written_values(const Node& map, Reader& reader);
/// `position` counts the op's inputs from 0.
std::optional<InputSpec> read_input(const Node& node, std::size_t position, DType dtype, const ReadContext& context);

}  // namespace conformance
