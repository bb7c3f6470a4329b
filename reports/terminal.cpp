#include "reports/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace conformance {

Terminal Terminal::detect(int fd, const Environment& environment) {
  const auto is_set = [&](const char* name) { return !environment.get(name).value_or("").empty(); };
  if (isatty(fd) == 0 || environment.get("TERM") == "dumb") return {};
  Terminal terminal{.is_live = !is_set("CI"), .has_colour = !is_set("NO_COLOR")};
  if (winsize size{}; ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) terminal.width = size.ws_col;
  return terminal;
}

std::string Terminal::paint(Colour colour, std::string_view text) const {
  return has_colour ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text) : std::string(text);
}

}  // namespace conformance
