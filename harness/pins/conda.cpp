#include <fmt/core.h>

#include "harness/base/regex.hpp"
#include "harness/pins/requirement.hpp"
#include "harness/spec/yaml.hpp"

namespace conformance {
namespace {

/// A bare version and one with a single `=` are both a prefix.
std::optional<std::string> to_matcher(std::string_view range) {
  static const Regex parts(R"(^(==?|!=|~=|<=?|>=?)?\s*(\S+?)(\.?\*)?$)");
  Strings clauses;
  for (const std::string_view piece : split(range, ',')) {
    const auto groups = parts.groups_in(trim(piece));
    const auto version = groups ? Version::parse_strictly(groups->at(1)) : std::nullopt;
    if (!version) return std::nullopt;
    const std::string& sign = groups->at(0);
    clauses.push_back(sign.size() < 2 && sign != "<" && sign != ">"
                          ? "==" + version->text()
                          : clause_for(sign, *version, !groups->at(2).empty()));
  }
  return join(clauses, ", ");
}

void add_conda_spec(const Node& spec, const PinFile& file, const PinQuery& query, Pins& pins) {
  // A channel, the name, the version, and a build after a `=` or a space.
  static const Regex parts(
      R"(^(?:\S*::)?([\w.-]+)\s*((?:[=!<>~]*\s*[\w.*+]+(?:\s*[,|]\s*[=!<>~]*\s*[\w.*+]+)*)?)(?:[= ]\s*\S+)?$)");
  static const Regex name_alone(R"(^(?:\S*::)?([\w.-]+))");
  const std::string_view text = trim(spec.text());
  const auto name = name_alone.groups_in(text);
  const Package package = Package::named(name ? name->at(0) : "");
  if (package.library != query.library) return;
  const auto groups = parts.groups_in(text);
  if (groups && (groups->at(1).empty() || groups->at(1) == "=*" || groups->at(1) == "*")) return;
  Pin pin{{}, file.path, spec.mark().line, package.cuda};
  const std::string ranges = groups ? groups->at(1) : "";
  for (const std::string_view range : split(ranges, '|')) {
    const auto matcher = to_matcher(range);
    if (!matcher) file.fail(pin.line, fmt::format("cannot read the version in '{}'", text));
    pin.alternatives.push_back(*matcher);
  }
  pins.push_back(std::move(pin));
}

}  // namespace

Pins read_conda_environment(const PinFile& file, const PinQuery& query) {
  Reader reader;
  const Node root = parse_yaml(file.text, reader);
  for (const auto& [mark, message] : reader.problems()) file.fail(mark.line, message);
  if (!root["dependencies"].is_list())
    file.fail(1, "this has no list of 'dependencies', as a conda environment does; give the pin a pattern");
  Pins pins;
  for (const Node& item : root["dependencies"].items()) {
    if (item.is_scalar()) add_conda_spec(item, file, query, pins);
    for (const Node& line : item["pip"].items()) add_pip_line(line.text(), file, line.mark().line, query, pins);
  }
  return pins;
}

}  // namespace conformance
