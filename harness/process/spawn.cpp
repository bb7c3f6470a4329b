// The only file that includes Boost.Process. It is used to start programs alone: its waits cannot tell a signal from
// an exit code, and its pipes leak into other children.
#include "harness/process/spawn.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/version.hpp>
#include <csignal>

#define BOOST_POSIX_HAS_VFORK 1
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
#else
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#endif

#include "harness/base/errors.hpp"
#include "harness/base/fd.hpp"

namespace conformance {
namespace {

#if BOOST_VERSION >= 108600
namespace process = boost::process::v1;
#else
namespace process = boost::process;
#endif

std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between vfork and exec, so it makes system calls only.
bool prepare_child(const std::string& directory, const std::vector<Fd>& descriptors) {
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  int target = 0;
  return sigprocmask(SIG_SETMASK, &none, nullptr) == 0 && setpgid(0, 0) == 0 &&
         (directory.empty() || chdir(directory.c_str()) == 0) &&
         std::ranges::all_of(descriptors, [&](const Fd& source) { return dup2(source.get(), target++) >= 0; });
}

/// Passes the arguments and variables as they are. Boost's own initialisers split values at colons and drop quotes.
struct ChildSetup : process::extend::handler {
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::string directory;
  std::vector<Fd> descriptors;

  template <class Executor>
  void on_exec_setup(Executor& executor) {
    executor.cmd_line = arguments.data();
    executor.env = environment.data();
    if (prepare_child(directory, descriptors)) return;
    failure = errno;
    _exit(1);
  }

  /// Written by the child, which shares this memory until it execs.
  volatile int failure = 0;
};

}  // namespace

pid_t spawn(SpawnRequest request) {
  ChildSetup setup;
  setup.arguments = pointers_to(request.arguments);
  setup.environment = pointers_to(request.environment);
  setup.directory = request.directory;
  for (const int source : request.descriptors) {
    // Copies above the targets, so that placing one cannot overwrite another.
    setup.descriptors.emplace_back(fcntl(source, F_DUPFD_CLOEXEC, static_cast<int>(request.descriptors.size())));
    if (!setup.descriptors.back()) throw_errno("copy a descriptor");
  }
  process::child child(process::exe = request.executable, setup, process::posix::use_vfork);
  const pid_t pid = child.id();
  child.detach();
  if (setup.failure != 0) throw std::system_error(setup.failure, std::generic_category());
  return pid;
}

}  // namespace conformance
