#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "harness/base/text.hpp"

namespace conformance {

struct SpawnRequest {
  std::string executable;
  Strings arguments;  ///< From the program's own name on.
  Strings environment;
  std::string directory;  ///< Empty for this process's own.
  /// What become the child's descriptors 0, 1, 2 and so on.
  std::vector<int> descriptors;
};

/// Starts a program in a process group of its own, with every signal unblocked and at its default.
/// The caller waits for it. Throws std::system_error where it cannot start.
pid_t spawn(SpawnRequest request);

}  // namespace conformance
