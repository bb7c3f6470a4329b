#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "harness/plan/case.hpp"
#include "harness/plan/setup.hpp"

namespace conformance {

constexpr std::uint64_t most_cases = 1'000'000;

/// The cases of the spec files, in order. Throws SpecError with the mistakes of all the files.
std::deque<DeclaredCase> load_specs(const Setup& setup, const std::vector<Path>& files);

}  // namespace conformance
