// The matchers that take their expectation from another file.
#pragma once

#include "harness/facts/matcher.hpp"

namespace conformance {

/// `{pin: FILE}`, with `package`, `cuda`, `os`, `pattern` and `missing`.
Matcher read_pin_matcher(const Node& map, const FactInfo& subject, const ReadContext& context);

/// `{golden: FILE}`, with `key` and `missing`.
Matcher read_golden_matcher(const Node& map, const FactInfo& subject, const ReadContext& context);

/// A file that a spec names. One at a relative path is part of the spec, and must be there when that is loaded.
std::optional<Path> read_file_name(const Node& node, std::string_view what, const ReadContext& context);

/// What follows when the file has nothing to say: a failure, or with `missing: skip` a skip.
std::function<Judgement(const std::string& what_is_missing)> read_missing(const Node& map, Reader& reader);

}  // namespace conformance
