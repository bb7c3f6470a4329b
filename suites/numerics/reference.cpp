#include "suites/numerics/reference.hpp"

#include <optional>
#include <vector>

namespace conformance {

Reference by_element(std::function<Expected(Tensors, std::size_t)> element) {
  return [element = std::move(element)](Tensors inputs) -> ExpectedSource {
    return [element, inputs](std::size_t first, std::span<Expected> block) {
      for (Expected& expected : block) expected = element(inputs, first++);
    };
  };
}

Reference by_run(std::size_t size, std::function<void(Tensors, std::size_t, std::span<Expected>)> run) {
  return [size, run = std::move(run)](Tensors inputs) -> ExpectedSource {
    return [size, run, inputs, kept = std::vector<Expected>(), kept_number = std::optional<std::size_t>()](
               std::size_t first, std::span<Expected> block) mutable {
      for (Expected& expected : block) {
        if (kept_number != first / size) {
          kept_number = first / size;
          kept.assign(size, {});
          run(inputs, first / size, kept);
        }
        expected = kept[first++ % size];
      }
    };
  };
}

}  // namespace conformance
