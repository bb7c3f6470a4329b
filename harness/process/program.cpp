#include "harness/process/program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "harness/base/errors.hpp"
#include "harness/base/unicode.hpp"
#include "harness/process/signals.hpp"
#include "harness/process/spawn.hpp"

namespace conformance {
namespace {

using Ending = ProgramResult::Ending;

constexpr std::size_t most_output = 16U << 20U;
constexpr std::size_t reported_output = 16U << 10U;

/// One output stream of a child.
class Capture {
 public:
  explicit Capture(std::string& text) : text_(text) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("create a pipe");
    read_end_ = Fd(ends[0]);
    write_end_ = Fd(ends[1]);
  }

  int read_end() const { return read_end_.get(); }
  int write_end() const { return write_end_.get(); }
  bool is_over_limit() const { return text_.size() > most_output; }

  /// Takes only what is there now, since a grandchild may go on writing for ever.
  void drain() {
    int waiting = 0;
    if (ioctl(read_end(), FIONREAD, &waiting) != 0 || waiting <= 0) return;
    const std::size_t before = text_.size();
    text_.resize(before + static_cast<std::size_t>(waiting));
    if (!read_exactly(read_end(), std::span(text_).subspan(before))) throw_errno("read a program's output");
  }

 private:
  std::string& text_;
  Fd read_end_;
  /// Stays open here too, so that the pipe never reports its end: a case ends with its process, not its output.
  Fd write_end_;
};

/// As a shell would find it, but with the child's PATH and folder.
std::optional<std::string> find_executable(const std::string& name, const Launch& launch) {
  if (contains(name, "/")) return name;
  const std::string search = launch.environment.get("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const std::string_view folder : split(search, ':')) {
    std::string candidate = std::filesystem::absolute(launch.directory / folder / name);
    std::error_code ignored;
    if (access(candidate.c_str(), X_OK) == 0 && !std::filesystem::is_directory(candidate, ignored)) return candidate;
  }
  return std::nullopt;
}

void end_with(ProgramResult& result, Ending ending, std::string trouble) {
  result.ending = ending;
  result.trouble = std::move(trouble);
}

void follow(pid_t pid, SignalWatch& children, std::array<Capture, 2>& streams, const Deadline& deadline,
            ProgramResult& result) {
  std::array<pollfd, 3> watched{
      {{children.fd(), POLLIN, 0}, {streams[0].read_end(), POLLIN, 0}, {streams[1].read_end(), POLLIN, 0}}};
  while (true) {
    poll_until(watched, deadline.at);
    int status = 0;
    const bool has_ended = children.take() && waitpid(pid, &status, WNOHANG) == pid;
    for (Capture& stream : streams) stream.drain();
    if (streams[0].is_over_limit() || streams[1].is_over_limit()) {
      end_with(result, Ending::too_much_output,
               fmt::format("wrote more than the limit of {} to {}", format_size(most_output),
                           streams[0].is_over_limit() ? "stdout" : "stderr"));
    } else if (has_ended && WIFSIGNALED(status)) {
      result.code = WTERMSIG(status);
      end_with(result, Ending::signalled, "was ended by " + describe_signal(result.code));
    } else if (has_ended) {
      result.code = WEXITSTATUS(status);
      end_with(result, Ending::exited, "");
    } else if (Clock::now() >= deadline.at) {
      end_with(result, Ending::timed_out, "timed out after " + format_duration(deadline.allowed));
    } else {
      continue;
    }
    return;
  }
}

}  // namespace

Verdict ProgramResult::as_error(std::string_view who) const {
  Cause cause = Cause::missing_program;
  if (ending == Ending::signalled) cause = Cause::signal;
  if (ending == Ending::timed_out) cause = Cause::timeout;
  if (ending == Ending::too_much_output) cause = Cause::too_much_output;
  return with_output(Verdict::error(cause, fmt::format("{} {}", who, trouble)));
}

Verdict ProgramResult::with_output(Verdict verdict) const {
  verdict.out = keep_ends(out, reported_output);
  verdict.err = keep_ends(err, reported_output);
  return verdict;
}

ProgramResult run_program(const Strings& argv, const Launch& launch, const std::vector<int>& passed) {
  ProgramResult result;
  const auto executable = find_executable(argv.at(0), launch);
  if (!executable) {
    end_with(result, Ending::not_started, "was not found on PATH");
    return result;
  }
  const Fd no_input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  std::array<Capture, 2> streams{Capture(result.out), Capture(result.err)};
  SpawnRequest request{*executable,
                       argv,
                       launch.environment.assignments(),
                       launch.directory,
                       {no_input.get(), streams[0].write_end(), streams[1].write_end()}};
  request.descriptors.insert(request.descriptors.end(), passed.begin(), passed.end());

  SignalWatch children{SIGCHLD};
  pid_t pid = 0;
  try {
    pid = spawn(std::move(request));
  } catch (const std::system_error& error) {
    end_with(result, Ending::not_started, "cannot be started: " + error.code().message());
    return result;
  }
  follow(pid, children, streams, launch.deadline, result);
  return result;
}

}  // namespace conformance
