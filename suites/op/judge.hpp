#pragma once

#include "harness/results/verdict.hpp"
#include "suites/op/arena.hpp"
#include "suites/op/op_case.hpp"

namespace conformance {

/// The verdict on what a back end left in the arena, having said that it ran the op.
Verdict judge_outputs(const OpCase& op_case, const Arena& arena, const WorkerAnswer& answer);

}  // namespace conformance
