#include "suites/op/op_case.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "suites/op/tolerance_spec.hpp"

namespace conformance {
namespace {

const Operator* read_operator(const Node& node, Reader& reader) {
  if (const Operator* op = find_operator(trim(node.text()))) return op;
  Strings names;
  for (const Operator& op : operators()) names.push_back(op.name);
  reader.choice(node, "op", names);
  return nullptr;
}

Attribute read_attribute(const Node& node, const AttributeRule& rule, Reader& reader) {
  Attribute attribute{rule.initial.name, rule.initial.type};
  const std::string& name = attribute.name;
  if (attribute.type == CONFORMANCE_STRING) {
    attribute.text = reader.choice(node, name, rule.choices).value_or("");
  } else if (attribute.type == CONFORMANCE_FLOAT) {
    attribute.real = static_cast<float>(reader.real(node, name).value_or(0));  // ONNX stores it as a float.
  } else if (attribute.type == CONFORMANCE_INT) {
    const auto flag = rule.most == 1 ? parse_flag(node.text()) : std::nullopt;
    attribute.ints = {flag ? static_cast<std::int64_t>(*flag)
                           : reader.integer(node, name, rule.least, rule.most).value_or(0)};
  } else if (reader.is_list(node, name)) {
    for (const Node& item : node.items()) {
      attribute.ints.push_back(reader.integer(item, "each of " + name, rule.least, rule.most).value_or(0));
    }
  }
  return attribute;
}

Attributes read_attributes(const Node& map, const Operator& op, Reader& reader) {
  Strings names;
  Attributes attributes;
  for (const AttributeRule& rule : op.attributes) {
    names.push_back(rule.initial.name);
    if (const Node node = map[rule.initial.name]) attributes.set(read_attribute(node, rule, reader));
  }
  reader.is_map_of(map, "the attributes of " + op.name, names);
  return attributes;
}

void read_inputs(const Node& list, const ReadContext& context, OpCase& result) {
  if (!context.reader.is_filled_list(list, "inputs")) return;
  for (const Node& node : list.items()) {
    const auto& input = result.inputs.emplace_back(
        node.is_null() ? std::nullopt : read_input(node, result.inputs.size(), result.call.dtype, context));
    result.call.inputs.push_back(input ? std::optional(input->type) : std::nullopt);
  }
}

void read_expect(const Node& expect, const ReadContext& context, OpCase& result) {
  Reader& reader = context.reader;
  if (!reader.is_map_of(expect, "expect", {"values", "shape", "rejected"})) return;
  if (expect["rejected"]) {
    result.rejected = read_matcher(expect["rejected"], refusal_subject(), context);
    if (expect["values"] || expect["shape"])
      reader.error(expect, "a case that must be rejected has no values or shape");
  } else if (reader.required(expect, "values", "expect, unless it has 'rejected',")) {
    result.expected = read_written_values(expect, reader);
  }
}

std::map<std::string, bool> read_unsupported(const Node& node, const Strings& backends, Reader& reader) {
  std::map<std::string, bool> fails;
  const auto add = [&](const std::string& backend, const Node& value) {
    if (const auto word = reader.choice(value, "value for unsupported", {"skip", "fail"}))
      fails[backend] = *word == "fail";
  };
  if (!node.is_map()) add("", node);
  for (const auto& [key, value] : node.entries()) add(reader.choice(key, "back end", backends).value_or(""), value);
  return fails;
}

/// An empty axis counts as 1, so that an empty tensor's other extents are bounded too.
std::uint64_t room_for(TensorType type) {
  std::ranges::replace(type.shape, 0, 1);
  return type.bytes();
}

bool is_within_limit(const OpCase& result, std::uint64_t limit, const Node& place, Reader& reader) {
  std::uint64_t bytes = 0;
  for (const auto& input : result.call.inputs) bytes = saturating_sum(bytes, input ? room_for(*input) : 0);
  for (const Output& output : result.computation.outputs) bytes = saturating_sum(bytes, room_for(output.type));
  if (bytes <= limit) return true;
  reader.error(place,
               fmt::format("this case's tensors take {}, over the limit of {}; --max-tensor-memory changes it",
                           bytes == UINT64_MAX ? "more than 2^64 bytes" : format_size(bytes), format_size(limit)));
  return false;
}

void bind(const Node& body, std::uint64_t limit, Reader& reader, OpCase& result) {
  if (!is_within_limit(result, limit, body["inputs"], reader)) return;
  try {
    result.computation = result.op->bind(result.call);
    if (!result.computation.undefined.empty() && !body["expect"]) throw OpError(result.computation.undefined, "pads");
    is_within_limit(result, limit, body["inputs"], reader);
  } catch (const OpError& error) {
    const Node attribute = body["attributes"][error.attribute()];
    reader.error(attribute ? attribute : body["op"], fmt::format("{}: {}", result.op->name, error.what()));
  }
}

}  // namespace

FactInfo refusal_subject() {
  return {"the refusal"};
}

std::optional<OpCase> read_op_case(const Node& body, DType dtype, const OpLimits& limits, const ReadContext& context) {
  Reader& reader = context.reader;
  const std::size_t gaps = reader.gaps();
  OpCase result{.op = read_operator(body["op"], reader), .call = {dtype}};
  if (result.op != nullptr) result.call.attributes = read_attributes(body["attributes"], *result.op, reader);
  read_inputs(reader.required(body, "inputs", "an op"), context, result);
  if (result.op != nullptr && reader.gaps() == gaps) bind(body, limits.tensor_bytes, reader, result);
  read_expect(body["expect"], context, result);
  result.tolerance = read_tolerance(body["tolerance"], dtype, reader);
  result.refusal_fails = read_unsupported(body["unsupported"], limits.backends, reader);
  return reader.gaps() == gaps ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace conformance
