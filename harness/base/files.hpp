#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace conformance {

using Path = std::filesystem::path;

/// Throws UsageError, naming the file, if it cannot be read or holds more than `limit` bytes.
std::string read_file(const Path& path, std::size_t limit);

/// Either replaces the file whole, or throws HarnessError and leaves it as it was.
void replace_file(const Path& path, std::string_view content);

/// The paths that match a shell pattern, in order.
std::vector<Path> expand_glob(const std::string& pattern);

/// A pattern that matches this text alone.
std::string escape_glob(std::string_view text);

/// A new folder under the system's temporary one, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace conformance
