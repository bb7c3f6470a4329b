#include "backends/cuda/pooling.hpp"

#include "backends/cuda/cudnn.hpp"
#include "backends/cuda/device.hpp"

namespace conformance::cuda {
namespace {

cudnnPoolingMode_t mode_of(const sdk::Op& op) {
  if (op.name() == "MaxPool") return CUDNN_POOLING_MAX;
  return op.integer("count_include_pad") != 0 ? CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING
                                              : CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING;
}

/// cuDNN pads both ends of an axis alike, and takes an output that stops short of its last windows. So it can express
/// any call whose windows all lie within that padding.
void refuse_what_cudnn_cannot_express(const sdk::Op& op, const sdk::Window& window) {
  if (op.option("layout") == "nhwc") sdk::refuse("layout = nhwc: this back end pools only in NCHW");
  if (!op.option("algorithm").empty())
    sdk::refuse("algorithm = " + op.option("algorithm") + ": pooling has no algorithms");
  if (window.rank() > 3) op.refuse_attribute("kernel_shape", "cuDNN pools over at most 3 axes");
  for (std::size_t axis = 0; axis < window.rank(); ++axis) {
    if (window.dilations[axis] != 1) op.refuse_attribute("dilations", "cuDNN's pooling has no dilation");
  }
  for (std::size_t axis = 0; axis < window.rank(); ++axis) {
    if (window.pads_begin[axis] >= window.kernel[axis]) {
      op.refuse_attribute("pads", "cuDNN's pooling does not define a window that covers only padding");
    }
    if (window.overhang(axis) <= window.pads_begin[axis]) continue;
    if (window.overhang(axis) > window.pads_end[axis])
      op.refuse_attribute("ceil_mode", "cuDNN's pooling rounds its output size down");
    op.refuse_attribute("pads", "cuDNN's pooling cannot pad the end of an axis more than its start");
  }
  if (mode_of(op) == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING && window.overhangs_pads()) {
    op.refuse_attribute("ceil_mode", "with count_include_pad, cuDNN would also count what lies past the pads");
  }
}

/// cuDNN pools over 2 or 3 axes, so one axis gets a second that changes nothing.
sdk::Integers widened(sdk::Integers values, const sdk::Window& window, std::int64_t neutral) {
  if (window.rank() == 1) values.push_back(neutral);
  return values;
}

}  // namespace

void run_pooling(const sdk::Op& op, const sdk::Reply& /*reply*/) {
  const Cudnn cudnn;
  const sdk::Window window(op);
  refuse_what_cudnn_cannot_express(op, window);

  const auto input = cudnn.describe_tensor(op.dtype(), widened(sdk::shape_of(op.input()), window, 1));
  const auto output = cudnn.describe_tensor(op.dtype(), widened(sdk::shape_of(op.output()), window, 1));
  const auto pooling =
      cudnn.create(CONFORMANCE_SYMBOL(cudnnCreatePoolingDescriptor), CONFORMANCE_SYMBOL(cudnnDestroyPoolingDescriptor));
  const std::vector<int> kernel = to_ints(widened(window.kernel, window, 1));
  cudnn.call(CONFORMANCE_SYMBOL(cudnnSetPoolingNdDescriptor), pooling.get(), mode_of(op), CUDNN_PROPAGATE_NAN,
             static_cast<int>(kernel.size()), kernel.data(), to_ints(widened(window.pads_begin, window, 0)).data(),
             to_ints(widened(window.strides, window, 1)).data());

  const Device device(op.raw());
  const auto handle = cudnn.create_handle();
  const Scales scales(op.dtype());
  cudnn.call(CONFORMANCE_SYMBOL(cudnnPoolingForward), handle.get(), pooling.get(), scales.one, input.get(),
             device.address_of(op.input()), scales.zero, output.get(), device.address_of(op.output()));
  device.finish();
}

}  // namespace conformance::cuda
