#include "reports/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/unicode.hpp"
#include "reports/wording.hpp"

namespace conformance {
namespace {

constexpr std::size_t most_rows = 25;

std::string section(std::string_view title, const Strings& rows, const Terminal& terminal) {
  if (rows.empty()) return "";
  std::string text = terminal.paint(Colour::bold, title) + '\n';
  for (std::size_t i = 0; i < std::min(rows.size(), most_rows); ++i) text += fmt::format("  {}\n", rows[i]);
  if (rows.size() > most_rows) text += fmt::format("  and {} more\n", rows.size() - most_rows);
  return text;
}

Strings backend_rows(const Machine& machine, const Strings& backends) {
  Strings rows;
  for (const std::string& name : backends) {
    const auto found = std::ranges::find(machine.backends, name, &BackendSummary::name);
    rows.push_back(one_line(fmt::format(
        "{:<12}{}", name, found != machine.backends.end() ? describe_backend(*found) : "not needed by these cases")));
  }
  return rows;
}

/// The commonest reason first.
Strings reason_rows(const Record& record, Outcome outcome) {
  std::map<std::string, std::size_t> counts;
  for (const CaseResult& result : record.results) {
    if (result.verdict.outcome == outcome) ++counts[result.verdict.message];
  }
  std::vector<std::pair<std::string, std::size_t>> ordered(counts.begin(), counts.end());
  std::ranges::stable_sort(ordered, [](const auto& left, const auto& right) { return left.second > right.second; });
  Strings rows;
  for (const auto& [reason, count] : ordered) rows.push_back(fmt::format("{:>5}  {}", count, one_line(reason)));
  return rows;
}

Strings red_rows(const Record& record, const Terminal& terminal) {
  Strings rows;
  std::size_t interrupted = 0;
  for (const CaseResult& result : record.results) {
    if (result.verdict.cause == Cause::interrupted) {
      ++interrupted;
    } else if (is_red(result.verdict.outcome)) {
      rows.push_back(outcome_label(result.verdict.outcome, terminal) + one_line(result.id.text()));
    }
  }
  if (interrupted > 0)
    rows.insert(rows.begin(), count_of(interrupted, "case") + " left unfinished, as the run was interrupted");
  return rows;
}

}  // namespace

std::string outcome_label(Outcome outcome, const Terminal& terminal) {
  switch (outcome) {
    case Outcome::passed:
      return terminal.paint(Colour::green, "PASS") + "  ";
    case Outcome::failed:
      return terminal.paint(Colour::red, "FAIL") + "  ";
    case Outcome::error:
      return terminal.paint(Colour::red, "ERROR") + ' ';
    case Outcome::skipped:
      return terminal.paint(Colour::yellow, "SKIP") + "  ";
    case Outcome::xfailed:
      break;
  }
  return terminal.paint(Colour::yellow, "XFAIL") + ' ';
}

std::string summarise(const Record& record, const Strings& backends, Duration elapsed, const Terminal& terminal) {
  const Tally tally(record.results);
  std::string verdict = terminal.paint(Colour::green, "PASSED");
  if (tally.red() > 0) verdict = terminal.paint(Colour::red, "FAILED");
  if (tally[Outcome::skipped] == tally.total())
    verdict = terminal.paint(Colour::yellow, "NOTHING CHECKED, every case was skipped");
  return section("Back ends", backend_rows(record.header.machine, backends), terminal) +
         section("Skipped", reason_rows(record, Outcome::skipped), terminal) +
         section("Known faults", reason_rows(record, Outcome::xfailed), terminal) +
         section("Failures and errors", red_rows(record, terminal), terminal) +
         fmt::format("\n{}: {} in {:.1f}s\n", verdict, describe_tally(tally), to_seconds(elapsed));
}

}  // namespace conformance
