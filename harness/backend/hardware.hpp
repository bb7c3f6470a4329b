#pragma once

#include <optional>
#include <string>

#include "harness/backend/manifest.hpp"

namespace conformance {

/// The file that shows such hardware to be present and meant for this process, if there is one under `root`.
std::optional<std::string> find_hardware(const HardwareSigns& signs, const std::string& root = "");

}  // namespace conformance
