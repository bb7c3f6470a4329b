#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/base/errors.hpp"
#include "harness/spec/reader.hpp"

namespace conformance {

/// A mistake in a file, ready to show.
struct Diagnostic {
  std::string file;
  std::size_t line = 1;
  std::size_t column = 1;  ///< In characters.
  std::string message;
  std::string excerpt;  ///< The source line over a caret, or empty.

  /// `FILE:LINE:COLUMN`
  std::string place() const;
  /// `FILE:LINE:COLUMN: error: MESSAGE`, then the excerpt.
  std::string render() const;
};

/// Gives each problem its file and source line.
std::vector<Diagnostic> diagnose(const std::string& file, std::string_view source,
                                 const std::vector<Problem>& problems);

/// Every mistake that was found; `what()` renders them all.
class SpecError : public UsageError {
 public:
  explicit SpecError(std::vector<Diagnostic> diagnostics);

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace conformance
