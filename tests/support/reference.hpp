#pragma once

#include <deque>
#include <string>
#include <vector>

#include "suites/numerics/operator.hpp"

namespace conformance {

struct Values {
  Shape shape;
  std::vector<double> values;
};

inline Attribute ints(const char* name, Shape values) {
  return {name, CONFORMANCE_INTS, std::move(values)};
}
inline Attribute integer(const char* name, std::int64_t value) {
  return {name, CONFORMANCE_INT, {value}};
}
inline Attribute word(const char* name, const char* text) {
  return {.name = name, .type = CONFORMANCE_STRING, .text = text};
}

/// The reference's first output for f64 inputs.
inline Values reference_of(const std::string& op, const std::vector<Values>& inputs,
                           const std::vector<Attribute>& attributes) {
  OpCall call{DType::f64};
  for (const Attribute& attribute : attributes) call.attributes.set(attribute);
  std::deque<std::vector<double>> memory;
  std::vector<Tensor> tensors;
  for (const Values& input : inputs) {
    const TensorType type{DType::f64, input.shape};
    call.inputs.emplace_back(type);
    tensors.emplace_back(type, std::as_writable_bytes(std::span(memory.emplace_back(input.values))));
  }
  const Output output = find_operator(op)->bind(call).outputs.at(0);
  std::vector<Expected> block(element_count(output.type.shape));
  output.reference(tensors)(0, block);
  Values result{output.type.shape};
  for (const Expected& expected : block) result.values.push_back(expected.value);
  return result;
}

}  // namespace conformance
