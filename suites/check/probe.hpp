#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "harness/facts/fact.hpp"

namespace conformance {

/// What can be told of `probe.KEY` from its name, or nothing for any other name.
std::optional<FactInfo> describe_probe_fact(const std::string& name);

/// The entries of the JSON object on the last line of a probe's output. Nested objects give dotted keys.
class ProbeFacts {
 public:
  /// Throws UsageError where there is no such object.
  explicit ProbeFacts(std::string_view output);

  Fact operator()(const FactInfo& info) const;

 private:
  std::map<std::string, Fact> facts_;
};

}  // namespace conformance
