#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "backends/cuda/cudnn.hpp"
#include "backends/cuda/cudnn_install.hpp"

namespace conformance::cuda {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> include_folders_beside(const fs::path& library) {
  const fs::path folder = library.parent_path();
  const std::string name = folder.filename();
  if (name.find("-linux-") == std::string::npos) return {folder.parent_path() / "include"};
  const fs::path include = folder.parent_path().parent_path() / "include";  // Debian's lib/x86_64-linux-gnu.
  return {include / name, include};
}

std::string read_version(const fs::path& header) {
  std::map<std::string, int> defined;
  std::ifstream file(header);
  for (std::string line; std::getline(file, line);) {
    std::string directive;
    std::string name;
    int value = 0;
    if (std::istringstream(line) >> directive >> name >> value && directive == "#define") defined[name] = value;
  }
  const auto part = [&](const char* name) {
    if (!defined.contains(name)) sdk::fail(fmt::format("{} does not define {}", header.string(), name));
    return defined[name];
  };
  const int major = part("CUDNN_MAJOR");
  return fmt::format("{}.{}.{}", major, part("CUDNN_MINOR"), part("CUDNN_PATCHLEVEL"));
}

}  // namespace

void report_cudnn_header(const sdk::Reply& reply) {
  const fs::path library = Cudnn().library().path();
  // cuDNN 8 and 9 can share a folder, where each has a header under its own name.
  const std::string own_name = "cudnn_version_v" + library.extension().string().substr(1) + ".h";
  for (const fs::path& place : {fs::canonical(library), library}) {
    for (const std::string& name : {own_name, std::string("cudnn_version.h")}) {
      for (const fs::path& folder : include_folders_beside(place)) {
        if (!fs::exists(folder / name)) continue;
        reply.fact("cudnn.header.path", folder / name);
        reply.fact("cudnn.header.version", read_version(folder / name));
        return;
      }
    }
  }
  sdk::unavailable("no cudnn_version.h is installed beside " + library.string());
}

}  // namespace conformance::cuda
