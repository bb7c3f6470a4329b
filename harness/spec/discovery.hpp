#pragma once

#include <vector>

#include "harness/base/files.hpp"

namespace conformance {

/// The spec files that `paths` name or hold, each once and in a fixed order. A search leaves out folders named `data`
/// and names that start with `.` or `_`. Throws UsageError for a path that is missing, unreadable or holds no spec.
std::vector<Path> find_spec_files(const std::vector<Path>& paths);

}  // namespace conformance
