// The state that the simulated libraries share. SIMULATED_NVIDIA describes the machine, as `key=value;key=value`.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace simulated {

struct Gpu {
  int slot = 0;  ///< Its place in the machine, whatever is visible.
  std::string name;
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  std::size_t memory = 0;
  bool is_mig_slice = false;

  /// A MIG slice has a UUID of its own, besides its card's.
  std::array<unsigned char, 16> uuid(bool of_card) const;
  std::string uuid_text() const;
};

std::string setting(const std::string& key, const std::string& otherwise);
int number(const std::string& key, int otherwise);

const std::vector<Gpu>& all_gpus();
/// As CUDA_VISIBLE_DEVICES leaves and orders them.
const std::vector<Gpu>& visible_gpus();

/// The GPU of the current context, or null.
const Gpu*& current_gpu();

/// The value of the setting `name`, or of `name@SLOT` for this GPU; "" where there is neither.
std::string fault(const std::string& name, const Gpu* gpu = current_gpu());

/// Every simulated function starts with this. It logs the call, and acts on a setting that has the function's name:
/// `hang`, `abort`, `exit`, or a status for the function to return. Gives 0 where the function should go on.
int enter(const char* function, const Gpu* gpu = current_gpu());

}  // namespace simulated

/// Returns from the function with the status that a test has planted in it.
#define SIMULATED_ENTER(Status, ...) \
  if (const int planted = ::simulated::enter(__func__ __VA_OPT__(, ) __VA_ARGS__)) return static_cast<Status>(planted)
