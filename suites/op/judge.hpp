#pragma once

#include "harness/results/verdict.hpp"
#include "suites/op/arena.hpp"
#include "suites/op/op_case.hpp"

namespace conformance {

/// The verdict on the shapes that a back end gave, and on its use of the arena.
Verdict judge_conduct(const OpCase& op_case, const Arena& arena, const WorkerAnswer& answer);

/// The verdict on the numbers. For a failure, the tensors are saved in `folder` and attached.
Verdict judge_values(const OpCase& op_case, const Arena& arena, const Path& folder);

}  // namespace conformance
