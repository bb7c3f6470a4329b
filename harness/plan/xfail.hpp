#pragma once

#include <string>
#include <vector>

#include "harness/facts/expectation.hpp"

namespace conformance {

/// A known fault.
struct Xfail {
  std::string reason;
  std::vector<Expectation> when;
  bool strict = true;
  bool crash = false;
};

std::vector<Xfail> read_xfails(const Node& node, const ReadContext& context);

/// The verdict once the entries whose `when` holds have had their say.
Verdict apply_xfails(const std::vector<Xfail>& xfails, const FactLookup& lookup, Verdict verdict);

}  // namespace conformance
