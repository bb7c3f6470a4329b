// libcudnn is only a dispatcher, which opens its parts on first use, wherever the library path has them. Parts of two
// releases may report a version as if all were well, give an error later, or abort the process.
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "backends/cuda/cudnn.hpp"
#include "backends/cuda/cudnn_install.hpp"
#include "backends/sdk/trial.hpp"

namespace conformance::cuda {
namespace {

namespace fs = std::filesystem;

using Names = std::vector<std::string>;

constexpr std::string_view part_prefix = "libcudnn_";
// How the trial's process starts the lines that it reports.
constexpr std::string_view loaded_mark = "loaded ";
constexpr std::string_view problem_mark = "problem ";

std::vector<fs::path> loaded_parts() {
  std::vector<fs::path> parts;
  const auto add = [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
    const fs::path path = object->dlpi_name;
    if (path.filename().string().starts_with(part_prefix))
      static_cast<std::vector<fs::path>*>(list)->push_back(fs::absolute(path));
    return 0;
  };
  dl_iterate_phdr(add, &parts);
  return parts;
}

/// The parts that a file of cuDNN 9 names, as `libcudnn_heuristic.so`, and so may open. Each release has its own set.
std::set<std::string> parts_named_in(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::set<std::string> names;
  for (std::string text; std::getline(stream, text, '\0');) {
    if (text.starts_with(part_prefix) && text.ends_with(".so")) names.insert(text);
  }
  return names;
}

/// As the graph library opens an engine: by its most exact name first and its bare one last, on the library path and
/// then beside itself.
void* open_engine(const std::string& name, const Names& releases, const fs::path& beside) {
  for (const std::string& release : releases) {
    const std::string file = name + release;
    const bool is_beside = !sdk::find_on_library_path(file) && fs::exists(beside / file);
    if (void* handle = dlopen(is_beside ? (beside / file).c_str() : file.c_str(), RTLD_LAZY | RTLD_LOCAL))
      return handle;
  }
  return nullptr;
}

/// Runs in the trial's process, which any of this may abort.
void load_every_part(const Cudnn& cudnn, bool is_release_8, const sdk::Trial::Say& say) {
  const auto say_loaded = [&] {
    for (const fs::path& part : loaded_parts()) say(std::string(loaded_mark) + part.string());
  };
  const int major = cudnn.version_part(MAJOR_VERSION);
  const std::string minor = fmt::format(".{}.{}", major, cudnn.version_part(MINOR_VERSION));
  const Names releases{fmt::format("{}.{}", minor, cudnn.version_part(PATCH_LEVEL)), minor, fmt::format(".{}", major),
                       ""};
  say_loaded();
  for (const std::string& part : is_release_8
                                     ? Names{"OpsInfer", "OpsTrain", "CnnInfer", "CnnTrain", "AdvInfer", "AdvTrain"}
                                     : Names{"Graph", "Ops", "Cnn", "Adv"}) {
    const std::string check = "cudnn" + part + "VersionCheck";
    const int status = cudnn.library()(sdk::Symbol<int()>{check.c_str()});
    if (status != 0) say(fmt::format("{}{} gave {}", problem_mark, check, status));
    say_loaded();
  }
  for (const fs::path& part : loaded_parts()) {
    if (!part.filename().string().starts_with("libcudnn_graph.")) continue;
    for (const std::string& engine : parts_named_in(part)) {
      // Later releases name further engines, which not every package has and which they can do without.
      const bool is_needed = engine.ends_with("heuristic.so") || engine.ends_with("compiled.so");
      if (open_engine(engine, releases, part.parent_path()) == nullptr && is_needed)
        say(fmt::format("{}{} does not load, by any of its names", problem_mark, engine));
      say_loaded();
    }
  }
}

/// The engines cannot be asked for their version. A full name, as `.so.9.10.2`, tells it; a wheel's files have none,
/// and then one folder stands for one release.
bool are_of_one_release(const fs::path& left, const fs::path& right) {
  const auto release = [](const fs::path& file) {
    return file.filename().string().substr(file.filename().string().find(".so"));
  };
  const auto is_full = [&](const fs::path& file) { return std::ranges::count(release(file), '.') > 2; };
  return is_full(left) && is_full(right) ? release(left) == release(right) : left.parent_path() == right.parent_path();
}

}  // namespace

void report_cudnn_consistency(const sdk::Reply& reply) {
  const Cudnn cudnn;
  const std::string path = cudnn.library().path();
  const sdk::Trial trial([&](const sdk::Trial::Say& say) { load_every_part(cudnn, path.ends_with(".8"), say); });

  const fs::path dispatcher = fs::canonical(path);
  Names problems;
  std::set<fs::path> parts;
  for (const std::string& line : trial.lines()) {
    if (line.starts_with(loaded_mark)) parts.insert(fs::canonical(line.substr(loaded_mark.size())));
    if (line.starts_with(problem_mark)) problems.push_back(line.substr(problem_mark.size()));
  }
  if (!trial.failure().empty()) problems.push_back("loading its parts " + trial.failure());
  for (const fs::path& part : parts) {
    if (!are_of_one_release(part, dispatcher))
      problems.push_back(fmt::format("{} is from another release or installation", part.string()));
  }
  reply.fact("cudnn.consistent", problems.empty() ? "true" : "false");
  if (problems.empty()) return;
  reply.note("the main library is " + dispatcher.string());
  for (const std::string& problem : problems) reply.note(problem);
  for (const fs::path& part : parts) {
    if (are_of_one_release(part, dispatcher)) reply.note("it also loaded " + part.string());
  }
}

}  // namespace conformance::cuda
