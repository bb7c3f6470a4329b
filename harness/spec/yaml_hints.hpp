#pragma once

#include <string_view>

#include "harness/spec/reader.hpp"

namespace conformance {

/// The parser's own complaint, with its likely cause and cure where the line shows a common slip.
Problem explain_syntax_error(std::string_view text, Problem problem);

}  // namespace conformance
