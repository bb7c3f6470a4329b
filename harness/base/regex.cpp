#include "harness/base/regex.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "harness/base/errors.hpp"

namespace conformance {

Regex::Regex(const std::string& pattern) : compiled_(std::make_shared<const RE2>(pattern, RE2::Quiet)) {
  if (!compiled_->ok()) throw UsageError(fmt::format("'{}' is not an RE2 pattern: {}", pattern, compiled_->error()));
}

bool Regex::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace conformance
