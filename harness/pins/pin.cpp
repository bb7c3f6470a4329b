#include "harness/pins/pin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/base/errors.hpp"
#include "harness/base/regex.hpp"
#include "harness/base/unicode.hpp"

namespace conformance {
namespace {

constexpr std::size_t largest_pin_file = 32U << 20U;

std::string normalised(std::string_view name) {
  std::string result;
  for (const char c : lower_case(trim(name))) {
    const bool is_separator = c == '-' || c == '_' || c == '.';
    if (!is_separator || !result.ends_with('-')) result += is_separator ? '-' : c;
  }
  return result;
}

}  // namespace

Package Package::named(std::string_view name) {
  // The maker's prefix, the name, a soname's number, and a CUDA suffix in the wheels' or in apt's form.
  static const Regex parts(
      R"(^(?:nvidia-)?(?:lib)?([a-z-]+?)[0-9]?(?:-cu([0-9]{2})|(?:-cuda)?-([0-9]{2})(?:-[0-9]+)?)?$)");
  static const std::map<std::string, std::string> libraries{
      {"cudnn", "cudnn"},
      {"cudnn-header", "cudnn"},
      {"nccl", "nccl"},
      {"cublas", "cublas"},
      {"nvrtc", "nvrtc"},
      {"cuda-nvrtc", "nvrtc"},
      {"cuda", "cuda.runtime"},
      {"cudart", "cuda.runtime"},
      {"cuda-cudart", "cuda.runtime"},
      {"cuda-runtime", "cuda.runtime"},
      {"cuda-toolkit", "cuda.runtime"},
      {"cudatoolkit", "cuda.runtime"},
      {"cuda-version", "cuda.runtime"},
      {"pytorch-cuda", "cuda.runtime"},
      {"driver", "nvidia.driver"},
      {"pytorch", "torch"},
      {"onnxruntime-gpu", "onnxruntime"},
      {"onnxruntime-cpp", "onnxruntime"},
  };
  const std::string whole = normalised(name);
  const auto groups = parts.groups_in(whole);
  const auto known = groups ? libraries.find(groups->at(0)) : libraries.end();
  if (known == libraries.end()) return {whole};
  return {known->second, Version::parse(groups->at(1) + groups->at(2))};
}

std::optional<Package> package_of_variable(std::string_view name) {
  static const Regex parts("(?i)^(?:NV_|EXPECTED_)?(.+?)(?:_PACKAGE|_PKG)?_VERSION$");
  const auto groups = parts.groups_in(name);
  return groups ? std::optional(Package::named(groups->at(0))) : std::nullopt;
}

std::string Pin::text() const {
  return join_words(alternatives, "or");
}

PinFile PinFile::read(const Path& path) {
  return {path, normalise_any_text(read_file(path, largest_pin_file))};
}

std::size_t PinFile::line_at(std::size_t offset) const {
  return static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, offset), '\n')) + 1;
}

void PinFile::fail(std::size_t line, const std::string& message) const {
  throw UsageError(fmt::format("{}:{}: {}", path.string(), line, message));
}

PinReader find_pin_reader(const Path& path) {
  static const std::map<std::string, PinReader> by_extension{
      {".txt", read_requirements}, {".in", read_requirements},       {".pip", read_requirements},
      {".toml", read_pyproject},   {".yml", read_conda_environment}, {".yaml", read_conda_environment},
      {".py", read_build_matrix},  {".bat", read_batch_file},        {".cmd", read_batch_file},
      {".json", read_version_json}};
  const std::string name = lower_case(path.filename().string());
  if (contains(name, "dockerfile") || contains(name, "containerfile")) return read_dockerfile;
  if (name == "metadata") return read_wheel_metadata;
  if (const auto found = by_extension.find(Path(name).extension()); found != by_extension.end()) return found->second;
  return name.starts_with("requirements") ? read_requirements : nullptr;
}

}  // namespace conformance
