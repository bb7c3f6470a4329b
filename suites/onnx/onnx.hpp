#pragma once

#include <memory>

#include "harness/plan/kind.hpp"
#include "suites/op/run_settings.hpp"

namespace conformance {

/// `onnx`: makes an op case of each of ONNX's test folders, held to its stored outputs.
std::unique_ptr<Kind> make_onnx_kind(OpOptions options);

}  // namespace conformance
