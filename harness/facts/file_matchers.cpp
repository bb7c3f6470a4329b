#include "harness/facts/file_matchers.hpp"

#include <fmt/core.h>

namespace conformance {

std::optional<Path> read_file_name(const Node& node, std::string_view what, const ReadContext& context) {
  const auto name = context.reader.filled_text(node, what);
  if (!name) return std::nullopt;
  Path path = context.folder / *name;
  std::error_code ignored;
  if (Path(*name).is_absolute() || std::filesystem::is_regular_file(path, ignored)) return path;
  context.reader.error(node, fmt::format("there is no file {}", path.string()));
  return std::nullopt;
}

std::function<Judgement(const std::string&)> read_missing(const Node& map, Reader& reader) {
  const bool skips = reader.choice(map["missing"], "value for missing", {"fail", "skip"}) == "skip";
  return [skips](const std::string& what_is_missing) -> Judgement {
    if (skips) return Judgement::decided_as(Verdict::skipped(Cause::unavailable, what_is_missing));
    return {Judgement::Result::incomparable, "a value to compare with, but " + what_is_missing};
  };
}

}  // namespace conformance
