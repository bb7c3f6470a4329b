#include <fmt/core.h>

#include "harness/base/errors.hpp"
#include "harness/base/json.hpp"
#include "harness/pins/pin.hpp"

namespace conformance {

Pins read_version_json(const PinFile& file, const PinQuery& query) {
  Json root;
  try {
    root = Json::parse(file.text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} is not valid JSON: {}", file.path.string(), error.what()));
  }
  Pins pins;
  for (std::size_t i = 0; i < root.keys().size(); ++i) {
    const std::string& key = root.keys()[i];
    const std::string& text = root.items()[i]["version"].text();
    if (Package::named(key).library != query.library || text.empty()) continue;
    const std::size_t line = file.line_at(file.text.find("\"version\"", file.text.find('"' + key + '"')));
    const auto version = Version::parse_strictly(text);
    if (!version) file.fail(line, fmt::format("cannot read '{}' as the version of {}", text, key));
    // The third part of the toolkit's own version is sometimes a date.
    pins.push_back({{(key == "cuda" ? version->first(2) : *version).text()}, file.path, line});
  }
  return pins;
}

}  // namespace conformance
