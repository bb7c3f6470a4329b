#pragma once

#include <string>

#include "harness/base/files.hpp"
#include "harness/results/reporter.hpp"

namespace conformance {

/// Valid against the schema that Jenkins checks, whatever bytes the record holds.
std::string to_junit(const Record& record);

class JunitReporter final : public Reporter {
 public:
  explicit JunitReporter(Path file) : file_(std::move(file)) {}

  void run_ended(const Record& record) override { replace_file(file_, to_junit(record)); }

 private:
  Path file_;
};

}  // namespace conformance
