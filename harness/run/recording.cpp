#include "harness/run/recording.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "harness/results/results_file.hpp"

namespace conformance {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

CaseResult make_result(const PlannedCase& planned, Verdict verdict, double seconds, const Strings& repeat_arguments) {
  const CaseSpec& spec = planned.declared->spec;
  CaseResult result{.id = planned.id(),
                    .place = spec.place(spec.body),
                    .backend = planned.target.backend,
                    .device = planned.target.device,
                    .tags = planned.declared->tags,
                    .seconds = seconds,
                    .verdict = std::move(verdict)};
  if (is_red(result.verdict.outcome)) {
    result.repeat = fmt::format("conformance run {} --case {}", shell_quote(spec.file), shell_quote(result.id.text()));
    for (const std::string& argument : repeat_arguments) result.repeat += ' ' + shell_quote(argument);
  }
  return result;
}

/// The case of its own with which `--require` fails a run.
std::optional<CaseResult> judge_required(const std::string& backend, const BackendSurvey& survey, const Tally& cases) {
  CaseResult result{.id = {"conformance", "--require " + backend}, .backend = backend};
  if (survey.state != BackendState::ready) {
    result.verdict = Verdict::error(Cause::broken_backend, fmt::format("{} is required, but {}: {}", backend,
                                                                       name_of(survey.state), survey.reason));
  } else if (cases.total() > 0 && cases[Outcome::skipped] == cases.total()) {
    result.verdict = Verdict::failed(fmt::format("{} is required, but every one of its cases was skipped", backend));
  } else {
    return std::nullopt;
  }
  return result;
}

}  // namespace

Record run_and_record(const Setup& setup, Engine& engine, const Plan& plan, const RecordingOptions& options,
                      const std::vector<Reporter*>& reporters) {
  const auto tell = [&](auto event, const auto&... arguments) {
    for (Reporter* reporter : reporters) (reporter->*event)(arguments...);
  };
  RunHeader header{options.release, options.label, utc_now(), options.seed};
  engine.read_facts_for(plan);
  header.machine = engine.machine();
  for (const PlannedCase& planned : plan) header.planned.push_back(planned.id());
  ResultsWriter writer(options.results_file, header);
  tell(&Reporter::run_started, std::exchange(header, {}));

  std::map<std::string, Tally> by_backend;
  const auto record = [&](const CaseResult& result) {
    writer.append(result);
    by_backend[result.backend].add(result);
    tell(&Reporter::case_ended, result);
  };
  engine.run(plan, {.started = [&](const PlannedCase& planned) { tell(&Reporter::case_started, planned.id()); },
                    .ended =
                        [&](const PlannedCase& planned, Verdict verdict, double seconds) {
                          record(make_result(planned, std::move(verdict), seconds, options.repeat_arguments));
                        },
                    .tick = [&] { tell(&Reporter::tick); }});
  for (const std::string& backend : setup.required) {
    if (const auto result = judge_required(backend, engine.survey().at(backend), by_backend[backend])) record(*result);
  }
  writer.finish();

  try {
    Record written = read_results(options.results_file);
    tell(&Reporter::run_ended, written);
    return written;
  } catch (const UsageError& error) {
    throw HarnessError(error.what());  // The file is this run's own, so its damage is not the user's mistake.
  }
}

}  // namespace conformance
