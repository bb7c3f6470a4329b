#include "tests/simulated/memory.hpp"

#include <map>
#include <vector>

namespace simulated {
namespace {

std::map<std::uint64_t, std::vector<std::byte>>& allocations() {
  static std::map<std::uint64_t, std::vector<std::byte>> by_address;
  return by_address;
}

}  // namespace

std::uint64_t allocate(std::size_t bytes) {
  // Beyond any address that a process can map, and far apart.
  static std::uint64_t next = 0x0DE0'0000'0000'0000;
  next += 1ULL << 40U;
  allocations()[next].assign(bytes, std::byte{0x5A});
  return next;
}

bool release(std::uint64_t address) {
  return allocations().erase(address) == 1;
}

std::byte* behind(std::uint64_t address, std::size_t bytes) {
  auto found = allocations().upper_bound(address);
  if (found == allocations().begin()) return nullptr;
  auto& [start, content] = *--found;
  return address - start + bytes <= content.size() ? content.data() + (address - start) : nullptr;
}

int& sticky_error() {
  static int error = 0;
  return error;
}

}  // namespace simulated
