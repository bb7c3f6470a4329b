#include "suites/op/judge.hpp"

#include <fmt/core.h>

#include <cmath>

#include "suites/numerics/comparison.hpp"

namespace conformance {
namespace {

std::optional<std::string> find_wrong_shape(const OpCase& op_case, const Arena& arena, const WorkerAnswer& answer) {
  const auto wrong = [](const Shape& got, const std::string& expected) {
    return fmt::format("a wrong output shape: got {}, expected {}", format_shape(got), expected);
  };
  for (const auto& [index, shape] : answer.output_shapes) {
    if (index < arena.outputs().size() && shape != arena.outputs()[index].shape()) {
      return wrong(shape, format_shape(arena.outputs()[index].shape()));
    }
  }
  const Tensor& output = arena.outputs().front();
  const std::optional<WrittenValues>& written = op_case.expected;
  if (!written) return std::nullopt;
  if (written->shape && *written->shape != output.shape()) return wrong(output.shape(), format_shape(*written->shape));
  if (written->values.size() != output.size()) return wrong(output.shape(), count_of(written->values.size(), "value"));
  return std::nullopt;
}

Comparison compare_first_output(const OpCase& op_case, const Arena& arena) {
  const auto expected = [&](std::size_t first, std::span<Expected> block) {
    // Written-out values take their `auto` bound from the reference.
    if (!op_case.expected || op_case.tolerance.automatic)
      op_case.computation.outputs.front().reference(arena.inputs(), first, block);
    if (!op_case.expected) return;
    for (Expected& element : block) element.value = op_case.expected->values[first++];
  };
  return compare_output(arena.outputs().front(), expected, op_case.tolerance);
}

std::string describe_worst(const Comparison::Element& worst, const Tensor& output) {
  std::string text =
      fmt::format("worst at {}: got {}, expected {}", format_shape(coordinates_of(worst.index, output.shape())),
                  format_value(worst.actual, output.dtype()), format_value(worst.expected, output.dtype()));
  if (std::isfinite(worst.excess))
    return text + fmt::format(", {:.3g}x the bound of {:.2g}", worst.excess, worst.bound);
  return std::isfinite(worst.actual) && std::isfinite(worst.expected) ? text + " exactly" : text;
}

Verdict judge_values(const Comparison& comparison, const Tensor& output) {
  if (comparison.wrong > 0) {
    return Verdict::failed(fmt::format("{} of {} elements are out of tolerance", comparison.wrong, output.size()),
                           {describe_worst(comparison.worst, output)});
  }
  if (comparison.judged == 0 && output.size() > 0) {
    return Verdict::error(Cause::bad_case, "the case checks nothing: its tolerance frees every element");
  }
  if (comparison.zeros_would_pass && comparison.expects_a_normal_value) {
    return Verdict::error(Cause::bad_case,
                          "the case checks nothing: an output of all zeros would be within its tolerance");
  }
  return Verdict::passed();
}

}  // namespace

Verdict judge_outputs(const OpCase& op_case, const Arena& arena, const WorkerAnswer& answer) {
  if (const auto wrong = find_wrong_shape(op_case, arena, answer)) return Verdict::failed(*wrong);
  if (const Strings misuse = arena.find_misuse(); !misuse.empty()) {
    return Verdict::failed(misuse.front(), {misuse.begin() + 1, misuse.end()});
  }
  const Comparison comparison = compare_first_output(op_case, arena);
  Verdict verdict = judge_values(comparison, arena.outputs().front());
  verdict.measures["bound_used"] = comparison.worst.excess;
  return verdict;
}

}  // namespace conformance
