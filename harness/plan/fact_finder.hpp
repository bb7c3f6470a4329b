#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "harness/plan/case.hpp"
#include "harness/plan/setup.hpp"

namespace conformance {

/// Which names a part of a case may use. Each scope has those of the one before.
enum class Scope : std::uint8_t {
  machine,  ///< `requires` and `env`: the declared facts.
  body,     ///< And those that the case adds as it runs.
  when,     ///< And `backend`, `matrix.*` and the kind's variant.
};

/// Says what the names in one case stand for, and remembers the declared facts among them.
class FactFinder {
 public:
  FactFinder(const Setup& setup, const CaseSpec& spec, Reader& reader) : setup_(setup), spec_(spec), reader_(reader) {}

  /// Valid for as long as this lives.
  ReadContext context(Scope scope);
  /// Reports an unknown name at `place`.
  std::optional<FactInfo> find(const std::string& name, const Node& place, Scope scope);
  /// Reports each `${{ }}` left in `node` that will have no meaning when the case runs.
  void check_placeholders(const Node& node, Scope scope);

  const std::set<std::string>& used() const { return used_; }

 private:
  std::optional<FactInfo> find_in_variant(const std::string& name) const;
  std::string explain_unknown(const std::string& name, Scope scope) const;

  const Setup& setup_;
  const CaseSpec& spec_;
  Reader& reader_;
  std::set<std::string> used_;
};

/// The variable that `env.NAME` names.
std::optional<std::string> variable_named_by(const std::string& name);

}  // namespace conformance
