#include "harness/facts/host.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "harness/base/errors.hpp"

namespace conformance {
namespace {

std::optional<unsigned> container_quota() {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

FactValues read_host_facts() {
  utsname host{};
  if (uname(&host) != 0) throw_errno("read the host's name");
  return {{"host.name", host.nodename}, {"host.os", lower_case(host.sysname)}, {"host.arch", host.machine}};
}

unsigned usable_cores() {
  cpu_set_t allowed;
  const unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
  return std::max(1U, std::min(cores, container_quota().value_or(cores)));
}

}  // namespace conformance
