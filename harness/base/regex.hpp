#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace conformance {

/// A pattern in RE2's syntax, which searches in linear time.
class Regex {
 public:
  /// Throws UsageError for a bad pattern.
  explicit Regex(const std::string& pattern);

  bool found_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace conformance
