#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/base/text.hpp"
#include "suites/numerics/arithmetic.hpp"
#include "suites/numerics/tensor.hpp"

namespace conformance {

constexpr int default_opset = 22;

/// Attributes or inputs that ONNX does not allow.
class OpError : public std::runtime_error {
 public:
  /// `attribute` names the one at fault, if one is.
  explicit OpError(const std::string& message, std::string attribute = {})
      : std::runtime_error(message), attribute_(std::move(attribute)) {}

  const std::string& attribute() const { return attribute_; }

 private:
  std::string attribute_;
};

class Attributes {
 public:
  const std::vector<Attribute>& all() const { return all_; }
  bool has(std::string_view name) const;
  void set(Attribute attribute);

  /// These throw OpError for an attribute that is not there.
  std::int64_t integer(std::string_view name) const { return get(name).ints.at(0); }
  const Shape& integers(std::string_view name) const { return get(name).ints; }
  const std::string& text(std::string_view name) const { return get(name).text; }

 private:
  const Attribute& get(std::string_view name) const;

  std::vector<Attribute> all_;
};

/// An attribute that an operator takes.
struct AttributeRule {
  Attribute initial;  ///< Its name and type, and its default if it has one.
  bool has_default = false;
  std::int64_t least = INT32_MIN;
  std::int64_t most = INT32_MAX;
  Strings choices;

  static AttributeRule flag(const char* name, bool initial = false);
  static AttributeRule integers(const char* name, std::int64_t least);
  /// The first choice is the default.
  static AttributeRule choice(const char* name, Strings choices);
};

/// One use of an operator.
struct OpCall {
  DType dtype = DType::f32;
  Attributes attributes;
  std::vector<std::optional<TensorType>> inputs;

  const Shape& shape(std::size_t input) const;
  Arithmetic arithmetic() const { return Arithmetic(dtype); }
};

/// Works out the elements of one output from `first` on. It is asked block by block, so that no reference is ever in
/// memory whole.
using Reference = std::function<void(std::span<const Tensor> inputs, std::size_t first, std::span<Expected> block)>;

struct Output {
  TensorType type;
  Reference reference;
};

/// What a call must compute.
struct Computation {
  std::vector<Output> outputs;
  Attributes resolved;    ///< Every attribute, with a value that needs no further working out.
  std::string undefined;  ///< Why ONNX gives this call no result, if it does not.
};

struct Operator {
  std::string name;
  Strings inputs;
  std::size_t required_inputs = 1;
  std::vector<AttributeRule> attributes;
  /// Gets a call with its required inputs and its default attributes, and may set others. Throws OpError.
  std::function<Computation(OpCall& call)> define;

  /// Checks the call and works out its shapes. Throws OpError.
  Computation bind(OpCall call) const;
};

const std::vector<Operator>& operators();
/// In any letter case; null for an unknown name.
const Operator* find_operator(std::string_view name);

}  // namespace conformance
