#include "suites/command/command.hpp"

#include <fmt/core.h>

#include <csignal>

#include "harness/facts/expectation.hpp"
#include "harness/process/signals.hpp"
#include "harness/run/case_context.hpp"
#include "suites/command/user_program.hpp"

namespace conformance {
namespace {

struct Command {
  UserProgram program;
  std::vector<Expectation> expectations;  ///< The exit code's comes first.
};

Command read_command(const Node& body, const ReadContext& context) {
  Command command{read_user_program(body, "command", context.reader)};
  const Node expect = body["expect"];
  context.reader.is_map_of(expect, "expect", {"exit_code", "stdout", "stderr"});
  const auto add = [&](const FactInfo& subject, const Node& node) {
    if (node) command.expectations.push_back({subject, read_matcher(node, subject, context)});
  };
  add({"the exit code", FactType::number}, expect["exit_code"] ? expect["exit_code"] : Node::literal("0", body.mark()));
  add({"stdout", FactType::any}, expect["stdout"]);
  add({"stderr", FactType::any}, expect["stderr"]);
  return command;
}

Fact observe(const FactInfo& subject, const ProgramResult& result) {
  constexpr int shell_signal_base = 128;
  if (subject.type == FactType::number) {
    Fact code{.info = subject, .text = std::to_string(result.code)};
    if (const int signal = result.code - shell_signal_base; signal > 0 && signal <= SIGSYS) {
      code.notes.push_back("that is how a shell reports " + describe_signal(signal));
    }
    return code;
  }
  std::string text = subject.name == "stdout" ? result.out : result.err;
  if (text.ends_with('\n')) text.pop_back();
  return {.info = subject, .text = std::move(text)};
}

/// A shell or `env` that could not find the program. Calling that a failure would let `xfail` excuse it.
bool is_missing_program(const ProgramResult& result) {
  constexpr int not_found = 127;
  return result.code == not_found && (contains(result.err, "not found") || contains(result.err, "No such file"));
}

class CommandKind final : public Kind {
 public:
  std::string key() const override { return "command"; }
  Strings companions() const override { return {"expect", "skip_exit_code"}; }
  DeviceUse device_use() const override { return DeviceUse::if_backend_named; }

  void validate(const Node& body, const KindVariant& /*variant*/, const ReadContext& context) const override {
    read_command(body, context);
  }

  Verdict run(CaseContext& context) const override {
    const Command command = context.read(context.own_keys(), read_command);
    const ProgramResult result = context.run_program(command.program.argv);
    if (auto verdict = command.program.judge_ending(result)) return *verdict;

    std::vector<Verdict> verdicts;
    for (const auto& [subject, matcher] : command.expectations) {
      const Fact fact = observe(subject, result);
      verdicts.push_back(to_verdict(fact, matcher(fact, context.lookup())));
    }
    if (verdicts.front().outcome == Outcome::failed && is_missing_program(result)) {
      return result.with_output(Verdict::error(Cause::missing_program, "a program was not found (exit code 127)"));
    }
    const Verdict verdict = gravest(std::move(verdicts));
    return result.with_output(verdict.outcome == Outcome::passed ? Verdict::passed() : verdict);
  }
};

}  // namespace

std::unique_ptr<Kind> make_command_kind() {
  return std::make_unique<CommandKind>();
}

}  // namespace conformance
