#pragma once

#include <conformance/backend.h>

#include <optional>
#include <string>
#include <string_view>

namespace conformance::opencl {

/// The kernel's `function` argument for an operator, if OpenCL C has it.
std::optional<int> function_number(std::string_view op);

/// One kernel, `apply`, for all the functions and every shape, since a driver takes about a second for each new kernel.
/// Its arguments: the two inputs, the output, the layout, the elements of guard before each tensor, and `function`.
/// The layout is the element count, the rank, and for each axis from the last, its extent and the two inputs' strides.
std::string kernel_source(conformance_dtype dtype);

}  // namespace conformance::opencl
