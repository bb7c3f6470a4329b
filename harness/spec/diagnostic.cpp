#include "harness/spec/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/unicode.hpp"

namespace conformance {
namespace {

/// Generated specs have lines of megabytes, so only this much shows on each side of the caret.
constexpr std::size_t context_bytes = 100;
constexpr std::size_t longest_message = 1000;

std::string shown(std::string_view source) {
  std::string text = printable(source);
  std::ranges::replace(text, '\t', ' ');
  return text;
}

std::string excerpt(std::string_view line, std::size_t offset) {
  if (trim(line).empty()) return "";
  const std::size_t start = offset > context_bytes ? offset - context_bytes : 0;
  const std::string before = (start > 0 ? "..." : "") + shown(line.substr(start, offset - start));
  const std::string after = shown(keep_start(line.substr(offset), context_bytes));
  return fmt::format("  {}{}\n  {}^", before, after, std::string(count_characters(before), ' '));
}

std::string render_all(const std::vector<Diagnostic>& diagnostics) {
  Strings rendered;
  for (const Diagnostic& diagnostic : diagnostics) rendered.push_back(diagnostic.render());
  return join(rendered, "\n");
}

}  // namespace

std::string Diagnostic::place() const {
  return fmt::format("{}:{}:{}", one_line(file), line, column);
}

std::string Diagnostic::render() const {
  return fmt::format("{}: error: {}{}{}", place(), message, excerpt.empty() ? "" : "\n", excerpt);
}

std::vector<Diagnostic> diagnose(const std::string& file, std::string_view source,
                                 const std::vector<Problem>& problems) {
  if (problems.empty()) return {};
  const std::vector<std::string_view> lines = split(source, '\n');
  std::vector<Diagnostic> diagnostics;
  for (const auto& [mark, message] : problems) {
    const std::size_t number = std::min<std::size_t>(mark.line, lines.size());
    const std::string_view line = lines[number - 1];
    const std::size_t offset = std::min<std::size_t>(mark.column - 1, line.size());
    diagnostics.push_back({file, number, count_characters(line.substr(0, offset)) + 1,
                           one_line(keep_start(message, longest_message)), excerpt(line, offset)});
  }
  return diagnostics;
}

SpecError::SpecError(std::vector<Diagnostic> diagnostics)
    : UsageError(render_all(diagnostics)), diagnostics_(std::move(diagnostics)) {}

}  // namespace conformance
