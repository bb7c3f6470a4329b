#pragma once

#include <conformance/backend.h>

#include <cstdint>
#include <string>
#include <vector>

namespace conformance::sdk {

using Integers = std::vector<std::int64_t>;

Integers shape_of(const conformance_tensor& tensor);
std::string name_of(conformance_dtype dtype);
std::size_t size_of(conformance_dtype dtype);
/// As `[2, 3]`.
std::string list_of(const Integers& values);

std::int64_t product_of(const Integers& extents);
/// With leading axes of 1, as broadcasting adds them.
Integers with_rank(Integers shape, std::size_t rank);
/// Row-major, in elements.
Integers dense_strides(const Integers& shape);
/// For each axis of `target`; 0 where the tensor repeats.
Integers broadcast_strides(const Integers& shape, const Integers& target);

/// For an input that a library takes as a parameter, such as a limit.
double first_value_of(const conformance_tensor& tensor);
/// Copies elements, and computes nothing.
void broadcast_into(const conformance_tensor& from, const conformance_tensor& to);

}  // namespace conformance::sdk
