#include <algorithm>
#include <cmath>

#include "backends/opencl/kernel_source.hpp"
#include "backends/opencl/opencl.hpp"

namespace conformance::opencl {
namespace {

sdk::Integers layout_of(const sdk::Op& op) {
  const sdk::Integers shape = sdk::shape_of(op.output());
  const sdk::Integers first = sdk::broadcast_strides(sdk::shape_of(op.inputs().front()), shape);
  const sdk::Integers second = sdk::broadcast_strides(sdk::shape_of(op.inputs().back()), shape);
  sdk::Integers layout{sdk::product_of(shape), std::ssize(shape)};
  for (std::size_t axis = shape.size(); axis-- > 0;)
    layout.insert(layout.end(), {shape[axis], first[axis], second[axis]});
  return layout;
}

void refuse_what_the_device_lacks(const OpenCl& cl, cl_device_id device, const sdk::Op& op) {
  if (op.dtype() == CONFORMANCE_F64 && cl.value<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0)
    sdk::refuse("this device has no f64");
  const auto largest = cl.value<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  if (op.output().bytes + (2 * op.raw().guard_bytes) > largest)
    sdk::refuse("this device's largest buffer has " + std::to_string(largest) + " bytes");
  // OpenCL lets a device say that it takes them for zero.
  if (op.dtype() != CONFORMANCE_F32 ||
      (cl.value<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) != 0)
    return;
  for (const conformance_tensor& input : op.inputs()) {
    const std::span values(static_cast<const float*>(input.data), input.bytes / sizeof(float));
    if (std::ranges::any_of(values, [](float value) { return std::fpclassify(value) == FP_SUBNORMAL; }))
      sdk::refuse("this device has no subnormal f32 values");
  }
}

class Launcher {
 public:
  Launcher(const OpenCl& cl, cl_device_id device)
      : cl_(cl),
        device_(device),
        context_(cl.create(CONFORMANCE_SYMBOL(clCreateContext), CONFORMANCE_SYMBOL(clReleaseContext), nullptr, 1U,
                           &device, nullptr, nullptr)),
        queue_(cl.create(CONFORMANCE_SYMBOL(clCreateCommandQueue), CONFORMANCE_SYMBOL(clReleaseCommandQueue),
                         context_.get(), device, 0U)) {}

  void run(const sdk::Op& op, cl_int function) {
    const std::size_t guard = op.raw().guard_bytes;
    std::vector<conformance_tensor> tensors(op.inputs().begin(), op.inputs().end());
    tensors.push_back(op.output());
    std::vector<Owned<cl_mem>> buffers;
    buffers.reserve(tensors.size());
    for (const conformance_tensor& tensor : tensors)
      buffers.push_back(upload(static_cast<char*>(tensor.data) - guard, tensor.bytes + (2 * guard)));
    sdk::Integers layout = layout_of(op);
    const Owned<cl_mem> layout_buffer = upload(layout.data(), layout.size() * sizeof(cl_long));

    const Owned<cl_program> program = build(kernel_source(op.dtype()));
    const auto kernel =
        cl_.create(CONFORMANCE_SYMBOL(clCreateKernel), CONFORMANCE_SYMBOL(clReleaseKernel), program.get(), "apply");
    cl_uint position = 0;
    const auto pass = [&]<class Value>(const Value& value) {
      cl_.call(CONFORMANCE_SYMBOL(clSetKernelArg), kernel.get(), position++, sizeof(Value),
               static_cast<const void*>(&value));
    };
    for (cl_mem buffer :
         {buffers.front().get(), buffers[buffers.size() - 2].get(), buffers.back().get(), layout_buffer.get()})
      pass(buffer);
    pass(static_cast<cl_long>(guard / sdk::size_of(op.dtype())));
    pass(function);
    // Always the same, since a driver may build the kernel anew for each size.
    const std::size_t work_items = 8192;
    cl_.call(CONFORMANCE_SYMBOL(clEnqueueNDRangeKernel), queue_.get(), kernel.get(), 1U, nullptr, &work_items, nullptr,
             0U, nullptr, nullptr);
    cl_.call(CONFORMANCE_SYMBOL(clFinish), queue_.get());

    for (std::size_t i = 0; i < tensors.size(); ++i) {
      cl_.call(CONFORMANCE_SYMBOL(clEnqueueReadBuffer), queue_.get(), buffers[i].get(), cl_bool{CL_TRUE},
               std::size_t{0}, tensors[i].bytes + (2 * guard), static_cast<char*>(tensors[i].data) - guard, 0U, nullptr,
               nullptr);
    }
  }

 private:
  Owned<cl_mem> upload(void* data, std::size_t bytes) const {
    return cl_.create(CONFORMANCE_SYMBOL(clCreateBuffer), CONFORMANCE_SYMBOL(clReleaseMemObject), context_.get(),
                      cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR}, bytes, data);
  }

  Owned<cl_program> build(const std::string& source) const {
    const char* text = source.c_str();
    auto program = cl_.create(CONFORMANCE_SYMBOL(clCreateProgramWithSource), CONFORMANCE_SYMBOL(clReleaseProgram),
                              context_.get(), 1U, &text, nullptr);
    const cl_int status =
        cl_.library()(CONFORMANCE_SYMBOL(clBuildProgram), program.get(), 1U, &device_, "", nullptr, nullptr);
    if (status == CL_SUCCESS) return program;
    sdk::fail("clBuildProgram gave " + std::to_string(status) + ": " +
              cl_.text(CONFORMANCE_SYMBOL(clGetProgramBuildInfo), program.get(), device_,
                       cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
  }

  const OpenCl& cl_;
  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

}  // namespace

void run_math(const conformance_op& raw, const sdk::Reply& /*reply*/) {
  const sdk::Op op(raw);
  const auto function = function_number(op.name());
  if (!function) sdk::refuse("it runs only the math functions of OpenCL C");
  if (op.dtype() == CONFORMANCE_BF16) sdk::refuse("OpenCL has no bf16");
  // The device was there when the run began, so its absence now is never a reason to skip.
  const OpenCl cl = sdk::must_be_there([] { return OpenCl(); });
  const std::vector<cl_device_id> devices = sdk::must_be_there([&] { return cl.devices(); });
  if (raw.device_index >= std::ssize(devices)) sdk::fail("the device is lost, or hidden by the case's env");
  cl_device_id device = devices[static_cast<std::size_t>(raw.device_index)];
  refuse_what_the_device_lacks(cl, device, op);
  Launcher(cl, device).run(op, *function);
}

}  // namespace conformance::opencl
