#pragma once

#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>

#include "backends/sdk/op.hpp"

namespace conformance::onednn {

/// Dense and row-major. Refuses a type that oneDNN does not have on a CPU.
dnnl::memory::desc describe(conformance_dtype dtype, const sdk::Integers& shape);
dnnl::memory::desc describe(const conformance_tensor& tensor);

/// Runs primitives on the CPU, directly on an op's tensors.
class Cpu {
 public:
  /// By oneDNN's argument number, such as DNNL_ARG_SRC.
  using Arguments = std::unordered_map<int, dnnl::memory>;

  explicit Cpu(const sdk::Reply& reply) : reply_(reply) {}

  dnnl::memory wrap(const conformance_tensor& tensor) const { return {describe(tensor), engine_, tensor.data}; }

  /// `parameters` are those of the operation's descriptor in oneDNN 2, which 3 takes in the primitive's own.
  template <class Primitive, class... Parameters>
  void run(const Arguments& arguments, const Parameters&... parameters) {
#if DNNL_VERSION_MAJOR >= 3
    const typename Primitive::primitive_desc chosen(engine_, parameters...);
#else
    const typename Primitive::primitive_desc chosen(typename Primitive::desc(parameters...), engine_);
#endif
    reply_.note(std::string("oneDNN chose ") + chosen.impl_info_str());
    Primitive(chosen).execute(stream_, arguments);
    stream_.wait();
  }

 private:
  const sdk::Reply& reply_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
};

void run_pooling(const sdk::Op& op, Cpu& cpu);

}  // namespace conformance::onednn
