#include "reports/junit.hpp"

#include <fmt/core.h>
#include <tinyxml2.h>

#include "harness/base/unicode.hpp"
#include "reports/wording.hpp"

namespace conformance {
namespace {

/// An element that is open for as long as this lives. tinyxml2 would write bytes that XML forbids, so every string is
/// cleaned here.
class Element {
 public:
  Element(tinyxml2::XMLPrinter& printer, const char* name) : printer_(printer) { printer.OpenElement(name); }
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  ~Element() { printer_.CloseElement(); }

  Element child(const char* name) const { return {printer_, name}; }
  const Element& set(const char* name, std::string_view value) const {
    printer_.PushAttribute(name, one_line(value).c_str());
    return *this;
  }
  const Element& set(const char* name, std::size_t count) const { return set(name, std::to_string(count)); }
  const Element& set_time(double seconds) const { return set("time", fmt::format("{:.3f}", seconds)); }
  const Element& set_counts(const Tally& tally) const {
    return set("tests", tally.total())
        .set("failures", tally[Outcome::failed])
        .set("errors", tally[Outcome::error])
        .set_time(tally.seconds());
  }
  void text(std::string_view content) const { printer_.PushText(printable(content).c_str()); }

 private:
  tinyxml2::XMLPrinter& printer_;
};

void write_properties(const Element& suite, const RunHeader& header) {
  const Element properties = suite.child("properties");
  const auto add = [&](const std::string& name, const std::string& value) {
    properties.child("property").set("name", name).set("value", value);
  };
  add("seed", std::to_string(header.seed));
  for (const auto& [name, value] : header.machine.facts) add(name, value);
  for (const BackendSummary& backend : header.machine.backends) {
    add(backend.name, describe_backend(backend));
    for (std::size_t device = 0; device < backend.devices.size(); ++device) {
      for (const auto& [name, value] : backend.devices[device])
        add(fmt::format("{}:{} {}", backend.name, device, name), value);
    }
  }
}

const char* tag_of(Outcome outcome) {
  if (outcome == Outcome::failed) return "failure";
  return outcome == Outcome::error ? "error" : "skipped";
}

void write_case(const Element& suite, const CaseResult& result, const Path& folder) {
  const Verdict& verdict = result.verdict;
  const Element test = suite.child("testcase");
  test.set("classname", result.id.suite).set("name", result.id.name).set_time(result.seconds);
  Strings explanation = explain_result(result);
  std::string out = verdict.out;
  if (verdict.outcome != Outcome::passed) {
    if (is_red(verdict.outcome) && !result.place.empty()) explanation.push_back("at " + result.place);
    // Azure DevOps shows only the attribute, and GitLab only the text.
    test.child(tag_of(verdict.outcome))
        .set("type", verdict.outcome == Outcome::xfailed ? "xfail" : name_of(verdict.cause))
        .set("message", verdict.message)
        .text(join(explanation, "\n"));
  } else if (!explanation.empty()) {
    out = fmt::format("{}\n{}", join(explanation, "\n"), out);
  }
  for (const std::string& file : verdict.attachments)
    out += fmt::format("\n[[ATTACHMENT|{}]]\n", (folder / file).string());
  if (!out.empty()) test.child("system-out").text(out);
  if (!verdict.err.empty()) test.child("system-err").text(verdict.err);
}

void write_suite(const Element& root, const std::vector<const CaseResult*>& results, const RunHeader& header,
                 const Path& folder) {
  Tally tally;
  for (const CaseResult* result : results) tally.add(*result);
  const Element suite = root.child("testsuite");
  suite.set("name", results.front()->id.suite)
      .set_counts(tally)
      .set("skipped", tally[Outcome::skipped] + tally[Outcome::xfailed]);
  if (!header.started.empty()) {
    suite.set("timestamp", header.started).set("hostname", header.label);
    write_properties(suite, header);
  }
  for (const CaseResult* result : results) write_case(suite, *result, folder);
}

}  // namespace

std::string to_junit(const Record& record, const Path& folder) {
  std::map<std::string, std::size_t> positions;
  std::vector<std::vector<const CaseResult*>> suites;
  for (const CaseResult& result : record.results) {
    const auto [position, is_new] = positions.emplace(result.id.suite, suites.size());
    if (is_new) suites.emplace_back();
    suites[position->second].push_back(&result);
  }
  tinyxml2::XMLPrinter printer;
  printer.PushDeclaration(R"(xml version="1.0" encoding="UTF-8")");
  {
    const Element root(printer, "testsuites");
    root.set("name", "conformance").set_counts(Tally(record.results));
    for (const auto& results : suites) write_suite(root, results, record.header, folder);
  }
  return printer.CStr();
}

}  // namespace conformance
