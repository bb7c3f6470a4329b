#include "backends/onednn/primitive.hpp"

namespace conformance::onednn {
namespace {

#if DNNL_VERSION_MAJOR >= 3
using Pooling = dnnl::pooling_forward;
#else
using Pooling = dnnl::pooling_v2_forward;
#endif

dnnl::algorithm algorithm_of(const sdk::Op& op) {
  if (op.name() == "MaxPool") return dnnl::algorithm::pooling_max;
  return op.integer("count_include_pad") != 0 ? dnnl::algorithm::pooling_avg_include_padding
                                              : dnnl::algorithm::pooling_avg_exclude_padding;
}

void run_pooling(const sdk::Op& op, Cpu& cpu) {
  const sdk::Window window(op);
  const dnnl::algorithm algorithm = algorithm_of(op);
  if (window.rank() > 3) op.refuse_attribute("kernel_shape", "oneDNN pools over at most 3 axes");
  if (algorithm == dnnl::algorithm::pooling_avg_include_padding && window.overhangs_pads()) {
    op.refuse_attribute("ceil_mode", "oneDNN has it only as more padding, which count_include_pad would then count");
  }
  sdk::Integers gaps;
  sdk::Integers pads_end;
  for (std::size_t axis = 0; axis < window.rank(); ++axis) {
    gaps.push_back(window.dilations[axis] - 1);
    pads_end.push_back(window.overhang(axis));
  }
  cpu.run<Pooling>({{DNNL_ARG_SRC, cpu.wrap(op.input())}, {DNNL_ARG_DST, cpu.wrap(op.output())}},
                   std::tuple(inference, algorithm, describe(op.input()), describe(op.output()), window.strides,
                              window.kernel, gaps, window.pads_begin, pads_end));
}

}  // namespace

void add_pooling(Operators& operators) {
  operators.insert({{"AveragePool", run_pooling}, {"MaxPool", run_pooling}});
}

}  // namespace conformance::onednn
