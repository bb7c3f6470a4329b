// The commands that look and run no case.
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/wiring.hpp"
#include "harness/results/results_file.hpp"
#include "reports/facts_text.hpp"

namespace conformance {

int list_command(const Options& options) {
  Harness harness(options);
  std::string ids;
  for (const PlannedCase& planned : harness.plan(options)) ids += planned.id().text() + '\n';
  if (const auto code = harness.interrupted_exit_code()) return *code;
  print(ids);
  return static_cast<int>(ExitCode::ok);
}

int facts_command(const Options& options) {
  Harness harness(options);
  harness.engine.read_all_facts();
  if (const auto code = harness.interrupted_exit_code()) return *code;
  const Machine machine = describe_machine(harness.engine.survey(), harness.setup.registry);
  print(options.json ? to_json(machine).dump() + '\n' : format_facts(machine));
  return static_cast<int>(ExitCode::ok);
}

}  // namespace conformance
