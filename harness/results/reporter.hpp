#pragma once

#include "harness/results/record.hpp"

namespace conformance {

/// Follows a run. A writer of a file needs only `run_ended`, which gets the record as read back from disk.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void run_started(const RunHeader& /*header*/) {}
  virtual void case_started(const CaseId& /*id*/) {}
  virtual void case_ended(const CaseResult& /*result*/) {}
  /// Called a few times a second while cases run.
  virtual void tick() {}
  virtual void run_ended(const Record& record) = 0;
};

}  // namespace conformance
