#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/wiring.hpp"
#include "harness/facts/host.hpp"
#include "harness/results/output_folder.hpp"
#include "harness/run/recording.hpp"
#include "harness/spec/diagnostic.hpp"
#include "reports/console.hpp"
#include "reports/junit.hpp"

namespace conformance {
namespace {

/// The options that bear on a single case's outcome.
Strings repeat_arguments(const Options& options) {
  Strings arguments;
  const auto add = [&](const char* name, const std::string& value) {
    arguments.insert(arguments.end(), {name, value});
  };
  if (options.seed != 0) add("--seed", std::to_string(options.seed));
  if (options.timeout) add("--timeout", format_duration(*options.timeout));
  if (options.tensor_bytes) add("--max-tensor-memory", std::to_string(*options.tensor_bytes));
  for (const std::string& backend : options.required) add("--require", backend);
  for (const std::string& folder : options.library_paths) add("--library-path", folder);
  for (const std::string& folder : options.python_environments) add("--python-env", folder);
  return arguments;
}

/// A run that never started, as a dashboard should see it: red, and saying why.
Record record_of_refusal(const UsageError& error) {
  Record record;
  const auto add = [&](const std::string& name, const std::string& message, Strings details) {
    record.results.push_back(
        {.id = {"conformance", name}, .verdict = {Outcome::error, Cause::bad_case, message, std::move(details)}});
  };
  const auto* invalid = dynamic_cast<const SpecError*>(&error);
  if (invalid == nullptr) {
    add("nothing ran", error.what(), {});
    return record;
  }
  for (const Diagnostic& diagnostic : invalid->diagnostics()) {
    add(fmt::format("spec error {} at {}", record.results.size() + 1, diagnostic.place()),
        fmt::format("{}: error: {}", diagnostic.place(), diagnostic.message), {diagnostic.excerpt});
  }
  return record;
}

}  // namespace

int run_command(const Options& options) {
  const OutputFolder out(options.out);
  JunitReporter junit(out.claim("junit.xml"));
  const RecordingOptions recording{out.claim("results.jsonl"), CONFORMANCE_RELEASE,
                                   options.label.empty() ? read_host_facts().at("host.name") : options.label,
                                   options.seed, repeat_arguments(options)};
  try {
    Harness harness(options);
    ConsoleReporter console(std::bind_front(say, STDOUT_FILENO),
                            Terminal::detect(STDOUT_FILENO, harness.setup.environment),
                            harness.setup.registry.backend_names());
    const Record record =
        run_and_record(harness.setup, harness.engine, harness.plan(options), recording, {&junit, &console});
    say(STDOUT_FILENO, fmt::format("Reports are in {}\n", options.out.string()));
    const ExitCode code = Tally(record.results).red() > 0 ? ExitCode::failed : ExitCode::ok;
    return harness.interrupted_exit_code().value_or(static_cast<int>(code));
  } catch (const UsageError& error) {
    junit.run_ended(record_of_refusal(error));
    throw;
  }
}

}  // namespace conformance
