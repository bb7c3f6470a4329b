#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "suites/numerics/operator.hpp"

namespace conformance {

/// How a window slides along one spatial axis.
struct WindowAxis {
  std::int64_t input = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_begin = 0;
  std::int64_t pad_end = 0;
  std::int64_t output = 1;

  struct Taps {
    std::int64_t first;
    std::int64_t end;

    std::int64_t count() const { return end > first ? end - first : 0; }
  };

  std::int64_t reach() const { return ((kernel - 1) * dilation) + 1; }
  /// Where a tap of the window at `position` lies; negative in the first padding.
  std::int64_t place(std::int64_t position, std::int64_t tap) const {
    return (position * stride) - pad_begin + (tap * dilation);
  }
  /// The taps of the window at `position` that lie in [low, high).
  Taps taps_within(std::int64_t position, std::int64_t low, std::int64_t high) const;
};
using Window = std::vector<WindowAxis>;

/// `auto_pad`, `dilations`, `kernel_shape`, `pads` and `strides`.
std::vector<AttributeRule> window_attributes();

/// The window over the call's first input, which is N, C and then the spatial axes. Sets each of the window's
/// attributes to its explicit value. Throws OpError.
Window resolve_window(OpCall& call, bool ceil_mode);

/// The same for ConvTranspose, whose pads are cut from its output. They are negative where `output_shape` or
/// `auto_pad` asks for more than the filters reach.
Window resolve_transposed_window(OpCall& call);

/// Calls `visit` with the offset, within its plane, of each input element under the window at `position`.
template <class Visit>
void for_each_tap(std::span<const WindowAxis> axes, std::span<const std::int64_t> position, const Visit& visit,
                  std::int64_t offset = 0) {
  const WindowAxis& axis = axes.front();
  const WindowAxis::Taps taps = axis.taps_within(position.front(), 0, axis.input);
  for (std::int64_t tap = taps.first; tap < taps.end; ++tap) {
    const std::int64_t here = (offset * axis.input) + axis.place(position.front(), tap);
    if (axes.size() == 1) {
      visit(static_cast<std::size_t>(here));
    } else {
      for_each_tap(axes.subspan(1), position.subspan(1), visit, here);
    }
  }
}

}  // namespace conformance
