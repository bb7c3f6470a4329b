#pragma once

#include "harness/base/files.hpp"
#include "harness/results/verdict.hpp"
#include "suites/numerics/reference.hpp"

namespace conformance {

/// Saves a failed case's tensors as .npy files of bounded size.
class Evidence {
 public:
  explicit Evidence(Path folder) : folder_(std::move(folder)) {}

  void save_inputs(Tensors inputs);
  /// Of a large output, a flat stretch around its `worst` element.
  void save_output(std::size_t number, const Tensor& actual, const ExpectedSource& expected, std::size_t worst);
  void attach_to(Verdict& verdict) const;

 private:
  void save(const std::string& name, const Tensor& tensor);

  Path folder_;
  Strings files_;
  Strings remarks_;
};

}  // namespace conformance
