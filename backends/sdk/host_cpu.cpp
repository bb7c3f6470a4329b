#include "backends/sdk/host_cpu.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

namespace conformance::sdk {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  utsname host{};  // Arm's kernels give no model name.
  uname(&host);
  return host.machine;
}

}  // namespace

void report_host_cpu(int device, const Reply& reply) {
  cpu_set_t allowed;
  const long cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  reply.fact("device.name", processor_name(), device);
  reply.fact("device.kind", "cpu", device);
  reply.fact("device.memory", std::to_string(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), device);
  reply.fact("device.compute_units", std::to_string(cores), device);
}

}  // namespace conformance::sdk
