// Python's requirement strings, which most of the pin formats hold.
#pragma once

#include "harness/pins/pin.hpp"

namespace conformance {

/// Adds the pin of one requirement, such as `nvidia-cudnn-cu12>=9.8,<10 ; sys_platform == 'linux'`, if it is for the
/// query's library and system.
void add_requirement(std::string_view requirement, const PinFile& file, std::size_t line, const PinQuery& query,
                     Pins& pins);

/// As `add_requirement`, for a line of a requirements file, which may have options or name another file.
void add_pip_line(std::string_view text, const PinFile& file, std::size_t line, const PinQuery& query, Pins& pins);

/// One comparison as a matcher. In pip and conda `==9.10` is 9.10.0 alone, where a matcher would take any 9.10.
std::string clause_for(const std::string& sign, const Version& version, bool has_wildcard);

/// Whether an environment marker can hold on the query's system. What it asks of Python itself is taken to.
/// Throws UsageError for one that is malformed.
bool marker_can_hold(std::string_view marker, const PinQuery& query);

}  // namespace conformance
