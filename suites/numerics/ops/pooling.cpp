#include <algorithm>
#include <cmath>
#include <limits>

#include "suites/numerics/ops/families.hpp"
#include "suites/numerics/ops/window.hpp"

namespace conformance {
namespace {

/// A window over each plane of an input.
struct Pooling {
  Window window;
  Shape output;
  std::size_t plane_size = 1;

  explicit Pooling(OpCall& call) {
    const bool is_automatic = call.attributes.text("auto_pad") != "NOTSET";
    window = resolve_window(call, call.attributes.integer("ceil_mode") != 0);
    if (is_automatic) call.attributes.set({"ceil_mode", CONFORMANCE_INT, {0}});
    output = {call.shape(0)[0], call.shape(0)[1]};
    for (const WindowAxis& axis : window) {
      output.push_back(axis.output);
      plane_size *= static_cast<std::size_t>(axis.input);
    }
  }

  /// Calls `visit` with the index of each input element under the window of the output element at `at`.
  template <class Visit>
  void for_each_input(const Shape& at, const Visit& visit) const {
    const std::size_t plane = static_cast<std::size_t>((at[0] * output[1]) + at[1]) * plane_size;
    for_each_tap(window, std::span(at).subspan(2), [&](std::size_t offset) { visit(plane + offset); });
  }

  /// The taps on the input or its pads, but not those that ceil_mode puts past the pads.
  double padded_size(const Shape& at) const {
    double size = 1;
    for (std::size_t i = 0; i < window.size(); ++i) {
      const WindowAxis& axis = window[i];
      size *= static_cast<double>(axis.taps_within(at[i + 2], -axis.pad_begin, axis.input + axis.pad_end).count());
    }
    return size;
  }

  std::string find_empty_window() const {
    for (const WindowAxis& axis : window) {
      const auto is_empty = [&](std::int64_t position) {
        return axis.taps_within(position, 0, axis.input).count() == 0;
      };
      bool found = axis.output > 0 && is_empty(axis.output - 1);
      for (std::int64_t at = 0; !found && at < axis.output && axis.place(at, 0) < 0; ++at) found = is_empty(at);
      if (found) return "a window covers nothing but padding, and ONNX gives that no value";
    }
    return "";
  }
};

Computation define_max_pool(OpCall& call) {
  const Pooling pooling(call);
  const Reference reference = [pooling](std::span<const Tensor> inputs, std::size_t first, std::span<Expected> block) {
    for (Expected& expected : block) {
      double largest = -std::numeric_limits<double>::infinity();
      pooling.for_each_input(coordinates_of(first++, pooling.output), [&](std::size_t index) {
        // ONNX does not say what a maximum does with NaN. It propagates here, as in PyTorch.
        const double value = inputs[0][index];
        if (value > largest || std::isnan(value)) largest = value;
      });
      expected = {largest};
    }
  };
  return {.outputs = {{{call.dtype, pooling.output}, reference}}, .undefined = pooling.find_empty_window()};
}

Computation define_average_pool(OpCall& call) {
  const Pooling pooling(call);
  const bool counts_pads = call.attributes.integer("count_include_pad") != 0;
  const Reference reference = [pooling, counts_pads, arithmetic = call.arithmetic()](
                                  std::span<const Tensor> inputs, std::size_t first, std::span<Expected> block) {
    for (Expected& expected : block) {
      const Shape at = coordinates_of(first++, pooling.output);
      Sum sum;
      pooling.for_each_input(at, [&](std::size_t index) { sum.add(inputs[0][index]); });
      const double count = counts_pads ? pooling.padded_size(at) : sum.terms;
      expected = {static_cast<double>(sum.total / count), arithmetic.sum(sum).bound / count};
    }
  };
  return {.outputs = {{{call.dtype, pooling.output}, reference}},
          .undefined = counts_pads ? "" : pooling.find_empty_window()};
}

std::vector<AttributeRule> pooling_attributes(const char* own_flag) {
  std::vector<AttributeRule> rules = window_attributes();
  rules.push_back(AttributeRule::flag("ceil_mode"));
  rules.push_back(AttributeRule::flag(own_flag));
  return rules;
}

}  // namespace

std::vector<Operator> pooling_operators() {
  return {{"AveragePool", {"X"}, 1, pooling_attributes("count_include_pad"), define_average_pool},
          {"MaxPool", {"X"}, 1, pooling_attributes("storage_order"), define_max_pool}};
}

}  // namespace conformance
