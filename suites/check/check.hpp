#pragma once

#include <memory>

#include "harness/plan/kind.hpp"

namespace conformance {

/// `check`: holds facts to matchers, the facts of the user's own `probe` among them.
std::unique_ptr<Kind> make_check_kind();

}  // namespace conformance
