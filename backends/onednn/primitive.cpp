#include "backends/onednn/primitive.hpp"

namespace conformance::onednn {
namespace {

dnnl::memory::data_type data_type_of(conformance_dtype dtype) {
  switch (dtype) {
    case CONFORMANCE_F16:
      return dnnl::memory::data_type::f16;
    case CONFORMANCE_BF16:
      return dnnl::memory::data_type::bf16;
    case CONFORMANCE_F32:
      return dnnl::memory::data_type::f32;
    default:
      sdk::refuse("oneDNN has no " + sdk::name_of(dtype) + " on a CPU");
  }
}

}  // namespace

dnnl::memory::desc describe(conformance_dtype dtype, const sdk::Integers& shape) {
  sdk::Integers strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * std::max<std::int64_t>(shape[axis], 1);
  return {shape, data_type_of(dtype), strides};
}

dnnl::memory::desc describe(const conformance_tensor& tensor) {
  return describe(tensor.dtype, sdk::shape_of(tensor));
}

}  // namespace conformance::onednn
