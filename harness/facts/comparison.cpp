#include "harness/facts/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/base/numbers.hpp"
#include "harness/base/regex.hpp"
#include "harness/facts/version.hpp"

namespace conformance {
namespace {

enum class Relation : std::uint8_t { equal, unequal, at_least, at_most, compatible, above, below };
constexpr std::array<std::string_view, 7> relation_signs{"==", "!=", ">=", "<=", "~=", ">", "<"};

struct Clause {
  Relation relation;
  std::string_view operand;

  bool orders() const { return relation != Relation::equal && relation != Relation::unequal; }
};
using Clauses = std::vector<Clause>;

std::optional<Clause> parse_clause(std::string_view text) {
  for (std::size_t i = 0; i < relation_signs.size(); ++i) {
    if (text.starts_with(relation_signs[i])) {
      return Clause{static_cast<Relation>(i), trim(text.substr(relation_signs[i].size()))};
    }
  }
  return std::nullopt;
}

/// Text that is not made of comparisons alone is one value to be equal to.
Clauses parse_clauses(std::string_view text) {
  Clauses clauses;
  for (const std::string_view piece : split(text, ',')) {
    const auto clause = parse_clause(trim(piece));
    if (!clause) return {{Relation::equal, text}};
    clauses.push_back(*clause);
  }
  return clauses;
}

bool relation_holds(Relation relation, std::partial_ordering order) {
  switch (relation) {
    case Relation::equal:
      return std::is_eq(order);
    case Relation::unequal:
      return std::is_neq(order);
    case Relation::at_least:
    case Relation::compatible:
      return std::is_gteq(order);
    case Relation::at_most:
      return std::is_lteq(order);
    case Relation::above:
      return std::is_gt(order);
    case Relation::below:
      break;
  }
  return std::is_lt(order);
}

// Each of these gives nothing where either side is not of its type.

std::optional<bool> version_meets(const Fact& fact, const Clause& clause, Strings& notes) {
  const auto actual = Version::parse(fact.text);
  const auto written = Version::parse_strictly(clause.operand);
  if (!actual || !written) return std::nullopt;
  // Some libraries pack a version into one number, as 8907 for 8.9.7, which would be above every real release.
  if (const auto packed = Version::parse("1000"); actual->size() == 1 && actual >= packed && written < packed)
    return std::nullopt;
  const Version wanted = written->first(std::max(actual->size(), fact.info.version_parts));
  if (wanted.size() < written->size()) {
    notes.push_back(fmt::format("{} is compared as {}, since {} reports no more parts", written->text(), wanted.text(),
                                fact.info.name));
  }
  if (!clause.orders()) return actual->starts_with(wanted) == (clause.relation == Relation::equal);
  if (clause.relation == Relation::compatible && !actual->starts_with(wanted.first(written->size() - 1))) return false;
  return relation_holds(clause.relation, *actual <=> wanted);
}

std::optional<bool> quantity_meets(const Fact& fact, const Clause& clause, Strings& /*notes*/) {
  const auto actual = parse_quantity(fact.text);
  const auto wanted = parse_quantity(clause.operand);
  if (!actual || !wanted || clause.relation == Relation::compatible) return std::nullopt;
  return relation_holds(clause.relation, *actual <=> *wanted);
}

std::optional<bool> flag_meets(const Fact& fact, const Clause& clause, Strings& /*notes*/) {
  const auto actual = parse_flag(fact.text);
  const auto wanted = parse_flag(clause.operand);
  if (!actual || !wanted || clause.orders()) return std::nullopt;
  return (*actual == *wanted) == (clause.relation == Relation::equal);
}

std::optional<bool> text_meets(const Fact& fact, const Clause& clause, Strings& notes) {
  if (clause.orders()) {
    // Output and a probe's strings have no declared type, and may hold a number or a version.
    if (fact.info.type != FactType::any) return std::nullopt;
    static const Regex surely_a_version(R"(^[1-9][0-9]*\.[1-9][0-9]*0$)");  // 9.10 is never 9.1.
    const auto as_number =
        surely_a_version.found_in(clause.operand) ? std::nullopt : quantity_meets(fact, clause, notes);
    if (as_number) return as_number;
    return Version::parse_strictly(fact.text) ? version_meets(fact, clause, notes) : std::nullopt;
  }
  const auto wanted = fact.info.usual_spelling ? fact.info.usual_spelling(clause.operand) : std::string(clause.operand);
  if (!wanted) return std::nullopt;
  return (fact.text == *wanted) == (clause.relation == Relation::equal);
}

struct TypeRules {
  std::optional<bool> (*meets)(const Fact&, const Clause&, Strings&);
  std::string_view noun;
  std::string_view examples;
};

TypeRules rules_for(FactType type) {
  switch (type) {
    case FactType::version:
      return {version_meets, "a version", R"(9.10, "!=9.11" or ">=9.10, <10")"};
    case FactType::number:
      return {quantity_meets, "a number", R"(8 or ">=1, <=8")"};
    case FactType::size:
      return {quantity_meets, "a size", R"(16GiB or ">=40GB")"};
    case FactType::flag:
      return {flag_meets, "a flag", "true or false"};
    case FactType::text:
    case FactType::any:
      break;
  }
  return {text_meets, "text", R"(a value, "!=value", {contains: ...} or {matches: ...})"};
}

}  // namespace

std::optional<std::string> find_comparison_problem(std::string_view expected, const FactInfo& subject) {
  if (subject.type == FactType::any) return std::nullopt;
  const TypeRules rules = rules_for(subject.type);
  const Fact sample{.info = subject, .text = subject.type == FactType::flag ? "true" : "0"};
  for (const Clause& clause : parse_clauses(expected)) {
    Strings notes;
    if (rules.meets(sample, clause, notes)) continue;
    if (subject.usual_spelling) return fmt::format("'{}' is not a known {}", expected, subject.name);
    return fmt::format("{} is {}, so it cannot be compared with '{}'; write it like {}", subject.name, rules.noun,
                       expected, rules.examples);
  }
  return std::nullopt;
}

Judgement compare(const Fact& fact, std::string_view expected) {
  const bool is_text = fact.info.type == FactType::text || fact.info.type == FactType::any;
  const std::string shown = is_text ? Fact{.text = std::string(expected)}.shown() : std::string(expected);
  // Output such as "<done>" only looks like a comparison.
  if (is_text && fact.text == expected) return Judgement::of(true, shown);
  const TypeRules rules = rules_for(fact.info.type);
  Judgement judgement = Judgement::of(true, shown);
  for (const Clause& clause : parse_clauses(expected)) {
    const auto met = rules.meets(fact, clause, judgement.notes);
    if (!met && is_text && !Version::parse(clause.operand)) return Judgement::of(false, shown);
    if (!met) return {Judgement::Result::incomparable, shown, {"the two cannot be compared"}};
    if (!*met) judgement.result = Judgement::Result::fails;
  }
  return judgement;
}

Judgement compare_with_any(const Fact& fact, const Strings& alternatives) {
  Judgement judgement;
  for (const std::string& alternative : alternatives) {
    judgement = compare(fact, alternative);
    if (judgement.holds()) break;
  }
  judgement.expected = join_words(alternatives, "or");
  return judgement;
}

}  // namespace conformance
