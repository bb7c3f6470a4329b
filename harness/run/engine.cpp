#include "harness/run/engine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/wire.hpp"
#include "harness/run/case_runner.hpp"

namespace conformance {
namespace {

/// A short `--timeout` is meant for the cases, and must not make a healthy driver look hung.
constexpr Duration least_time_for_facts = std::chrono::seconds(10);

enum class JobType : std::uint8_t { read_facts, run_case };

std::string do_job(const Setup& setup, std::string_view bytes, const Deadline& deadline, const Path& scratch) {
  wire::Reader request(bytes);
  if (request.next<JobType>() == JobType::run_case) {
    return wire::encode(run_case(setup, request.next<CaseRequest>(), deadline, scratch));
  }
  const Manifest& backend = setup.registry.backend(request.next<std::string>());
  Launch launch{setup.libraries.for_worker(setup.environment), {}, deadline};
  launch.environment.set("TMPDIR", scratch.string());
  return wire::encode(setup.worker.read_facts(backend, request.next<std::string>(), launch));
}

Verdict verdict_of(JobEnd& end) {
  Verdict verdict = end.answer ? wire::decode<Verdict>(*end.answer) : std::move(end.failure);
  if (end.survivors.empty()) return verdict;
  Strings pids;
  for (const pid_t pid : end.survivors) pids.push_back(std::to_string(pid));
  const std::string message = "SIGKILL did not end process " + join(pids, ", ") + ", which may be stuck in a driver";
  return gravest({Verdict::error(Cause::broken_backend, message), std::move(verdict)});
}

}  // namespace

Engine::Engine(const Setup& setup, std::size_t jobs, Duration timeout)
    : setup_(setup), timeout_(timeout), pool_(jobs, std::bind_front(do_job, std::cref(setup))) {}

Plan Engine::plan(const std::deque<DeclaredCase>& cases, const Selection& selection) {
  const Plan preselected = preselect(cases, selection, setup_.registry);
  std::set<std::string> backends = setup_.required;
  for (const PlannedCase& planned : preselected) backends.merge(backends_of(planned, setup_.registry));
  probe(backends);
  return spread_over_devices(preselected, selection, survey_, setup_.registry);
}

void Engine::read_facts_for(const Plan& plan) {
  std::set<FactGroup> groups;
  for (const PlannedCase& planned : plan) groups.merge(fact_groups_of(planned, setup_.registry));
  read_groups(groups);
}

void Engine::read_all_facts() {
  std::set<std::string> backends;
  std::set<FactGroup> groups;
  for (const Manifest& backend : setup_.registry.backends()) {
    backends.insert(backend.name);
    for (const FactInfo& fact : backend.facts) groups.emplace(backend.name, fact.group);
  }
  probe(backends);
  read_groups(groups);
}

void Engine::probe(const std::set<std::string>& backends) {
  std::vector<FactGroup> groups;
  groups.reserve(backends.size());
  for (const std::string& backend : backends) groups.emplace_back(backend, probe_group);
  ask_workers(groups, [&](const FactGroup& group, WorkerResult result) {
    survey_[group.first] = judge_probe(setup_.registry.backend(group.first), std::move(result), setup_.environment);
  });
}

void Engine::read_groups(const std::set<FactGroup>& wanted) {
  std::vector<FactGroup> groups;
  for (const FactGroup& group : wanted) {
    const BackendSurvey& backend = survey_.at(group.first);
    const bool is_of_devices = std::ranges::all_of(
        setup_.registry.backend(group.first).facts,
        [&](const FactInfo& fact) { return fact.group != group.second || is_per_device_fact(fact.name); });
    if (!backend.groups.contains(group.second) && (!is_of_devices || backend.device_count() > 0))
      groups.push_back(group);
  }
  ask_workers(groups, [&](const FactGroup& group, WorkerResult result) {
    survey_.at(group.first).groups[group.second] = std::move(result);
  });
}

void Engine::ask_workers(const std::vector<FactGroup>& groups,
                         const std::function<void(const FactGroup&, WorkerResult)>& take) {
  const auto start = [&](std::size_t index) {
    return Job{wire::encode(JobType::read_facts, groups[index].first, groups[index].second),
               std::max(timeout_, least_time_for_facts)};
  };
  const auto finish = [&](std::size_t index, JobEnd end) {
    take(groups[index],
         end.answer ? wire::decode<WorkerResult>(*end.answer) : WorkerResult{{}, std::move(end.failure)});
  };
  pool_.run({groups.size(), start, finish});
}

void Engine::run(const Plan& plan, const RunObserver& observer) {
  const auto start = [&](std::size_t index) {
    const PlannedCase& planned = plan[index];
    observer.started(planned);
    CaseRequest request{planned.id().text(), planned.declared->spec, planned.target};
    for (const std::string& backend : backends_of(planned, setup_.registry))
      request.survey[backend] = survey_.at(backend);
    return Job{wire::encode(JobType::run_case, request), planned.declared->timeout.value_or(timeout_)};
  };
  const auto finish = [&](std::size_t index, JobEnd end) { observer.ended(plan[index], verdict_of(end), end.seconds); };
  pool_.run({plan.size(), start, finish, observer.tick});
}

}  // namespace conformance
