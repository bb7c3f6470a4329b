#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "harness/backend/manifest.hpp"
#include "harness/backend/protocol.hpp"
#include "harness/process/program.hpp"

namespace conformance {

struct WorkerResult {
  /// Nothing where the worker crashed, hung or went without answering.
  std::optional<WorkerAnswer> answer;
  /// Has the worker's output in any case, and is an error that says why where there is no answer.
  Verdict failure;

  /// Null where the worker did not report the fact.
  const FactReading* find(int device, std::string_view name) const;
  /// The value, or "" where there is none.
  std::string value(int device, std::string_view name) const;
  /// Of a probe; 0 unless it succeeded.
  int device_count() const;

  static auto fields(auto& self) { return std::tie(self.answer, self.failure); }
};

/// Each call starts a fresh worker, the only place where a vendor's code runs.
class Worker {
 public:
  explicit Worker(Path program) : program_(std::move(program)) {}

  WorkerResult read_facts(const Manifest& backend, const std::string& group, const Launch& launch) const;
  WorkerResult run_op(const Manifest& backend, const OpRequest& op, int tensors_fd, const Launch& launch) const;

 private:
  WorkerResult call(const Manifest& backend, const WorkerRequest& request, int tensors_fd, const Launch& launch) const;

  Path program_;
};

}  // namespace conformance
