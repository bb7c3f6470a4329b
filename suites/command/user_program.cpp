#include "suites/command/user_program.hpp"

#include <fmt/core.h>

#include "harness/base/unicode.hpp"

namespace conformance {

UserProgram read_user_program(const Node& body, std::string_view key, Reader& reader) {
  UserProgram program{.skip_exit_code = reader.integer(body["skip_exit_code"], "skip_exit_code", 1, 255)};
  const Node node = body[key];
  if (node.is_list()) {
    if (!reader.is_filled_list(node, key)) return program;
    reader.filled_text(node.items().front(), "the program");
    for (const Node& item : node.items()) {
      if (item.is_null()) reader.error(item, "an argument is empty or null; quote it to pass it as text");
      if (!item.is_null()) program.argv.push_back(reader.text(item, "an argument").value_or(""));
    }
  } else if (node.is_scalar() && !node.is_as_written()) {
    reader.error(node,
                 fmt::format("a {} that is a string goes to the shell, so it may not hold ${{{{ }}}}; write it as a "
                             "list, or pass the value through env",
                             key));
  } else if (const auto script = reader.filled_text(node, key)) {
    program.argv = {"/bin/sh", "-c", *script};
    program.through_shell = true;
  }
  return program;
}

std::optional<Verdict> UserProgram::judge_ending(const ProgramResult& result) const {
  if (!result.exited()) return result.as_error(through_shell ? "the command" : fmt::format("'{}'", argv.at(0)));
  if (result.code != skip_exit_code) return std::nullopt;
  const std::string_view said = last_line(trim(result.err).empty() ? result.out : result.err);
  const std::string why = said.empty() ? "" : ": " + keep_start(said, 200);
  return result.with_output(Verdict::skipped(
      Cause::unavailable, fmt::format("the program skipped itself with exit code {}{}", result.code, why)));
}

}  // namespace conformance
