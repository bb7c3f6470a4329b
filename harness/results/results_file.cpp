#include "harness/results/results_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <unordered_map>

#include "harness/base/errors.hpp"
#include "harness/base/numbers.hpp"

namespace conformance {
namespace {

constexpr std::string_view format_name = "conformance-results";
constexpr std::int64_t format_version = 1;

template <class Enum>
Json name_json(Enum value) {
  return Json::string(std::string(name_of(value)));
}

template <class Enum, std::size_t size>
Enum parse_name(const Json& json, const std::array<std::string_view, size>& names) {
  const auto found = std::ranges::find(names, json.text());
  if (found == names.end()) throw UsageError(fmt::format("'{}' is not a known value", json.text()));
  return static_cast<Enum>(found - names.begin());
}

Json to_json(const FactValues& facts) {
  Json json = Json::object();
  for (const auto& [name, value] : facts) json.add(name, Json::string(value));
  return json;
}

FactValues parse_facts(const Json& json) {
  FactValues facts;
  for (std::size_t i = 0; i < json.keys().size(); ++i) facts[json.keys()[i]] = json.items()[i].text();
  return facts;
}

Json to_json(const CaseId& id) {
  Json json = Json::object();
  json.add("id", Json::string(id.text())).add("suite", Json::string(id.suite));
  return json;
}

CaseId parse_id(const Json& json) {
  const std::string& suite = json["suite"].text();
  if (!json["id"].text().starts_with(suite + '/')) throw UsageError("a case has no id, or one outside its suite");
  return {suite, json["id"].text().substr(suite.size() + 1)};
}

Json to_json(const RunHeader& header) {
  Json planned = Json::array();
  for (const CaseId& id : header.planned) planned.add(to_json(id));
  Json json = Json::object();
  json.add("format", Json::string(std::string(format_name)))
      .add("version", Json::integer(format_version))
      .add("release", Json::string(header.release))
      .add("label", Json::string(header.label))
      .add("started", Json::string(header.started))
      .add("seed", Json::number(std::to_string(header.seed)))
      .add("machine", to_json(header.machine))
      .add("planned", std::move(planned));
  return json;
}

Machine parse_machine(const Json& json) {
  Machine machine{parse_facts(json["facts"]), parse_facts(json["unavailable"]), {}, parse_facts(json["notes"])};
  for (const Json& backend : json["backends"].items()) {
    machine.backends.push_back({backend["name"].text(), parse_name<BackendState>(backend["state"], backend_state_names),
                                backend["reason"].text()});
    for (const Json& device : backend["devices"].items())
      machine.backends.back().devices.push_back(parse_facts(device));
  }
  return machine;
}

RunHeader parse_header(const Json& json) {
  if (json["format"].text() != format_name) throw UsageError("this is not the header of a results file");
  if (parse_integer(json["version"].text()) != format_version) {
    throw UsageError(fmt::format("format version {} needs a later release", json["version"].text()));
  }
  RunHeader header{json["release"].text(), json["label"].text(), json["started"].text(),
                   static_cast<std::uint64_t>(parse_quantity(json["seed"].text()).value_or(0)),
                   parse_machine(json["machine"])};
  for (const Json& id : json["planned"].items()) header.planned.push_back(parse_id(id));
  return header;
}

Json to_json(const CaseResult& result) {
  const Verdict& verdict = result.verdict;
  Json json = to_json(result.id);
  const auto add_text = [&](const char* key, const std::string& text) {
    if (!text.empty()) json.add(key, Json::string(text));
  };
  json.add("outcome", name_json(verdict.outcome)).add("seconds", Json::number(fmt::format("{:.6f}", result.seconds)));
  if (verdict.cause != Cause::none) json.add("cause", name_json(verdict.cause));
  add_text("message", verdict.message);
  if (!verdict.details.empty()) json.add("details", Json::strings(verdict.details));
  add_text("place", result.place);
  add_text("backend", result.backend);
  if (result.device) json.add("device", Json::integer(*result.device));
  if (!result.tags.empty()) json.add("tags", Json::strings(result.tags));
  add_text("repeat", result.repeat);
  add_text("stdout", verdict.out);
  add_text("stderr", verdict.err);
  if (!verdict.attachments.empty()) json.add("attachments", Json::strings(verdict.attachments));
  Json measures = Json::object();
  for (const auto& [name, value] : verdict.measures) measures.add(name, Json::real(value));
  if (!verdict.measures.empty()) json.add("measures", std::move(measures));
  return json;
}

CaseResult parse_result(const Json& json) {
  CaseResult result{.id = parse_id(json),
                    .place = json["place"].text(),
                    .backend = json["backend"].text(),
                    .tags = json["tags"].texts(),
                    .repeat = json["repeat"].text(),
                    .seconds = parse_real(json["seconds"].text()).value_or(0)};
  if (const auto device = parse_integer(json["device"].text())) result.device = static_cast<int>(*device);
  const bool has_cause = json["cause"].type() != Json::Type::null;
  result.verdict = {.outcome = parse_name<Outcome>(json["outcome"], outcome_names),
                    .cause = has_cause ? parse_name<Cause>(json["cause"], cause_names) : Cause::none,
                    .message = json["message"].text(),
                    .details = json["details"].texts(),
                    .out = json["stdout"].text(),
                    .err = json["stderr"].text(),
                    .attachments = json["attachments"].texts()};
  for (const auto& [name, text] : parse_facts(json["measures"])) {
    if (const auto value = parse_real(text)) result.verdict.measures[name] = *value;
  }
  return result;
}

/// Keeps the plan's order, and an error in the place of each case until its line turns up.
class RecordBuilder {
 public:
  explicit RecordBuilder(RunHeader header) : record_{std::move(header)} {
    for (const CaseId& id : record_.header.planned) {
      waiting_.emplace(id.text(), record_.results.size());
      record_.results.push_back(
          {.id = id, .verdict = Verdict::error(Cause::no_result, "the run ended before this case")});
    }
  }

  void add(CaseResult result) {
    const auto planned = waiting_.find(result.id.text());
    if (planned == waiting_.end()) {
      record_.results.push_back(std::move(result));
      return;
    }
    record_.results[planned->second] = std::move(result);
    waiting_.erase(planned);
  }

  Record take() { return std::move(record_); }

 private:
  Record record_;
  std::unordered_multimap<std::string, std::size_t> waiting_;
};

}  // namespace

Json to_json(const Machine& machine) {
  Json backends = Json::array();
  for (const BackendSummary& backend : machine.backends) {
    Json devices = Json::array();
    for (const FactValues& device : backend.devices) devices.add(to_json(device));
    backends.add(Json::object()
                     .add("name", Json::string(backend.name))
                     .add("state", name_json(backend.state))
                     .add("reason", Json::string(backend.reason))
                     .add("devices", std::move(devices)));
  }
  Json json = Json::object();
  json.add("facts", to_json(machine.facts))
      .add("unavailable", to_json(machine.unavailable))
      .add("notes", to_json(machine.notes))
      .add("backends", std::move(backends));
  return json;
}

ResultsWriter::ResultsWriter(Path path, const RunHeader& header)
    : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (!file_) throw_errno("write " + path_.string());
  write_line(to_json(header));
}

void ResultsWriter::append(const CaseResult& result) {
  write_line(to_json(result));
}

void ResultsWriter::finish() {
  if (fsync(file_.get()) != 0) throw_errno("write " + path_.string());
}

void ResultsWriter::write_line(const Json& line) {
  if (!write_all(file_.get(), line.dump() + '\n')) throw_errno("write " + path_.string());
}

Record read_results(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw UsageError(fmt::format("cannot read {}: {}", path.string(), errno_text()));
  std::string line;
  std::size_t number = 1;
  try {
    std::getline(file, line);
    RecordBuilder builder(parse_header(Json::parse(line)));
    for (++number; std::getline(file, line); ++number) {
      try {
        if (!trim(line).empty()) builder.add(parse_result(Json::parse(line)));
      } catch (const UsageError&) {
        if (!file.eof()) throw;  // Only a line with no line feed can be a torn one.
      }
    }
    return builder.take();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
  }
}

}  // namespace conformance
