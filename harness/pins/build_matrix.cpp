// PyTorch's generate_binary_build_matrix.py.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "harness/base/text.hpp"
#include "harness/pins/python_tokens.hpp"
#include "harness/pins/requirement.hpp"

namespace conformance {
namespace {

using Tokens = std::span<const PythonToken>;

constexpr std::string_view dictionary_name = "PYTORCH_EXTRA_INSTALL_REQUIREMENTS";

/// Whether the first token is this bracket, and the last is the one that closes it.
bool is_enclosed(Tokens tokens, std::string_view opening) {
  if (tokens.size() < 2 || !tokens.front().is(opening)) return false;
  return std::ranges::count(tokens, tokens.front().depth, &PythonToken::depth) == 2 &&
         tokens.back().depth == tokens.front().depth;
}

Tokens inside(Tokens tokens) {
  return tokens.subspan(1, tokens.size() - 2);
}

Tokens without_parentheses(Tokens tokens) {
  while (is_enclosed(tokens, "(")) tokens = inside(tokens);
  return tokens;
}

/// Splits at a symbol that is inside no further bracket.
std::vector<Tokens> split_at(Tokens tokens, std::string_view symbol) {
  std::vector<Tokens> pieces;
  std::size_t start = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].is(symbol) || tokens[i].depth != tokens.front().depth) continue;
    pieces.push_back(tokens.subspan(start, i - start));
    start = i + 1;
  }
  pieces.push_back(tokens.subspan(start));
  return pieces;
}

/// The value of an expression that only joins strings.
struct Joined {
  std::string text;
  std::vector<std::size_t> lines;  ///< Of each character.
  bool is_whole = true;            ///< False where a part could only be known by running the file.

  void append(std::string_view more, std::size_t line) {
    for (const char c : more) {
      text += c;
      lines.push_back(line);
      if (c == '\n') ++line;
    }
  }
};

class BuildMatrix {
 public:
  explicit BuildMatrix(const PinFile& file) : file_(file), tokens_(tokenise_python(file)) {
    for (auto start = tokens_.begin(); start != tokens_.end();) {
      const auto end =
          std::find_if(start + 1, tokens_.end(), [](const PythonToken& token) { return token.starts_statement; });
      read_statement({start, end});
      start = end;
    }
    if (!is_enclosed(dictionary_, "{")) {
      file.fail(1, fmt::format("this has no dict {}, as PyTorch's build matrix does; give the pin a pattern",
                               dictionary_name));
    }
  }

  Pins pins(const PinQuery& query) const {
    const Version cuda = query.cuda().first(2);
    Tokens entry = find(dictionary_, [&](const std::string& key) {
      return key.find_first_not_of("0123456789.") == std::string::npos && Version::parse(key) == cuda;
    });
    if (is_enclosed(entry, "{")) entry = find_for_system(entry, query);
    const Joined joined = join_strings(entry);
    Pins found;
    for (const std::string_view piece : split(joined.text, '|')) {
      const std::string_view requirement = trim(piece);
      if (requirement.empty()) continue;
      const std::size_t line = joined.lines.at(static_cast<std::size_t>(requirement.data() - joined.text.data()));
      add_requirement(requirement, file_, line, query, found);
    }
    if (found.empty() && !joined.is_whole)
      file_.fail(entry.front().line, "this entry is an expression, which only running the file could tell");
    return found;
  }

 private:
  void read_statement(Tokens statement) {
    const std::vector<Tokens> sides = split_at(statement, "=");
    const bool is_plain = sides.size() == 2 && !sides[0].empty() && (sides[0].size() == 1 || sides[0][1].is(":"));
    if (!is_plain) return;
    const std::string& name = statement.front().text;
    if (name == dictionary_name) dictionary_ = without_parentheses(sides[1]);
    if (Joined value = join_strings(sides[1]); value.is_whole) {
      constants_[name] = std::move(value);
    } else {
      constants_.erase(name);
    }
  }

  std::string fill_format_string(std::string text) const {
    for (const auto& [name, value] : constants_) {
      const std::string field = '{' + name + '}';
      for (std::size_t at = text.find(field); at != std::string::npos; at = text.find(field, at + value.text.size())) {
        text.replace(at, field.size(), value.text);
      }
    }
    return text;
  }

  Joined join_strings(Tokens tokens) const {
    constexpr std::size_t longest = 1U << 20U;
    Joined joined;
    for (const PythonToken& token : tokens) {
      if (token.is_string()) {
        joined.append(token.type == PythonToken::Type::string ? token.text : fill_format_string(token.text),
                      token.line);
      } else if (const auto constant = constants_.find(token.text); constant != constants_.end()) {
        joined.text += constant->second.text;
        joined.lines.insert(joined.lines.end(), constant->second.lines.begin(), constant->second.lines.end());
      } else if (!token.is("(") && !token.is(")") && !token.is("+")) {
        joined.is_whole = false;
        // A list's items stay apart, and a version that is cut short by an expression cannot pass for a whole one.
        joined.append(token.is(",") || token.is("[") || token.is("]") ? "|" : "{...}", token.line);
      }
      if (joined.text.size() > longest) file_.fail(token.line, "this string is longer than the limit of 1 MiB");
    }
    return joined;
  }

  /// As in Python, the last entry with the key wins.
  Tokens find(Tokens dictionary, const std::function<bool(const std::string&)>& is_wanted) const {
    Tokens found;
    for (const Tokens entry : split_at(inside(dictionary), ",")) {
      const std::vector<Tokens> sides = split_at(entry, ":");
      if (sides.size() == 2 && is_wanted(lower_case(join_strings(sides[0]).text)))
        found = without_parentheses(sides[1]);
    }
    return found;
  }

  Tokens find_for_system(Tokens systems, const PinQuery& query) const {
    for (const std::string& wanted : {query.os + '_' + query.arch, query.os + '-' + query.arch, query.os}) {
      if (const Tokens found = find(systems, [&](const std::string& key) { return key == wanted; }); !found.empty())
        return found;
    }
    return {};
  }

  const PinFile& file_;
  std::vector<PythonToken> tokens_;
  std::map<std::string, Joined> constants_;
  Tokens dictionary_;
};

}  // namespace

Pins read_build_matrix(const PinFile& file, const PinQuery& query) {
  return BuildMatrix(file).pins(query);
}

}  // namespace conformance
