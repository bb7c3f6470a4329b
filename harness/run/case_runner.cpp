#include "harness/run/case_runner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/plan/xfail.hpp"
#include "harness/run/attachments.hpp"

namespace conformance {
namespace {

/// In `requires`, a fact that is not there is no failure: it skips the case, unless something is broken.
Verdict as_requirement(Verdict verdict) {
  if (verdict.outcome == Outcome::failed) {
    verdict.outcome = Outcome::skipped;
    verdict.cause = Cause::unavailable;
  }
  return verdict;
}

Verdict judge_requirement(const Expectation& requirement, CaseContext& context) {
  const FactLookup strict_lookup = [&](const FactInfo& info) {
    Fact fact = context.fact(info);
    if (fact.is_faulty || fact.availability == Availability::broken) {
      fact.availability = Availability::unread;
    }
    return fact;
  };
  const Fact fact = strict_lookup(requirement.subject);
  const Judgement judgement = requirement.matcher(fact, strict_lookup);
  if (judgement.holds()) return Verdict::passed();
  if (judgement.result == Judgement::Result::undecided) return as_requirement(judgement.verdict);
  if (!fact.is_known()) return as_requirement(fact.verdict_without());
  Verdict verdict = Verdict::skipped(
      Cause::not_applicable,
      fmt::format("requires {} to be {}, but it is {}", fact.info.name, judgement.expected, fact.shown()));
  verdict.details = fact.notes;
  return verdict;
}

std::vector<Verdict> judge_requirements(CaseContext& context) {
  std::vector<Verdict> verdicts;
  const auto read_map = [](const Node& map, const ReadContext& reading) {
    return read_expectations(map, "requires", reading);
  };
  for (const Node& map : context.spec().requirements) {
    try {
      for (const Expectation& requirement : context.read(map, read_map, Scope::machine)) {
        verdicts.push_back(judge_requirement(requirement, context));
      }
    } catch (const CaseEnded& ended) {
      verdicts.push_back(as_requirement(ended.verdict()));
    }
  }
  return verdicts;
}

/// Why the case does not run, if it does not.
std::optional<Verdict> find_obstacle(CaseContext& context) {
  if (const std::string& reason = context.spec().variant.skip; !reason.empty())
    return Verdict::skipped(Cause::unavailable, reason);
  if (const Node reason = context.spec().body["skip"]) {
    const auto read_text = [](const Node& filled, const ReadContext&) { return filled.text(); };
    return Verdict::skipped(Cause::not_applicable, context.read(reason, read_text, Scope::machine));
  }
  std::vector<Verdict> verdicts = judge_requirements(context);
  // A case that is not meant for this machine has nothing to say about it, even where it is broken.
  const auto not_meant = std::ranges::find(verdicts, Cause::not_applicable, &Verdict::cause);
  if (not_meant != verdicts.end()) return *not_meant;
  if (auto verdict = context.target().needs_device ? context.verdict_without_device() : std::nullopt) return verdict;
  std::erase_if(verdicts, [](const Verdict& verdict) { return verdict.outcome == Outcome::passed; });
  if (verdicts.empty()) return std::nullopt;
  return gravest(std::move(verdicts));
}

Verdict run_kind(const Kind& kind, CaseContext& context) {
  try {
    return kind.run(context);
  } catch (const CaseEnded& ended) {
    return ended.verdict();
  }
}

}  // namespace

Verdict run_case(const Setup& setup, const CaseRequest& request, const Deadline& deadline, const Path& scratch) {
  CaseContext context(setup, request, deadline, scratch);
  try {
    if (auto obstacle = find_obstacle(context)) return *obstacle;
    context.enter_environment();
    const std::vector<Xfail> xfails = context.read(request.spec.body["xfail"], read_xfails, Scope::when);
    // After a timeout there would be no time left to read these.
    for (const Xfail& xfail : xfails) {
      for (const Expectation& condition : xfail.when)
        condition.matcher(context.fact(condition.subject), context.lookup());
    }
    Verdict verdict = apply_xfails(xfails, context.lookup(), run_kind(setup.kind(request.spec.kind), context));
    keep_attachments(verdict, request.id, setup.out);
    return verdict;
  } catch (const CaseEnded& ended) {
    return ended.verdict();
  }
}

}  // namespace conformance
