// Device memory. Its addresses are never mapped, so host code that reads one crashes, as it would with a GPU.
#pragma once

#include <cstddef>
#include <cstdint>

namespace simulated {

std::uint64_t allocate(std::size_t bytes);
/// False for an address that `allocate` did not give.
bool release(std::uint64_t address);

/// The bytes behind a range of device addresses, or null unless one allocation holds them all.
std::byte* behind(std::uint64_t address, std::size_t bytes);

/// The error of a kernel that has faulted, which every later call in the process gives; 0 until then.
int& sticky_error();

}  // namespace simulated
