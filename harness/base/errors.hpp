#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace conformance {

/// The user's mistake, on the command line or in a file: the message says what to change.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The harness could not do its job.
class HarnessError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string errno_text(int code = errno) {
  return std::generic_category().message(code);
}

[[noreturn]] inline void throw_errno(const std::string& action) {
  const int code = errno;
  throw HarnessError("cannot " + action + ": " + errno_text(code));
}

}  // namespace conformance
