#include "backends/sdk/op.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace conformance::sdk {

Integers shape_of(const conformance_tensor& tensor) {
  return {tensor.shape, tensor.shape + tensor.rank};
}

std::string name_of(conformance_dtype dtype) {
  switch (dtype) {
    case CONFORMANCE_F16:
      return "f16";
    case CONFORMANCE_BF16:
      return "bf16";
    case CONFORMANCE_F32:
      return "f32";
    case CONFORMANCE_F64:
      return "f64";
    case CONFORMANCE_I64:
      return "i64";
    case CONFORMANCE_LEFT_OUT:
      break;
  }
  return "no type";
}

std::string list_of(const Integers& values) {
  std::string text;
  for (const std::int64_t value : values) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return '[' + text + ']';
}

const conformance_attribute& Op::find(std::string_view attribute) const {
  for (const conformance_attribute& candidate : std::span(op_.resolved.items, op_.resolved.count)) {
    if (candidate.name == attribute) return candidate;
  }
  fail(fmt::format("{} came without its attribute {}", name(), attribute));
}

Integers Op::integers(std::string_view attribute) const {
  const conformance_attribute& found = find(attribute);
  return {found.ints, found.ints + found.count};
}

void Op::refuse_attribute(std::string_view attribute, std::string_view reason) const {
  const conformance_attribute& found = find(attribute);
  std::string value = found.text;
  if (found.type == CONFORMANCE_INT) value = std::to_string(integer(attribute));
  if (found.type == CONFORMANCE_INTS) value = list_of(integers(attribute));
  if (found.type == CONFORMANCE_FLOAT) value = fmt::format("{:g}", found.real);
  refuse(fmt::format("{} = {}: {}", attribute, value, reason));
}

Window::Window(const Op& op)
    : input(op.input().shape + 2, op.input().shape + op.input().rank),
      output(op.output().shape + 2, op.output().shape + op.output().rank),
      kernel(op.integers("kernel_shape")),
      strides(op.integers("strides")),
      dilations(op.integers("dilations")),
      pads_begin(op.integers("pads")),
      pads_end(pads_begin.begin() + std::ssize(kernel), pads_begin.end()) {
  pads_begin.resize(rank());
}

std::int64_t Window::overhang(std::size_t axis) const {
  const std::int64_t end = ((output[axis] - 1) * strides[axis]) + ((kernel[axis] - 1) * dilations[axis]) + 1;
  return std::max<std::int64_t>(0, end - pads_begin[axis] - input[axis]);
}

bool Window::overhangs_pads() const {
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    if (overhang(axis) > pads_end[axis]) return true;
  }
  return false;
}

}  // namespace conformance::sdk
