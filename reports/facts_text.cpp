#include "reports/facts_text.hpp"

#include <fmt/core.h>

#include "harness/base/unicode.hpp"
#include "reports/wording.hpp"

namespace conformance {
namespace {

std::string section(const std::string& title, const FactValues& rows, const FactValues& notes = {}) {
  if (rows.empty()) return "";
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::string text = title + '\n';
  for (const auto& [name, value] : rows) {
    text += fmt::format("  {:<{}}  {}\n", name, width, one_line(value));
    if (!notes.contains(name)) continue;
    for (std::string_view note : split(notes.at(name), '\n')) {
      if (const std::size_t path = note.find(value); path != std::string_view::npos)
        note.remove_prefix(std::min(note.size(), path + value.size() + 2));
      if (!note.empty()) text += fmt::format("  {:<{}}    {}\n", "", width, one_line(note));
    }
  }
  return text + '\n';
}

}  // namespace

std::string format_facts(const Machine& machine) {
  FactValues states;
  std::string devices;
  for (const BackendSummary& backend : machine.backends) {
    states[backend.name] = describe_backend(backend);
    for (std::size_t index = 0; index < backend.devices.size(); ++index) {
      devices += section(fmt::format("Device {}:{}", backend.name, index), backend.devices[index]);
    }
  }
  std::string text = section("Back ends", states) + section("Facts", machine.facts, machine.notes) + devices +
                     section("Not there", machine.unavailable);
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace conformance
