#include "suites/op/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "suites/numerics/npy.hpp"

namespace conformance {
namespace {

constexpr std::size_t most_output_elements = 1U << 18U;
constexpr std::size_t most_input_elements = 1U << 20U;

}  // namespace

void Evidence::save(const std::string& name, const Tensor& tensor) {
  const Path file = folder_ / (name + ".npy");
  replace_file(file, to_npy(tensor));
  files_.push_back(file);
}

void Evidence::save_inputs(Tensors inputs) {
  std::size_t room = most_input_elements;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].is_left_out()) continue;
    if (inputs[i].size() > room) {
      remarks_.push_back(fmt::format("input {} is too large to save", i + 1));
      continue;
    }
    room -= inputs[i].size();
    save(fmt::format("input-{}", i + 1), inputs[i]);
  }
}

void Evidence::save_output(std::size_t number, const Tensor& actual, const ExpectedSource& expected,
                           std::size_t worst) {
  const std::size_t count = std::min(actual.size(), most_output_elements);
  const std::size_t first = std::min(worst - std::min(worst, count / 2), actual.size() - count);
  const Shape shape = count == actual.size() ? actual.shape() : Shape{static_cast<std::int64_t>(count)};
  if (count < actual.size())
    remarks_.push_back(fmt::format("only elements {} to {} of the output are saved", first, first + count - 1));

  std::vector<Expected> block(count);
  expected(first, block);
  const OwnedTensor wanted({DType::f64, shape});
  for (std::size_t i = 0; i < count; ++i) wanted.view().set(i, block[i].value);
  const std::string suffix = number == 0 ? "" : fmt::format("-{}", number + 1);
  const std::size_t size = size_of(actual.dtype());
  save("expected" + suffix, wanted.view());
  save("actual" + suffix, Tensor({actual.dtype(), shape}, actual.bytes().subspan(first * size, count * size)));
}

void Evidence::attach_to(Verdict& verdict) const {
  verdict.attachments = files_;
  verdict.details.insert(verdict.details.end(), remarks_.begin(), remarks_.end());
}

}  // namespace conformance
