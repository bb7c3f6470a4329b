#pragma once

#include <string>

#include "harness/base/files.hpp"
#include "harness/results/reporter.hpp"

namespace conformance {

/// Valid against the schema that Jenkins checks, whatever bytes the record holds.
/// `folder` is that of the reports, as the dashboard must find attachments in it.
std::string to_junit(const Record& record, const Path& folder);

class JunitReporter final : public Reporter {
 public:
  explicit JunitReporter(Path file) : file_(std::move(file)) {}

  void run_ended(const Record& record) override { replace_file(file_, to_junit(record, file_.parent_path())); }

 private:
  Path file_;
};

}  // namespace conformance
