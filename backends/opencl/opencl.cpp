#include "backends/opencl/opencl.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

namespace conformance::opencl {
namespace {

const char* kind_of(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : "other";
}

}  // namespace

void OpenCl::check(cl_int status, const char* function) {
  if (status == CL_SUCCESS) return;
  const bool is_memory =
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
  sdk::fail(
      fmt::format("{} gave {}{}", function, status, is_memory ? ": the device is out of memory or resources" : ""));
}

std::vector<cl_device_id> OpenCl::devices() const {
  cl_uint count = 0;
  const cl_int status = library_(CONFORMANCE_SYMBOL(clGetPlatformIDs), 0U, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    sdk::unavailable("no OpenCL driver is installed; pocl-opencl-icd is one for the CPU");
  }
  check(status, "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  call(CONFORMANCE_SYMBOL(clGetPlatformIDs), count, platforms.data(), nullptr);

  std::vector<cl_device_id> all;
  for (cl_platform_id platform : platforms) {
    const cl_int listed =
        library_(CONFORMANCE_SYMBOL(clGetDeviceIDs), platform, CL_DEVICE_TYPE_ALL, 0U, nullptr, &count);
    if (listed == CL_DEVICE_NOT_FOUND || (listed == CL_SUCCESS && count == 0)) continue;
    check(listed, "clGetDeviceIDs");
    all.resize(all.size() + count);
    call(CONFORMANCE_SYMBOL(clGetDeviceIDs), platform, CL_DEVICE_TYPE_ALL, count, &all[all.size() - count], nullptr);
  }
  if (all.empty()) sdk::unavailable("no OpenCL driver finds a device");
  return all;
}

void report_devices(const sdk::Reply& reply) {
  const OpenCl cl;
  int index = 0;
  for (cl_device_id device : cl.devices()) {
    const auto text = [&](cl_device_info what) { return cl.text(CONFORMANCE_SYMBOL(clGetDeviceInfo), device, what); };
    auto* const platform = cl.value<cl_platform_id>(device, CL_DEVICE_PLATFORM);
    const std::string version = text(CL_DEVICE_VERSION);  // "OpenCL 3.0 and the vendor's words"
    const std::size_t number = version.find(' ') + 1;
    reply.fact("device.name", text(CL_DEVICE_NAME), index);
    reply.fact("device.kind", kind_of(cl.value<cl_device_type>(device, CL_DEVICE_TYPE)), index);
    reply.fact("device.memory", std::to_string(cl.value<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)), index);
    reply.fact("device.compute_units", std::to_string(cl.value<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)), index);
    reply.fact("device.opencl.platform",
               cl.text(CONFORMANCE_SYMBOL(clGetPlatformInfo), platform, cl_platform_info{CL_PLATFORM_NAME}), index);
    reply.fact("device.opencl.version", version.substr(number, version.find(' ', number) - number), index);
    reply.fact("device.opencl.driver", text(CL_DRIVER_VERSION), index);
    ++index;
  }
  reply.fact("device.count", std::to_string(index));
}

}  // namespace conformance::opencl
