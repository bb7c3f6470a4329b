#include "suites/numerics/operator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "suites/numerics/ops/families.hpp"

namespace conformance {

bool Attributes::has(std::string_view name) const {
  return std::ranges::find(all_, name, &Attribute::name) != all_.end();
}

void Attributes::set(Attribute attribute) {
  std::erase_if(all_, [&](const Attribute& old) { return old.name == attribute.name; });
  all_.push_back(std::move(attribute));
}

const Attribute& Attributes::get(std::string_view name) const {
  const auto found = std::ranges::find(all_, name, &Attribute::name);
  if (found == all_.end()) throw OpError(fmt::format("the attribute '{}' is required", name));
  return *found;
}

AttributeRule AttributeRule::flag(const char* name, bool initial) {
  return {{name, CONFORMANCE_INT, {initial ? 1 : 0}}, true, 0, 1};
}

AttributeRule AttributeRule::integers(const char* name, std::int64_t least) {
  return {{name, CONFORMANCE_INTS}, false, least};
}

AttributeRule AttributeRule::choice(const char* name, Strings choices) {
  return {.initial = {.name = name, .type = CONFORMANCE_STRING, .text = choices.at(0)},
          .has_default = true,
          .choices = std::move(choices)};
}

const Shape& OpCall::shape(std::size_t input) const {
  const std::optional<TensorType>& type = inputs.at(input);
  if (!type) throw OpError(fmt::format("input {} cannot be left out", input + 1));
  return type->shape;
}

Computation Operator::bind(OpCall call) const {
  if (call.inputs.size() < required_inputs || call.inputs.size() > inputs.size()) {
    throw OpError(fmt::format("it takes {}{} ({}), not {}", required_inputs < inputs.size() ? "up to " : "",
                              count_of(inputs.size(), "input"), join(inputs, ", "), call.inputs.size()));
  }
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const std::optional<TensorType>& input = call.inputs[i];
    if (!input && i < required_inputs) throw OpError(fmt::format("the input {} cannot be left out", inputs[i]));
    if (input && input->dtype != call.dtype) {
      throw OpError(
          fmt::format("the input {} must be {}, not {}", inputs[i], name_of(call.dtype), name_of(input->dtype)));
    }
  }
  for (const AttributeRule& rule : attributes) {
    if (rule.has_default && !call.attributes.has(rule.initial.name)) call.attributes.set(rule.initial);
  }
  Computation computation = define(call);
  computation.resolved = std::move(call.attributes);
  return computation;
}

const std::vector<Operator>& operators() {
  static const std::vector<Operator> all = pooling_operators();
  return all;
}

const Operator* find_operator(std::string_view name) {
  for (const Operator& candidate : operators()) {
    if (same_ignoring_case(candidate.name, name)) return &candidate;
  }
  return nullptr;
}

}  // namespace conformance
