#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "harness/base/regex.hpp"
#include "harness/pins/requirement.hpp"

namespace conformance {
namespace {

struct Word {
  std::string text;  ///< Without its quotes.
  std::size_t line = 0;
};

/// Each instruction as its words, with continued lines and here-documents joined, and comments left out.
std::vector<std::vector<Word>> read_instructions(const PinFile& file) {
  static const Regex word(R"(((?:"[^"]*"|'[^']*'|\S)+))");
  static const Regex escapes_with_backtick(R"((?i)\A(?:#.*\n)*?#\s*escape\s*=\s*`)");
  const char escape = escapes_with_backtick.found_in(file.text) ? '`' : '\\';
  std::vector<std::vector<Word>> instructions;
  static const Regex here_document(R"(<<-?['"]?([A-Za-z_]\w*))");
  bool continues = false;
  std::string end_of_document;
  std::size_t number = 0;
  for (std::string_view line : split(file.text, '\n')) {
    ++number;
    line = trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (!std::exchange(continues, line.ends_with(escape)) && end_of_document.empty()) instructions.emplace_back();
    if (line == end_of_document) {
      end_of_document.clear();
    } else if (const auto opened = here_document.groups_in(line); opened && end_of_document.empty()) {
      end_of_document = opened->at(0);
    }
    if (continues) line.remove_suffix(1);
    for (Regex::Match match : word.matches_in(line)) {
      if (match.text.starts_with('#')) break;
      std::erase_if(match.text, [](char c) { return c == '"' || c == '\''; });
      instructions.back().push_back({std::move(match.text), number});
    }
  }
  return instructions;
}

struct Stage {
  std::string name;
  std::map<std::string, Word> variables;
  Pins installed;

  std::string expand(const Word& word, const PinFile& file) const {
    constexpr std::size_t longest = 1U << 16U;
    static const Regex reference(R"((\$\{\w+(?::?-[^}]*)?\}|\$\w+))");
    static const Regex parts(R"(^\$\{?(\w+)(?::?-([^}]*))?)");
    std::string result;
    std::size_t done = 0;
    for (const Regex::Match& match : reference.matches_in(word.text)) {
      const Strings name_and_default = parts.groups_in(match.text).value_or(Strings(2));
      const auto known = variables.find(name_and_default[0]);
      result += word.text.substr(done, match.offset - done);
      if (known != variables.end() && !known->second.text.empty()) {
        result += known->second.text;
      } else {
        result += name_and_default[1].empty() ? match.text : name_and_default[1];
      }
      done = match.offset + match.text.size();
      if (result.size() > longest) file.fail(word.line, "this value is longer than the limit of 64 KiB");
    }
    return result + word.text.substr(done);
  }
};

class Dockerfile {
 public:
  Dockerfile(const PinFile& file, const PinQuery& query) : file_(file), query_(query) {
    stages_.push_back(
        {.variables = {
             {"TARGETARCH", {query.arch == "x86_64" ? "amd64" : (query.arch == "aarch64" ? "arm64" : query.arch)}}}});
    for (const std::vector<Word>& words : read_instructions(file)) {
      const std::string keyword = words.empty() ? "" : lower_case(words.front().text);
      if (keyword == "from") start_stage({words.begin() + 1, words.end()});
      if (keyword == "env" || keyword == "arg") set_variables({words.begin() + 1, words.end()});
      if (keyword == "run") read_command(words);
    }
  }

  /// Those of the image that a build on this machine gives, or else of the stages that lead up to it.
  Pins pins() const {
    Pins all;
    bool is_last = true;
    for (std::size_t i = stages_.size(); i-- > 0;) {
      if (is_for_another_architecture(stages_[i].name)) continue;
      Pins own = pins_of(stages_[i]);
      if (std::exchange(is_last, false) && !own.empty()) return own;
      all.insert(all.begin(), own.begin(), own.end());
    }
    return all;
  }

 private:
  bool is_for_another_architecture(const std::string& stage) const {
    static const std::map<std::string, std::string> machines{{"amd64", "x86_64"},  {"x86", "x86_64"},
                                                             {"arm64", "aarch64"}, {"aarch64", "aarch64"},
                                                             {"sbsa", "aarch64"},  {"ppc64le", "ppc64le"}};
    return std::ranges::any_of(
        machines, [&](const auto& one) { return contains(stage, one.first) && one.second != query_.arch; });
  }

  void start_stage(std::vector<Word> words) {
    static const Regex cuda_image(R"((?:^|/)nvidia/cuda:([0-9]+\.[0-9]+)(?:[0-9.]*-cudnn([0-9]+))?)");
    std::erase_if(words, [](const Word& word) { return word.text.starts_with("--"); });
    if (words.empty()) return;
    const std::string base = lower_case(stages_.front().expand(words.front(), file_));
    const auto parent = std::ranges::find(stages_, base, &Stage::name);
    Stage stage = parent != stages_.end() ? *parent : stages_.front();
    stage.name = words.size() >= 3 ? lower_case(words[2].text) : "";
    const Strings tag = cuda_image.groups_in(base).value_or(Strings(2));
    for (const auto& [library, version] : {std::pair("cuda.runtime", tag[0]), std::pair("cudnn", tag[1])}) {
      if (query_.library == library && !version.empty())
        stage.installed.push_back({{version}, file_.path, words.front().line});
    }
    stages_.push_back(std::move(stage));
  }

  void set_variables(const std::vector<Word>& words) {
    Stage& stage = stages_.back();
    if (words.size() >= 2 && !contains(words[0].text, "=")) {
      stage.variables[words[0].text] = {stage.expand(words[1], file_), words[1].line};
      return;
    }
    for (const Word& word : words) {
      const std::size_t equals = word.text.find('=');
      if (equals == std::string::npos) continue;
      stage.variables[word.text.substr(0, equals)] = {stage.expand({word.text.substr(equals + 1), word.line}, file_),
                                                      word.line};
    }
  }

  /// Looks into quoted scripts and the JSON form too. The command's own variables last as long as it does.
  void read_command(const std::vector<Word>& words) {
    static const Regex piece(R"(([^\s;&|()]+))");
    static const Regex assignment(R"(^([A-Z_][A-Z0-9_]*)=(.*)$)");
    Stage shell = stages_.back();
    for (const Word& word : words) {
      for (const Regex::Match& match : piece.matches_in(word.text)) {
        const std::string text = shell.expand({match.text, word.line}, file_);
        if (const auto set = assignment.groups_in(text)) shell.variables[set->at(0)] = {set->at(1), word.line};
        add_installed(text.substr(0, text.find_last_not_of(",]") + 1), word.line);
      }
    }
  }

  /// A package as apt, conda or dnf takes it, or as pip does.
  void add_installed(const std::string& text, std::size_t line) {
    static const Regex for_the_system(R"(^(?:\S*::)?([a-z][\w.-]*?)(?:=|-)([0-9]+\.[0-9.]*[0-9])(?:[-+=.*][^/]*)?$)");
    static const Regex for_pip(R"(^[a-z][\w.-]*(?:\[.*\])?[=<>~!]=?[0-9]|\.whl$)");
    static const Regex unknown(R"(^([a-z][\w.-]*)[=<>~]=?[0-9.]*\$)");
    Pins& installed = stages_.back().installed;
    if (const auto name = unknown.groups_in(text); name && Package::named(name->at(0)).library == query_.library) {
      file_.fail(line, fmt::format("the version in '{}' is known only when the image is built", text));
    }
    if (const auto parts = for_the_system.groups_in(text); parts && !text.ends_with(".whl")) {
      const Package package = Package::named(parts->at(0));
      if (package.library == query_.library) installed.push_back({{parts->at(1)}, file_.path, line, package.cuda});
    } else if (for_pip.found_in(text) && contains(text, ".")) {
      add_requirement(text, file_, line, query_, installed);
    }
  }

  Pins pins_of(const Stage& stage) const {
    Pins found = stage.installed;
    for (const auto& [name, value] : stage.variables) {
      const auto package = package_of_variable(name);
      if (!package || package->library != query_.library || value.text.empty()) continue;
      const auto version = contains(split(value.text, '-').front(), "$") ? std::nullopt : Version::parse(value.text);
      if (!version) file_.fail(value.line, fmt::format("cannot read '{}' as the version in {}", value.text, name));
      found.push_back({{version->text()}, file_.path, value.line});
    }
    return found;
  }

  const PinFile& file_;
  const PinQuery& query_;
  /// The first holds the arguments that stand before any FROM.
  std::vector<Stage> stages_;
};

}  // namespace

Pins read_dockerfile(const PinFile& file, const PinQuery& query) {
  return Dockerfile(file, query).pins();
}

}  // namespace conformance
